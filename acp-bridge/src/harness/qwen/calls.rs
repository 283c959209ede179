//! Matches the tool calls in a Qwen Code transcript with their results, and emits their updates. For a call that
//! launches a child, also emits the launch's outcome and links the child.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{AgentInfo, Link, Rank, StatusReport, ToolUpdate};
use offshoot_sdk::{AgentId, EventKind, Launch, Status, ToolCallId, ToolStatus};

use super::open_calls::OpenQwenCall;
use super::records::{CallResult, Function, LaunchArguments, Part, Record, ResultDisplay, parse_status, tool_kind};
use super::results::{FinishedCall, Incomplete, LaunchResult};
use super::state::QwenDecoder;
use crate::harness::Output;
use crate::harness::kit::call_update;

impl QwenDecoder {
    pub(super) fn on_call(&mut self, record: &Record<'_>, part: usize, call: Function<'_>, out: &mut Output<'_>) {
        let name = call.name.str().unwrap_or_default();
        let uuid = record.uuid.str().unwrap_or_default();
        let written_id = call.id.filled().map_or_else(|| format!("{uuid}:{part}"), String::from);
        let id = self.calls.unique_id(&written_id, &uuid);
        let input: ToolInput<'_> = call.args.object();
        let kind = tool_kind(&name);
        let mut update =
            call_update(&id, &name, kind, call.args, &self.context.agent, out.scope()).inherited(self.context.copied);
        if name == "ask_user_question" {
            update = update.questions(input.questions());
        }
        let incomplete = Incomplete::of_call(&update);
        let mut open = OpenQwenCall {
            id,
            name: name.to_string(),
            edited_path: None,
            plan: None,
            step_launches: Vec::new(),
            child_type: None,
            teammate: None,
            incomplete,
        };
        if matches!(&*name, "agent" | "task") && !self.context.copied {
            let arguments: LaunchArguments<'_> = call.args.object();
            let mut launch = input.launch().background(arguments.run_in_background.bool() == Some(true));
            // The step belongs to a plan that takes effect only with its result, and not to the plan before it.
            if launch.step_id.is_some()
                && let Some(plan_call) = self.calls.open_plan()
            {
                plan_call.step_launches.extend(launch.step_id.take().map(|step| (open.id.clone(), step)));
            }
            open.child_type = Some(launch.agent_type.clone().unwrap_or("general-purpose".into()));
            if self.teammates.has_team() {
                open.teammate = arguments.name.filled().map(String::from);
            }
            self.teammates.record_launch(open.teammate.as_deref(), &open.id);
            // The root's transcript never has the readiness flag on a call. Start with false, so that a launch whose
            // child never had a session cannot be opened.
            update = update.launch(launch).ready(false);
        } else if kind == "edit" && !self.context.copied {
            open.edited_path = input.path().map(String::from);
        } else if name == "todo_write" && !self.context.copied {
            open.plan = input.plan();
        }
        out.emit(self.context.event(update));
        self.calls.insert_open(written_id, open);
    }

