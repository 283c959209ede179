//! Decodes the payloads that Copilot CLI sends to hooks into events for one session.
//!
//! No payload has the id of a call, so hooks give agents, turns and changed files, and no tool calls. A child that is
//! cancelled fires no hook.

mod payload;
mod sessions;
mod settings;

use std::collections::{BTreeMap, VecDeque};

use offshoot_sdk::decode::{Lazy, parse};
use offshoot_sdk::event::{AgentInfo, Link, ProcessInfo, Rank, SessionInfo, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status};

pub(super) use self::payload::is_payload;
use self::payload::{HookEvent, Payload};
pub(super) use self::sessions::SessionTable;
pub(super) use self::settings::settings;
use crate::harness::kit::{EventContext, fast_hash};
use crate::harness::{Decoder, Output};

/// The most launches that wait for their child's first prompt. A launch that was refused never gets one.
const MAX_LAUNCHES: usize = 64;

records! {
    "snake_case";
    /// The input of a tool, or the `error` of a payload.
    Fields { prompt, description, path, message }
}

#[derive(Default)]
pub(super) struct HookDecoder {
    session: Option<String>,
    agents: BTreeMap<AgentId, Phase>,
    launches: VecDeque<PendingLaunch>,
    /// The children that are known only by the `session_id` of their own hooks, oldest first.
    unnamed_children: Vec<AgentId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// A child has started, and its first prompt is still to come.
    Started,
    Working,
    Idle,
}

/// A launch, which its child's first prompt repeats.
struct PendingLaunch {
    parent: AgentId,
    prompt_hash: u64,
    description: Option<String>,
}

impl Decoder for HookDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let payload: Payload<'_> = parse(record)?;
        if !payload.session_id.is_some() {
            out.report(DiagnosticKind::Damaged, "a hook's payload names no session");
            return Ok(());
        }
        let event = payload.event();
        let context = self.context_of(&payload, out);
        let is_root = context.agent == AgentId::root();
        if !is_root && !self.agents.contains_key(&context.agent) {
            self.add_child(&context, &payload, out);
        }
        match event {
            HookEvent::SessionStart if !self.agents.contains_key(&context.agent) => {
                out.emit(context.event(Status::Completed).rank(Rank::Weak));
            }
            HookEvent::SessionEnd if is_root && payload.ends_process() => self.on_exit(&context, out),
            // A notification is not always followed by a turn.
            HookEvent::Prompt if !payload.is_notification() => self.on_prompt(&context, payload.prompt, out),
            HookEvent::Stop => self.end(&context, Status::Completed.into(), Rank::Normal, out),
            HookEvent::ChildStop if !is_root => {
                let report = payload.last_assistant_message.str().unwrap_or_default();
                out.emit(context.event(AgentInfo::new().agent_type(payload.agent_type.filled())));
                out.emit(context.event(TextUpdate::assistant(report)));
                self.end(&context, Status::Completed.into(), Rank::Normal, out);
            }
            // The earliest releases do not say which child has stopped. A child outlasts those that it started.
            HookEvent::ChildStop => {
                while let Some(child) = self.unnamed_children.pop() {
                    if self.agents.insert(child.clone(), Phase::Idle) != Some(Phase::Idle) {
                        out.emit(context.event_about(child, Status::Completed).rank(Rank::Weak));
                        break;
                    }
                }
            }
            // Copilot may try the request again, and does not say so.
            HookEvent::Error if payload.error_context.is("model_call") => {
                let message = error_message(payload.error);
                self.end(&context, StatusReport::new(Status::Failed).message(message), Rank::Weak, out);
            }
            HookEvent::BeforeTool | HookEvent::AfterTool => self.on_tool(&context, &payload, event, out),
            _ => {}
        }
        Ok(())
    }
}

impl HookDecoder {
    /// Returns the agent and the time of a payload. The first payload that names the session also describes it.
    fn context_of(&mut self, payload: &Payload<'_>, out: &mut Output<'_>) -> EventContext {
        let mut context = EventContext::new(AgentId::root(), Source::Hook);
        context.at = payload.timestamp.time();
        if self.session.is_none() {
            let named = payload.session_id.filled().filter(|_| !payload.agent_id.is_some());
            self.session = payload.session_in_path().or(named.map(String::from));
            out.emit(context.event(SessionInfo::new().id(self.session.clone())));
            out.emit(context.event(AgentInfo::new().cwd(payload.cwd.filled())).rank(Rank::Weak));
        }
        if let Some(child) = payload.child(self.session.as_deref().unwrap_or_default()) {
            context.agent = child.into();
        }
        context
    }

