//! Decodes launches, which are the tool calls that start children. It links each launch to its child, and reads the
//! child's outcome from the launch's result or from a later notification.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{AgentInfo, Link, Rank, StatusReport, ToolUpdate, WakeFact};
use offshoot_sdk::{AgentId, AgentKind, Launch, Source, Status, ToolCallId, ToolStatus};

use super::calls::{CallPurpose, CallResult, OpenCall};
use super::tools::{is_launch, title_of};
use super::{AgentDecoder, Discovery};
use crate::harness::Output;
use crate::harness::claude::records::{AgentToolArguments, StructuredResult, agent_id, parse_outcome, texts_of};
use crate::harness::claude::session_state::{PendingLaunch, TeammateName, text_hash};
use crate::harness::claude::user_text::{is_api_error, is_async, trailer_agent_id};
use crate::harness::kit::{fast_hash, is_safe_name, tagged};

impl AgentDecoder {
    /// Marks a new call as a launch if it is certain to be one, and returns the call's update and purpose.
    ///
    /// `Workflow` is always a background launch. `Task` and `Agent` are launches unless they resume a child, and are
    /// stored as pending so that a child's file can be matched by its prompt. A `Skill` call only gets a title here,
    /// because only its result shows whether it started a child.
    pub(super) fn classify_launch(
        &self,
        tool: &str,
        input: Lazy<'_>,
        update: ToolUpdate,
        purpose: CallPurpose,
    ) -> (ToolUpdate, CallPurpose) {
        if matches!(purpose, CallPurpose::Workflow) {
            return (update.launch(Launch::new().background(true)).ready(false), purpose);
        } else if matches!(purpose, CallPurpose::Skill) {
            return (update.title(title_of(tool, input)), purpose);
        } else if !is_launch(tool) {
            return (update, purpose);
        }
        let launch = input.object::<ToolInput<'_>>().launch();
        let arguments = input.object::<AgentToolArguments<'_>>();
        let prompt = text_hash(launch.prompt.as_deref().unwrap_or_default());
        if arguments.resume.filled().is_some() {
            // A resumed child stays linked to its first launch, so this call must not wait for a child.
            return (update, CallPurpose::Launch { prompt, resumes: true });
        }
        let team = arguments.team_name.filled().map(String::from).or_else(|| self.team.clone());
        let member = arguments.name.filled().zip(team);
        let member = member.map(|(name, team)| TeammateName { team, name: name.into() });
        let parent = self.context.agent.clone();
        let call = update.tool_call_id.clone();
        self.shared.lock().add_pending_launch(
            prompt,
            PendingLaunch {
                parent,
                call,
                agent_type: launch.agent_type.clone(),
                member,
                made_at: self.context.at,
                ended_at: None,
            },
        );
        let launch = launch.background(arguments.run_in_background.bool() == Some(true));
        (update.launch(launch).ready(false), CallPurpose::Launch { prompt, resumes: false })
    }

