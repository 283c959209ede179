//! Emits a thread's mode and the use of its context window, whenever they change.

use offshoot_sdk::ContextWindow;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentState, Rank};

use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{CollaborationMode, Payload, TokenCounts, TokenInfo};

#[derive(Default)]
pub(super) struct StateTracker {
    mode: Option<String>,
    context_window: Option<ContextWindow>,
}

impl StateTracker {
    /// Reads the collaboration mode, such as `plan`, from the start of a turn or from its context.
    pub fn read_mode(&mut self, turn: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if !emitter.out.scope().wants_tree() {
            return;
        }
        let in_context = || turn.collaboration_mode.object::<CollaborationMode<'_>>().mode.filled();
        let Some(mode) = turn.collaboration_mode_kind.filled().or_else(in_context) else { return };
        if self.mode.as_deref() != Some(&*mode) {
            // Over ACP, Codex offers its permission presets as modes. Use `Weak`, so that such a mode is not replaced
            // by one that is not among those offered.
            emitter.emit_ranked(Rank::Weak, AgentState::new().mode(&*mode));
            self.mode = Some(mode.into());
        }
    }

    /// Reads the `info` of a `token_count` event. The window holds the tokens of the last request and its response.
    pub fn read_context_window(&mut self, info: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if !emitter.out.scope().wants_tree() {
            return;
        }
        let info: TokenInfo<'_> = info.object();
        let used = info.last_token_usage.object::<TokenCounts<'_>>().total_tokens.u64();
        let window = used.zip(info.model_context_window.u64()).map(|(used, size)| ContextWindow::new(used, size));
        if window.is_some() && window != self.context_window {
            self.context_window = window;
            emitter.emit(AgentState::new().context_window(window));
        }
    }
}