    fn add_child(&mut self, context: &EventContext, payload: &Payload<'_>, out: &mut Output<'_>) {
        self.agents.insert(context.agent.clone(), Phase::Started);
        if !payload.agent_id.is_some() {
            self.unnamed_children.push(context.agent.clone());
        }
        let parent = match payload.parent_agent_id.filled() {
            Some(parent) if self.session.as_deref() == Some(&parent) => AgentId::root(),
            Some(parent) => parent.into(),
            // Older releases do not name the parent, so the agent that made the latest launch is assumed.
            None => self.launches.back().map_or_else(AgentId::root, |launch| launch.parent.clone()),
        };
        // The transcript's link is better, because it also names the launch.
        out.emit(context.event(Link::new(parent)).rank(Rank::Weak));
        out.emit(context.event(AgentInfo::new().agent_type(payload.agent_type.filled())));
        out.emit(context.event(EventKind::TurnStarted));
    }

    fn on_prompt(&mut self, context: &EventContext, prompt: Lazy<'_>, out: &mut Output<'_>) {
        let prompt = prompt.str().unwrap_or_default();
        let hash = fast_hash(prompt.as_bytes());
        if self.agents.insert(context.agent.clone(), Phase::Working) != Some(Phase::Started) {
            out.emit(context.event(EventKind::TurnStarted));
        } else if let Some(position) = self.launches.iter().position(|launch| launch.prompt_hash == hash)
            && let Some(launch) = self.launches.remove(position)
        {
            out.emit(context.event(AgentInfo::new().description(launch.description)).rank(Rank::Weak));
        }
        out.emit(context.event(TextUpdate::user(prompt)));
    }

    fn on_tool(&mut self, context: &EventContext, payload: &Payload<'_>, event: HookEvent, out: &mut Output<'_>) {
        let input: Fields<'_> = payload.tool_input.object();
        if event == HookEvent::BeforeTool {
            self.agents.insert(context.agent.clone(), Phase::Working);
            out.emit(context.event(Status::Running));
        }
        match (event, payload.tool_name.str().as_deref()) {
            (HookEvent::BeforeTool, Some("Agent" | "task")) => {
                if self.launches.len() == MAX_LAUNCHES {
                    self.launches.pop_front();
                }
                self.launches.push_back(PendingLaunch {
                    parent: context.agent.clone(),
                    prompt_hash: fast_hash(input.prompt.str().unwrap_or_default().as_bytes()),
                    description: input.description.filled().map(String::from),
                });
            }
            (HookEvent::AfterTool, Some("Write" | "Edit" | "create" | "edit")) if !payload.error.is_some() => {
                out.emit(context.event(EventKind::FileModified { path: input.path.str().unwrap_or_default().into() }));
            }
            _ => {}
        }
    }

    fn end(&mut self, context: &EventContext, report: StatusReport, rank: Rank, out: &mut Output<'_>) {
        self.agents.insert(context.agent.clone(), Phase::Idle);
        out.emit(context.event(report).rank(rank));
    }

    /// Cancels the agents that are still working when the process exits.
    fn on_exit(&mut self, context: &EventContext, out: &mut Output<'_>) {
        for (agent, phase) in &mut self.agents {
            if std::mem::replace(phase, Phase::Idle) != Phase::Idle {
                out.emit(context.event_about(agent, Status::Cancelled).rank(Rank::Weak));
            }
        }
        out.emit(context.event(ProcessInfo::new(false)));
    }
}

/// The message of an error is often the provider's whole response, which has a message of its own.
fn error_message(error: Lazy<'_>) -> Option<String> {
    let message = error.object::<Fields<'_>>().message.filled()?;
    let inner = parse::<Fields<'_>>(message.as_bytes()).ok().and_then(|response| response.message.filled());
    Some(inner.as_deref().unwrap_or(&message).to_owned())
}