    pub(super) fn on_results(&mut self, record: &Record<'_>, parts: &[Part<'_>], out: &mut Output<'_>) {
        let result: CallResult<'_> = record.tool_call_result.object();
        // The parts that follow a response, such as an image that was read, belong to that response.
        for run in parts.chunk_by(|_, next| !next.function_response.is_some()) {
            if run[0].function_response.is_some() {
                let function: Function<'_> = run[0].function_response.object();
                let response = function.response.object();
                self.on_result(
                    FinishedCall { following: &run[1..], ..FinishedCall::new(function, response, &result) },
                    out,
                );
            }
        }
        self.cancelled |= result.status.is("cancelled");
        out.emit(self.context.event(if self.cancelled { Status::Cancelled } else { Status::Running }));
    }

    /// Emits a call's result. If the call launched a child that has now ended, returns that child.
    pub(super) fn on_result(&mut self, finished: FinishedCall<'_>, out: &mut Output<'_>) -> Option<AgentId> {
        let FinishedCall { function, response, following, status, display: written_display, launch } = finished;
        let written_id = function.id.filled();
        let name = function.name.filled();
        let mut call = self.calls.take_open(written_id.as_deref(), name.as_deref().unwrap_or_default());
        let id = call.as_ref().map(|call| call.id.clone()).or(written_id.map(ToolCallId::from))?;
        let display: ResultDisplay<'_> = written_display.object();
        let mut update = ToolUpdate::new(id).name(name).status(status.clone()).inherited(self.context.copied);
        if out.scope().wants_blocks(&self.context.agent) {
            let raw = if out.scope().wants_raw(&self.context.agent) { written_display.raw() } else { None };
            update = update.output([response.output, response.error].into_iter().find_map(Lazy::str)).raw_output(raw);
            let nested: Vec<Part<'_>> = function.parts.items().into_iter().map(Lazy::object).collect();
            let attachments: Vec<_> = nested.iter().chain(following).filter_map(Part::attachment).collect();
            update = update.attachments(Some(attachments).filter(|attachments| !attachments.is_empty()));
            if let Some(incomplete) = call.as_mut().and_then(|call| call.incomplete.take()) {
                update = incomplete.complete(update, written_display);
            }
        }
        let plan = call.as_mut().and_then(|call| call.plan.take()).filter(|_| status == ToolStatus::Completed);
        let step_launches = call.as_mut().map(|call| std::mem::take(&mut call.step_launches)).unwrap_or_default();
        match call {
            Some(call) if call.child_type.is_some() => {
                return self.on_launch_result(&call, update, &display, &launch, out);
            }
            Some(OpenQwenCall { edited_path: Some(path), .. }) if status == ToolStatus::Completed => {
                out.emit(self.context.event(EventKind::FileModified { path }))
            }
            _ => {}
        }
        out.emit(self.context.event(update));
        if let Some(plan) = plan {
            out.emit(self.context.event(plan));
            for (launch, step) in step_launches {
                out.emit(self.context.event(ToolUpdate::new(launch).launch(Launch::new().step_id(step))));
            }
        }
        if let Some(team) = display.team_name.filled()
            && display.r#type.is("team_result")
            && !self.context.copied
        {
            self.teammates.team_changed(&team, display.action.is("deleted"), &self.context, out);
        }
        None
    }

    /// Emits the result of a launch, and links its child if the result shows that the child exists.
    ///
    /// The launch's outcome is `cancelled` if the call was cancelled. A launch that went to the background has no
    /// outcome yet. Otherwise the status in `resultDisplay` wins over the call's own: a successful call that displays
    /// `failed` has the outcome `failed`. The launch of a teammate gets no outcome.
    fn on_launch_result(
        &mut self,
        call: &OpenQwenCall,
        mut update: ToolUpdate,
        display: &ResultDisplay<'_>,
        launch: &LaunchResult,
        out: &mut Output<'_>,
    ) -> Option<AgentId> {
        let status = update.status.value().and_then(|status| parse_status(status.as_str()));
        if let Some(name) = &call.teammate
            && status == Some(Status::Completed)
            && !display.r#type.is_some()
        {
            out.emit(self.context.event(update));
            self.teammates.teammate_launched(name, &self.context, out);
            return None;
        }
        let background = launch.background;
        let outcome = if status == Some(Status::Cancelled) {
            status
        } else if background {
            None
        } else {
            launch.status.or(status)
        };
        let ready = display.subagent_session_ready.bool();
        update = update.outcome(outcome).ready(ready).launch(offshoot_sdk::Launch::new().background(background));
        // In a child's transcript, a launch shows success even if the grandchild failed, so it gets a lower rank.
        out.emit(self.context.event(update).rank(if self.is_root { Rank::Normal } else { Rank::Weak }));
        if !ready.unwrap_or(background || display.execution_summary.is_some()) {
            return None;
        }
        let child = self.link_provisional_child(call, display.subagent_name.filled().as_deref(), out);
        if outcome == Some(Status::Failed) {
            let report = StatusReport::new(Status::Failed).message(display.terminate_reason.filled());
            out.emit(self.context.event_about(&child, report).rank(Rank::Strong));
        }
        outcome.map(|_| child)
    }

    /// Links the child of a launch, so that the child appears even if its sidecar is missing.
    ///
    /// Qwen Code builds the id as `<agent type>-<call id>`, such as `general-purpose-call_1`. The child is provisional,
    /// so it is merged with any other child of the same launch.
    pub(super) fn link_provisional_child(
        &self,
        call: &OpenQwenCall,
        agent_type: Option<&str>,
        out: &mut Output<'_>,
    ) -> AgentId {
        let child =
            AgentId::from(format!("{}-{}", agent_type.or(call.child_type.as_deref()).unwrap_or_default(), call.id));
        for kind in [
            EventKind::from(AgentInfo::new().provisional(true)),
            Link::new(&self.context.agent).call(call.id.clone()).into(),
        ] {
            out.emit(self.context.event_about(&child, kind).rank(Rank::Weak));
        }
        child
    }
}