    /// Handles the result of a launch: sets the launch's outcome, and links the child to the call.
    ///
    /// The outcome is `Lost` if the real result is unknown, and follows the call's status if the call was cancelled or
    /// failed. Otherwise a background launch has no outcome yet, and a foreground launch has the one that the result
    /// states, by default `Completed`.
    ///
    /// The child is the one in the structured result or, with `Weak` rank, the one in the text's trailer. For example,
    /// `{"status": "async_launched", "agentId": "a1"}` links `a1` and leaves it running. If the result names no child,
    /// the launch stays pending, so that a child's file can still be matched by its prompt.
    pub(super) fn launch_result(
        &mut self,
        call: &OpenCall,
        result: &CallResult<'_>,
        update: ToolUpdate,
        out: &mut Output<'_>,
    ) {
        let structured: StructuredResult<'_> = result.structured.object();
        let (prompt, resumes) = match call.purpose {
            CallPurpose::Workflow if !result.is_error => return self.workflow_started(&structured, update, out),
            CallPurpose::Skill if !structured.agent_id.is_some() => return out.emit(self.context.event(update)),
            CallPurpose::Launch { prompt, resumes } => (prompt, resumes),
            _ => (0, false),
        };
        if structured.status.is("teammate_spawned") {
            out.emit(self.context.event(update.launch(Launch::new().background(true))));
            return self.on_teammate_spawned(&structured, prompt, &result.id, call.at, out);
        }
        let texts = if structured.agent_id.is_some() && structured.status.is_some() {
            Vec::new()
        } else {
            texts_of(result.content)
        };
        let result_status = structured.status.str();
        let background = result_status.as_deref().map_or(is_async(&texts), |status| status.ends_with("_launched"));
        let outcome = match update.status.value() {
            _ if result.is_unknown() => Some(Status::Lost),
            Some(ToolStatus::Cancelled) => Some(Status::Cancelled),
            Some(ToolStatus::Failed) => Some(Status::Failed),
            _ if background => None,
            _ if self.context.source == Source::Stream
                && texts_of(result.content).first().is_some_and(|text| is_api_error(text)) =>
            {
                Some(Status::Failed)
            }
            _ => result_status.as_deref().and_then(parse_outcome).or(Some(Status::Completed)),
        };
        let named = agent_id(structured.agent_id);
        if resumes {
            out.emit(self.context.event(update));
            if let Some(child) = named {
                self.link(&child, None, Rank::Weak, background, out);
                if let Some(status) = outcome {
                    self.task_ended(child, status.into(), Rank::Normal, out);
                }
            }
            return;
        }
        out.emit(self.context.event(update.outcome(outcome).launch(Launch::new().background(background)).ready(false)));
        let pending = self.shared.lock().remove_pending_launch(prompt, &result.id);
        if let Some(child) = named {
            self.link(&child, Some(&result.id), Rank::Normal, background, out);
            let agent_type = structured.agent_type.filled().map(String::from).or_else(|| pending?.agent_type);
            let info = AgentInfo::new().kind(AgentKind::Subagent).agent_type(agent_type);
            out.emit(self.context.event_about(&child, info.model(structured.resolved_model.filled())));
        } else if !result.is_error
            && !structured.agent_id.is_some()
            && let Some(child) = trailer_agent_id(&texts)
        {
            self.link(&child.into(), Some(&result.id), Rank::Weak, background, out);
        } else if let Some(launch) = pending {
            let ended_at = if background { None } else { self.context.at };
            self.shared.lock().add_pending_launch(prompt, PendingLaunch { ended_at, ..launch });
        }
    }

    /// Emits that `child` is a child of this agent, started by `call` if that is given, and records the discovery.
    pub fn link(
        &mut self,
        child: &AgentId,
        call: Option<&ToolCallId>,
        rank: Rank,
        background: bool,
        out: &mut Output<'_>,
    ) {
        if *child != self.context.agent {
            out.emit(self.context.event_about(child, Link::new(&self.context.agent).call(call.cloned())).rank(rank));
            if call.is_some() {
                self.shared.lock().linked.insert(child.clone());
            }
            if background {
                self.shared.lock().background.insert(child.clone());
            }
            self.discoveries.push(Discovery::Child { id: child.clone(), background });
        }
    }

    fn workflow_started(&mut self, structured: &StructuredResult<'_>, update: ToolUpdate, out: &mut Output<'_>) {
        let call = update.tool_call_id.clone();
        out.emit(self.context.event(update.launch(Launch::new().description(structured.summary.filled()))));
        self.workflows.insert(call.clone());
        if let Some(run) = structured.run_id.str().filter(|run| is_safe_name(run)) {
            self.discoveries.push(Discovery::Workflow { run: run.into(), call });
        }
    }

