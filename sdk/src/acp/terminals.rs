//! Reads the output and the exit status of the terminals in which tool calls run commands. ACP has three forms:
//!
//! - In version 2, `terminal_update` and `terminal_output_chunk` carry base64, and a call's content names the terminal.
//! - In version 1 the client may own the terminal. Its responses to `terminal/output` then carry all output so far.
//! - Zed's convention for version 1 puts the output in the `_meta` of the call's own updates.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Normalizer;
use super::calls::{CallState, PreviewSource};
use super::dialect::facts::TerminalFacts;
use super::recent::RecentMap;
use super::wire::{RpcResult, Update, wire};
use crate::decode::Lazy;
use crate::event::{Field, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{DiagnosticKind, Preview, Terminal, ToolStatus};

/// The most output that is held for terminals that no call has named yet. The call normally follows at once.
const MAX_HELD_BYTES: usize = 8 << 20;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

wire! {
    /// The `output` or the `exitStatus` of a terminal.
    TerminalFields { data, exit_code, signal }
}

/// The terminals of a session, by the agent that owns the ACP session and by id.
#[derive(Debug, Default)]
pub(super) struct TerminalIndex {
    terminals: RecentMap<(AgentId, String), TerminalState>,
    /// At least the size of all held output. It is counted exactly when it reaches the limit.
    held_bytes: usize,
}

#[derive(Debug, Default)]
struct TerminalState {
    /// The call that shows the terminal, and its agent.
    call: Option<(AgentId, ToolCallId)>,
    /// What arrived before a call named the terminal.
    held: TerminalChange,
    /// The first bytes of a UTF-8 character whose last bytes are in the next chunk.
    partial_character: Vec<u8>,
}

/// What one or more messages say about a terminal.
#[derive(Debug, Default)]
struct TerminalChange {
    text: String,
    /// Whether `text` is all output so far, and not an addition.
    is_snapshot: bool,
    command: Option<String>,
    /// The exit code and the signal, once the command has exited.
    exit: Option<(Option<i64>, Option<String>)>,
}

/// What has been emitted of one call's output.
#[derive(Debug, Default)]
pub(super) struct OutputState {
    terminal: Option<Terminal>,
    /// The terminal's output so far. Once there is some, the call's other text no longer replaces it.
    streamed: Digest,
    /// Whether the call has other text as its output, which the terminal's first output replaces.
    has_text: bool,
}

/// The length and the FNV-1a hash of a growing text. They tell whether a snapshot continues the text, without a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Digest {
    length: usize,
    hash: u64,
}

impl Default for Digest {
    fn default() -> Self {
        Self { length: 0, hash: 0xcbf2_9ce4_8422_2325 }
    }
}

impl Digest {
    fn extended(self, text: &str) -> Self {
        let hash = text.bytes().fold(self.hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Self { length: self.length.saturating_add(text.len()), hash }
    }

    /// Returns what `snapshot` adds to the text, or `None` if it does not begin with the text.
    fn addition(self, snapshot: &str) -> Option<&str> {
        let (start, rest) = snapshot.split_at_checked(self.length)?;
        (Self::default().extended(start) == self).then_some(rest)
    }
}

impl OutputState {
    /// Returns the state for a call that starts again under the same id, whose old output must be replaced.
    pub fn restarted(&self) -> Self {
        Self { has_text: self.has_text || self.streamed.length > 0, ..Self::default() }
    }

    /// Puts the terminal's new output into `update`, as a chunk wherever it continues the earlier output.
    fn apply_text(&mut self, text: String, is_snapshot: bool, update: &mut ToolUpdate) {
        let (text, appends) = match is_snapshot.then(|| self.streamed.addition(&text)) {
            None => (text, true),
            Some(Some(addition)) => (addition.to_owned(), true),
            Some(None) => (text, false),
        };
        if appends && text.is_empty() {
            return;
        }
        self.streamed = if appends { self.streamed } else { Digest::default() }.extended(&text);
        update.chunk = !std::mem::take(&mut self.has_text) && appends;
        update.output = Field::Set(text);
    }
}

impl TerminalChange {
    fn add(&mut self, later: Self) {
        if later.is_snapshot {
            self.text.clear();
            self.is_snapshot = true;
        }
        self.text.push_str(&later.text);
        self.command = later.command.or(self.command.take());
        self.exit = later.exit.or(self.exit.take());
    }

