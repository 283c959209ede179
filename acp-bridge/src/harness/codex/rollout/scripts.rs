//! Finds which script launched a child in Codex's code mode, where the model calls tools from inside scripts. A call
//! inside a script has its own id, and no record names the script that made it.

use offshoot_sdk::ToolCallId;

/// More scripts than a model writes in one reply. The limit keeps the search short when results are missing.
const MAX_OPEN_SCRIPTS: usize = 64;
/// How much of a prompt is searched for in the scripts. This is usually enough to distinguish the prompts of siblings.
/// If it is not, the order of the scripts decides.
const PROMPT_PREFIX_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct ScriptTracker {
    /// The scripts that have no result yet, oldest first.
    open: Vec<ScriptCall>,
    /// The latest script that calls `spawn_agent` and was still running when its call returned.
    yielded: Option<ScriptCall>,
    /// The latest script to begin.
    last: Option<ToolCallId>,
}

struct ScriptCall {
    id: ToolCallId,
    /// The script's code, kept only if it calls `spawn_agent`.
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
        let Some(index) = self.open.iter().position(|script| script.id == *id) else { return };
        let script = self.open.remove(index);
        if still_running && script.code.is_some() {
            self.yielded = Some(script);
        }
    }

    /// Returns the call id of the script that most likely launched a child with this prompt.
    ///
    /// Codex writes all scripts of a reply before it runs the first, and runs them in order. Among the scripts that
    /// call `spawn_agent`, the first that contains the start of the prompt wins, or else the first of them. If there is
    /// none, the result is the oldest open script, or else the latest script. For example, if two open scripts launch
    /// "Fix tests" and "Write docs", the prompt "Write docs" gives the second.
    pub fn find_launch_call(&self, prompt: &str) -> Option<ToolCallId> {
        // Stop at the first character that may be escaped in the script's string literal, as it would not match.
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
