//! Decodes the `system` records of a Qwen Code transcript: a child's readiness, the end of a background task or a turn,
//! titles and compaction. Telemetry records are passed on to the `telemetry` module.

use offshoot_sdk::DiagnosticKind;
use offshoot_sdk::event::{Role, SessionInfo, TextUpdate, ToolUpdate, WakeFact};

use super::records::{BackgroundTask, Payload, Record, parse_status};
use super::state::QwenDecoder;
use crate::harness::Output;
use crate::harness::kit::tagged;

impl QwenDecoder {
    pub(super) fn on_system_record(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        if self.context.copied {
            return;
        }
        let payload = || record.system_payload.object::<Payload<'_>>();
        match &*record.subtype.str().unwrap_or_default() {
            "ui_telemetry" => self.on_telemetry(record, payload().ui_event, out),
            _ if !out.scope().wants_tree() => {}
            "agent_session_ready" => self.on_session_ready(&payload(), out),
            "background_task_completed" => self.background_task_ended(&payload(), out),
            "turn_result" => {
                let status = payload().state.str().and_then(|state| parse_status(&state));
                if let Some(status) = status {
                    out.emit(self.context.event(status));
                }
            }
            "custom_title" => out.emit(self.context.event(SessionInfo::new().title(payload().custom_title.filled()))),
            "chat_compression" => {
                let notice = TextUpdate::new(Role::Notice, "Context compacted").key(record.uuid.filled());
                out.emit(self.context.event(notice));
            }
            // The other subtypes are internal to Qwen Code. One of them is a fork's copy of its parent's history.
            _ => {}
        }
    }

    fn on_session_ready(&self, payload: &Payload<'_>, out: &mut Output<'_>) {
        let (Some(id), Some(ready)) = (payload.call_id.filled(), payload.subagent_session_ready.bool()) else {
            return out
                .report(DiagnosticKind::Damaged, "an agent_session_ready record lacks its call id or its boolean");
        };
        let Some(call) = self.calls.open(&id) else {
            return out.report(DiagnosticKind::Orphaned, "an agent_session_ready record names no open call");
        };
        out.emit(self.context.event(ToolUpdate::new(&call.id).ready(ready)));
        if ready && call.child_type.is_some() {
            self.link_provisional_child(call, None, out);
        }
    }

    fn background_task_ended(&self, payload: &Payload<'_>, out: &mut Output<'_>) {
        let task: BackgroundTask<'_> = payload.background_task.object();
        let status = task.status.str().and_then(|status| parse_status(&status));
        if let (Some(child), Some(status)) = (task.task_id.filled(), status)
            && task.kind.is("agent")
        {
            out.emit(self.context.event_about(child, status));
        }
    }

    /// Handles a notification that was sent to the model, and returns the text to show to the user for it.
    pub(super) fn notification(&self, payload: Payload<'_>, text: &str, out: &mut Output<'_>) -> String {
        self.background_task_ended(&payload, out);
        if let Some(task) = payload.background_task.object::<BackgroundTask<'_>>().task_id.filled() {
            out.emit(self.context.event(WakeFact::delivered(task)));
        }
        payload.display_text.filled().map_or_else(|| tagged(text, "summary").unwrap_or(text).to_owned(), String::from)
    }
}
