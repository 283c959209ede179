//! Decodes the `system` lines of headless output, which report the start of a turn, and the start, progress and end
//! of a child or a workflow.

use offshoot_sdk::event::{AgentInfo, Rank, Role, SessionInfo, StatusReport};
use offshoot_sdk::{AgentId, EventKind, Source, Status, ToolCallId};

use super::{StreamDecoder, StreamLine};
use crate::harness::Output;
use crate::harness::claude::records::{agent_id, parse_outcome};
use crate::harness::claude::sidecar::emit_workflow_steps;

impl StreamDecoder {
    /// Emits the session's id. A log stays one session: the id that it gets after `/clear` becomes an alias.
    pub(super) fn on_session_id(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let Some(id) = line.session_id.filled().filter(|id| self.session.as_deref() != Some(id)) else { return };
        // An id that changes without a `conversation_reset` belongs to another run, which may be a fork.
        self.total.includes_other_run |= self.session.replace(id.to_string()).is_some();
        let event =
            if self.has_session { EventKind::Alias { alias: id.into() } } else { SessionInfo::new().id(id).into() };
        self.has_session = true;
        out.emit(self.decoder(&AgentId::root()).context.event(event));
    }

    pub(super) fn system(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let task = agent_id(line.task_id);
        let call = line.tool_use_id.filled().map(ToolCallId::from);
        match (line.subtype.str().unwrap_or_default().as_ref(), task) {
            ("init", _) => {
                self.on_session_id(line, out);
                let root = self.decoder(&AgentId::root());
                out.emit(root.context.event(AgentInfo::new().cwd(line.cwd.filled()).model(line.model.filled())));
                root.start_turn(out);
                root.set_mode(line.permission_mode, out);
            }
            ("status", _) => self.decoder(&AgentId::root()).set_mode(line.permission_mode, out),
            ("hook_started" | "hook_response", _) => {
                self.total.includes_other_run |=
                    line.hook_name.is("SessionStart:resume") || line.hook_name.is("SessionStart:fork");
            }
            ("informational" | "model_fallback" | "model_refusal_fallback", _) => {
                self.decoder(&AgentId::root()).emit_text(
                    Role::Notice,
                    line.uuid,
                    &line.content.str().unwrap_or_default(),
                    out,
                );
            }
            ("task_started", Some(agent)) if line.task_type.is("local_agent") => {
                self.on_task_started(agent, call, line, out)
            }
            ("task_progress", Some(task)) => self.on_task_progress(task, call, line, out),
            ("task_updated" | "task_notification", Some(task)) => self.on_task_ended(&task, call, line, out),
            _ => {}
        }
    }

    fn on_task_started(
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

    fn on_task_progress(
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
    fn on_task_ended(&mut self, task: &AgentId, call: Option<ToolCallId>, line: &StreamLine<'_>, out: &mut Output<'_>) {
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