    /// Puts the change into an update of the call that shows the terminal `id`.
    fn apply(self, id: &str, state: &mut CallState, update: &mut ToolUpdate) {
        state.output.apply_text(self.text, self.is_snapshot, update);
        if let Some(command) = self.command
            && state.preview_source < PreviewSource::Input
        {
            update.preview = Field::Set(Preview::Command { command });
            state.preview_source = PreviewSource::Input;
        }
        let terminal = match self.exit {
            Some((code, signal)) => Terminal::new(id).exit_code(code).signal(signal),
            None if state.output.terminal.as_ref().is_some_and(|known| known.id == id) => return,
            None => Terminal::new(id),
        };
        update.terminal = Field::Set(Box::new(terminal.clone()));
        state.output.terminal = Some(terminal);
    }
}

impl Normalizer {
    /// Adds the output of a call's terminal to an update of that call. `named` is the terminal in the update's content.
    pub(super) fn merge_output(
        &mut self,
        session: &AgentId,
        agent: &AgentId,
        update: &mut ToolUpdate,
        state: &mut CallState,
        named: Option<String>,
        facts: Option<&TerminalFacts<'_>>,
    ) {
        let call = update.tool_call_id.clone();
        let mut change = TerminalChange::default();
        if let Some(id) = &named {
            let key = (session.clone(), id.clone());
            let mut terminal = self.terminals.terminals.remove(&key).unwrap_or_default();
            terminal.call = Some((agent.clone(), call.clone()));
            change = std::mem::take(&mut terminal.held);
            self.terminals.terminals.insert(key, terminal);
        }
        let id = named.map(Into::into).or_else(|| facts?.id.filled());
        if let Some(facts) = facts {
            let exit = facts.has_exited.then(|| exit_status(facts.exit_code, facts.signal));
            let text = facts.output.str().unwrap_or_default().into();
            change.add(TerminalChange { text, exit, ..TerminalChange::default() });
        }

        if state.output.streamed.length == 0 && change.text.is_empty() {
            if update.output != Field::Keep {
                state.output.has_text = update.output != Field::Clear;
            }
        } else if let Field::Set(text) = std::mem::take(&mut update.output)
            && change.text.is_empty()
        {
            // The call's own text may add to the terminal's output, or say why the call failed. Any other text, such as
            // a summary, is dropped.
            let streamed = state.output.streamed;
            if update.chunk || streamed.addition(&text).is_some() {
                change = TerminalChange { text, is_snapshot: !update.chunk, ..change };
            } else if update.status == Field::Set(ToolStatus::Failed) && is_failure_reason(&text, streamed) {
                change.text = format!("\n{text}");
            }
        }

        // One flag says whether both the output and the attachments are appended, so they need separate events.
        let has_text = change.is_snapshot || !change.text.is_empty();
        if has_text && update.attachments != Field::Keep {
            let attachments = std::mem::take(&mut update.attachments);
            self.emit(agent, ToolUpdate { attachments, chunk: update.chunk, ..ToolUpdate::new(&call) });
        }
        match id {
            Some(id) => change.apply(&id, state, update),
            None => state.output.apply_text(change.text, change.is_snapshot, update),
        }
    }

    /// Handles `terminal_update` and `terminal_output_chunk`.
    pub(super) fn on_terminal_update(&mut self, session: &AgentId, sent: &Update<'_>, is_chunk: bool) {
        let Some(id) = sent.terminal_id.filled() else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a terminal update has no terminalId");
        };
        let output = sent.output;
        let data = if is_chunk { sent.data } else { output.object::<TerminalFields<'_>>().data };
        let bytes = data.str().and_then(|data| BASE64.decode(&*data).ok());
        if bytes.is_none() && (is_chunk || output.is_some()) {
            self.emit_diagnostic(DiagnosticKind::Damaged, "a terminal's output is not base64");
        }
        let key = (session.clone(), id.into_owned());
        let mut terminal = self.terminals.terminals.remove(&key).unwrap_or_default();
        let is_snapshot = !is_chunk && (bytes.is_some() || self.clears(output));
        if is_snapshot {
            terminal.partial_character.clear();
        }
        let exit = read_exit(sent.exit_status);
        let text = decode_utf8(&mut terminal.partial_character, &bytes.unwrap_or_default(), exit.is_some());
        let change = TerminalChange { text, is_snapshot, command: sent.command.filled().map(Into::into), exit };
        self.change_terminal(key, terminal, change);
    }

