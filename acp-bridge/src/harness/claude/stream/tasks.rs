//! Decodes the `system` lines of headless output that report the start, progress and end of a child or a workflow.

use offshoot_sdk::event::{AgentInfo, Rank, StatusReport};
use offshoot_sdk::{AgentId, EventKind, Source, Status, ToolCallId};

use super::{StreamDecoder, StreamLine};
use crate::harness::Output;
use crate::harness::claude::records::{agent_id, parse_outcome};
use crate::harness::claude::sidecar::emit_workflow_steps;

impl StreamDecoder {
    pub(super) fn on_task_started(
        &mut self,
        agent: AgentId,
        call: Option<ToolCallId>,
        line: &StreamLine<'_>,
        out: &mut Output<'_>,
    ) {
        // Release 2.1.50 may write `task_started` for a foreground child after the launch's result. The child has then
        // already ended, and must not start a new turn.
        let is_answered = |call: &ToolCallId| {
            self.callers
                .get(call)
                .and_then(|caller| self.decoders.get(caller))
                .is_some_and(|caller| !caller.is_open(call))
        };
        let has_ended = call.as_ref().is_some_and(is_answered) && !line.is_backgrounded.is_some();
        if let Some(call) = &call {
            self.children.insert(call.clone(), agent.clone());
        }
        let link = self.link(call, agent_id(line.parent_task_id));
        let is_new = !self.decoders.contains_key(&agent);
        let info = AgentInfo::new().agent_type(line.subagent_type.filled()).description(line.description.filled());
        let decoder = self.decoder(&agent);
        if is_new {
            out.emit(decoder.context.event(link));
            let background = line.is_backgrounded.bool().filter(|background| *background);
            out.emit(decoder.context.event(info.background(background)));
            // The stream leaves out some of a child's requests.
            out.emit(decoder.context.event(EventKind::UsageGap));
        }
        if !has_ended {
            decoder.start_turn(out);
        }
    }

    pub(super) fn on_task_progress(
        &mut self,
        task: AgentId,
        call: Option<ToolCallId>,
        line: &StreamLine<'_>,
        out: &mut Output<'_>,
    ) {
        let link = self.link(call, None);
        for agent in emit_workflow_steps(line.workflow_progress, Source::Stream, out) {
            out.emit(self.decoder(&agent).context.event(link.clone()).at(None));
        }
        if self.decoders.contains_key(&task) {
            out.emit(self.decoder(&task).context.event(EventKind::Activity));
        }
    }

    /// Handles a status update of a task, if the status is an outcome. A task that is not a known child may be a
    /// workflow, and then the outcome goes to the workflow's call.
    pub(super) fn on_task_ended(
        &mut self,
        task: &AgentId,
        call: Option<ToolCallId>,
        line: &StreamLine<'_>,
        out: &mut Output<'_>,
    ) {
        let status = line.status.str().or_else(|| line.patch.object::<StreamLine<'_>>().status.str());
        let Some(status) = status.as_deref().and_then(parse_outcome) else { return };
        if self.decoders.contains_key(task) {
            let summary = |wanted| if status == wanted { line.summary.filled() } else { None };
            let decoder = self.decoder(task);
            decoder.set_status(StatusReport::new(status).message(summary(Status::Failed)), Rank::Normal, out);
            // A foreground child's text is not streamed, so its summary serves as its report. A background child's
            // summary starts with `Agent "` and is not its report.
            if let Some(text) = summary(Status::Completed).filter(|text| !text.starts_with("Agent \"")) {
                out.emit(decoder.context.event(EventKind::Report { text: text.into() }).rank(Rank::Weak));
            }
        } else if let Some(call) = call {
            let caller = self.link(Some(call.clone()), None).parent;
            self.decoder(&caller).workflow_ended(&call, status, out);
        }
    }
}
