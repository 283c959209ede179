//! Which of code mode's scripts made a launch. The calls in a script have ids of their own, and nothing names the script.

use offshoot_sdk::ToolCallId;

/// More than a model asks for in one reply. It bounds the search when results are lost.
const MAX_OPEN_SCRIPTS: usize = 64;
/// Enough of a prompt to tell it from its siblings' in most scripts. Where it is not, their order decides.
const PROMPT_PREFIX_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct ScriptTracker {
    /// Those that have no result, oldest first.
    open: Vec<ScriptCall>,
    /// The latest that launches and has gone on running after its result.
    yielded: Option<ScriptCall>,
    last: Option<ToolCallId>,
}

struct ScriptCall {
    id: ToolCallId,
    /// Kept only if it is seen to launch.
    code: Option<String>,
}

impl ScriptTracker {
    pub fn start_turn(&mut self) {
        self.open.clear();
    }

    pub fn begin(&mut self, id: &ToolCallId, launching_code: Option<String>) {
        self.open.drain(..self.open.len().saturating_sub(MAX_OPEN_SCRIPTS));
        self.open.push(ScriptCall { id: id.clone(), code: launching_code });
        self.last = Some(id.clone());
    }

    pub fn end(&mut self, id: &ToolCallId, still_running: bool) {
        let script = self.open.iter().position(|script| script.id == *id).map(|index| self.open.remove(index));
        self.yielded = script.filter(|script| still_running && script.code.is_some()).or(self.yielded.take());
    }

    /// A reply's scripts are all written before the first runs, and they run in order.
    pub fn find_launch_call(&self, prompt: &str) -> Option<ToolCallId> {
        // What a string literal might escape cannot be looked for.
        let prefix: String = prompt
            .chars()
            .take(PROMPT_PREFIX_CHARS)
            .take_while(|c| !c.is_control() && !"\"'`\\".contains(*c))
            .collect();
        let launching = || self.open.iter().chain(&self.yielded).filter(|script| script.code.is_some());
        let quoting = launching().find(|script| script.code.as_ref().is_some_and(|code| code.contains(&prefix)));
        let script = quoting.or_else(|| launching().next()).or(self.open.first());
        script.map(|script| script.id.clone()).or_else(|| self.last.clone())
    }
}