    /// Sets the outcome of a workflow's call. It does not affect the workflow's agents that have their own outcome.
    pub fn workflow_ended(&mut self, call: &str, status: Status, out: &mut Output<'_>) {
        if self.workflows.remove(call) {
            out.emit(self.context.event(ToolUpdate::new(call).outcome(status)).rank(Rank::Weak));
        }
    }

    /// Emits the outcome of a background task. The task may not be an agent: it can be a shell command, for example.
    /// The event then has no visible effect, because nothing else says that an agent with this id exists.
    pub fn task_ended(&mut self, id: AgentId, report: StatusReport, rank: Rank, out: &mut Output<'_>) {
        if id != AgentId::root() {
            out.emit(self.context.event_about(&id, report).rank(rank));
            self.discoveries.push(Discovery::Ended(id));
        }
    }

    /// Ends the tasks that the `<task-notification>` elements in `text` name, and returns their summaries.
    ///
    /// A notification can appear twice: when it is queued (`queued` is true), and when it is delivered. Only the first
    /// counts. For example, if a child ends, is resumed, and only then has its notification delivered, it keeps
    /// running.
    pub fn on_notifications(&mut self, text: &str, queued: bool, out: &mut Output<'_>) -> String {
        let mut summaries = Vec::new();
        for notice in text.split("</task-notification>") {
            // Read only the part before `<result>`, because the child's report in it may quote any tag.
            let head = notice.split("<result>").next().unwrap_or_default();
            let summary = tagged(head, "summary");
            if let Some(summary) = summary {
                summaries.push(summary);
            }
            let status = tagged(head, "status").and_then(parse_outcome);
            let (Some(id), Some(status)) = (tagged(head, "task-id").filter(|id| is_safe_name(id)), status) else {
                continue;
            };
            if !queued {
                // A workflow's notification names none of its agents, but it names their launch.
                for of in [id].into_iter().chain(tagged(head, "tool-use-id")) {
                    out.emit(self.context.event(WakeFact::delivered(of)));
                }
            }
            let hash = fast_hash(head.trim().as_bytes());
            // Skip a copied notification, and the delivery of a queued one: the child may be running again by then.
            if self.context.copied || (!queued && self.queued.contains(&hash)) {
                continue;
            }
            if queued {
                self.queued.insert(hash);
            }
            let error = if status == Status::Failed { summary } else { None };
            let report = StatusReport::new(status).message(error);
            self.task_ended(id.into(), report, Rank::Normal, out);
            self.workflow_ended(tagged(head, "tool-use-id").unwrap_or_default(), status, out);
        }
        summaries.join("\n")
    }

    /// Handles an automatic compaction. It happens between two requests, so every open call has had a result, which up
    /// to release 2.1.50 may never be written. A child whose launch is still open has therefore ended, and a
    /// question has been answered.
    pub fn on_automatic_compaction(&mut self, out: &mut Output<'_>) {
        let is_launch = |call: &OpenCall| matches!(call.purpose, CallPurpose::Launch { resumes: false, .. });
        for (id, _) in self.open.iter().filter(|(_, call)| is_launch(call)) {
            out.emit(self.context.event(ToolUpdate::new(id).outcome(Status::Completed)).rank(Rank::Weak));
        }
        for (id, _) in self.open.iter().filter(|(_, call)| call.is_question()) {
            out.emit(self.context.event(ToolUpdate::new(id).status(ToolStatus::Completed)).rank(Rank::Weak));
        }
    }

    /// Forgets all open calls, and gives each launch among them the status that `status` returns. Call this when the
    /// open calls can get no result any more.
    pub fn close_launches(&mut self, status: impl Fn(&ToolCallId) -> ToolStatus, out: &mut Output<'_>) {
        for (id, call) in std::mem::take(&mut self.open) {
            if let CallPurpose::Launch { prompt, .. } = call.purpose {
                self.shared.lock().remove_pending_launch(prompt, &id);
                out.emit(self.context.event(ToolUpdate::new(&id).status(status(&id))));
            }
        }
    }
}
