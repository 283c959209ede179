//! Zed's convention for terminals in protocol version 1, which puts a command's output in the `_meta` of its tool call.
//! The adapters of Claude Code and Codex both follow it, so this dialect identifies no harness.

use super::facts::{CallFacts, TerminalFacts, first_present};
use super::{Dialect, UpdateReader};
use crate::acp::wire::Update;
use crate::acp::wire::wire;
use crate::decode::Lazy;

pub(super) const DIALECT: Dialect = Dialect::EMPTY;

wire! {
    /// The value of any of this dialect's keys. Unlike ACP's own keys, these are in snake case.
    TerminalMeta { terminal_id: "terminal_id", data, exit_code: "exit_code", signal }
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    info: Lazy<'a>,
    /// Both `output` and `output_delta` append. A client's capabilities decide which of them it gets.
    output: Lazy<'a>,
    output_delta: Lazy<'a>,
    exit: Lazy<'a>,
}

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn meta_field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
        Some(match key {
            "terminal_info" => &mut self.info,
            "terminal_output" => &mut self.output,
            "terminal_output_delta" => &mut self.output_delta,
            "terminal_exit" => &mut self.exit,
            _ => return None,
        })
    }

    fn call_facts(&self, _update: &Update<'a>) -> CallFacts<'a> {
        let output = first_present(self.output_delta, self.output);
        if !output.is_some() && !self.info.is_some() && !self.exit.is_some() {
            return CallFacts::default();
        }
        let [info, output, exit] = [self.info, output, self.exit].map(Lazy::object::<TerminalMeta<'a>>);
        let terminal = TerminalFacts {
            id: first_present(info.terminal_id, first_present(output.terminal_id, exit.terminal_id)),
            output: output.data,
            has_exited: self.exit.is_some(),
            exit_code: exit.exit_code,
            signal: exit.signal,
        };
        CallFacts { terminal: Some(terminal), ..CallFacts::default() }
    }
}