    /// Handles the client's response to `terminal/output`, or to `terminal/wait_for_exit` if `is_exit` is true.
    pub(super) fn on_client_terminal(&mut self, session: &AgentId, id: &str, result: &RpcResult<'_>, is_exit: bool) {
        let exit =
            if is_exit { Some(exit_status(result.exit_code, result.signal)) } else { read_exit(result.exit_status) };
        let output = result.output.str();
        let change = TerminalChange {
            is_snapshot: output.is_some(),
            text: output.unwrap_or_default().into(),
            command: None,
            exit,
        };
        let key = (session.clone(), id.to_owned());
        let terminal = self.terminals.terminals.remove(&key).unwrap_or_default();
        self.change_terminal(key, terminal, change);
    }

    /// Emits a change as an update of the terminal's call, or holds it until a call names the terminal.
    fn change_terminal(&mut self, key: (AgentId, String), mut terminal: TerminalState, mut change: TerminalChange) {
        if let Some((agent, call)) = &terminal.call {
            // A call that is no longer remembered ended long ago.
            let known = self.calls.take(agent, call);
            let mut state = known
                .unwrap_or_else(|| Box::new(CallState { ended_as: Some(ToolStatus::Completed), ..Default::default() }));
            let mut update = ToolUpdate::new(call);
            change.apply(&key.1, &mut state, &mut update);
            self.calls.put(agent, call, state);
            if update != ToolUpdate::new(call) {
                self.emit(agent, update);
            }
        } else {
            let index = &mut self.terminals;
            if index.held_bytes + change.text.len() > MAX_HELD_BYTES {
                index.held_bytes = index.terminals.values().chain([&terminal]).map(|held| held.held.text.len()).sum();
            }
            if index.held_bytes + change.text.len() > MAX_HELD_BYTES {
                change.text.clear();
                self.emit_diagnostic(DiagnosticKind::Limit, "output of a terminal that no tool call names was dropped");
            }
            self.terminals.held_bytes += change.text.len();
            terminal.held.add(change);
        }
        self.terminals.terminals.insert(key, terminal);
    }
}

/// Whether the text of a failed call is a short message that does not contain the terminal's output.
fn is_failure_reason(text: &str, output: Digest) -> bool {
    const MAX_REASON_BYTES: usize = 1024;
    let repeats_output = || text.char_indices().any(|(start, _)| output.addition(&text[start..]).is_some());
    !text.is_empty() && text.len() <= MAX_REASON_BYTES && !repeats_output()
}

fn read_exit(status: Lazy<'_>) -> Option<(Option<i64>, Option<String>)> {
    let fields: TerminalFields<'_> = status.object();
    status.is_some().then(|| exit_status(fields.exit_code, fields.signal))
}

fn exit_status(code: Lazy<'_>, signal: Lazy<'_>) -> (Option<i64>, Option<String>) {
    (code.i64(), signal.filled().map(Into::into))
}

/// Decodes the next bytes of a UTF-8 stream. An unfinished character at their end stays in `partial`, unless these are
/// the last bytes. Invalid bytes become U+FFFD.
fn decode_utf8(partial: &mut Vec<u8>, bytes: &[u8], is_last: bool) -> String {
    let mut bytes = [partial, bytes].concat();
    let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let is_unfinished = std::str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    let held = if is_unfinished && !is_last { tail.len() } else { 0 };
    *partial = bytes.split_off(bytes.len() - held);
    String::from_utf8_lossy(&bytes).into_owned()
}
