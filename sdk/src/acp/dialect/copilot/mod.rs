//! The dialect of GitHub Copilot CLI, in which the updates of all agents arrive on the root's session.
//!
//! A child's tool calls have its id in `_meta`, but nothing ties that id to a launch, and its text has no mark at all.
//! A client that subscribes to Copilot's own events gets both from them. Otherwise `launches` infers what it can.

mod launches;

use self::launches::{Launches, Speaker};
use super::facts::{ChildState, LaunchFacts, ListedChildren, TurnUsage};
use super::{CallView, Dialect, UpdateReader};
use crate::acp::Normalizer;
use crate::acp::updates::ParsedUpdate;
use crate::acp::wire::{Params, WireUsage, text_of, wire};
use crate::decode::Lazy;
use crate::event::{AgentInfo, Billing, EventKind, Rank, RequestUsage, Role, StatedUsage, TextUpdate};
use crate::ids::AgentId;
use crate::model::{RequestCost, Status, Tokens, Usd};

pub(super) const DIALECT: Dialect = Dialect {
    harness: Some(("copilot", &["copilot"])),
    sends_empty_old_text: true,
    turn_tokens: Some(turn_tokens),
    on_method,
    ..Dialect::EMPTY
};

wire! {
    /// This dialect's object in `_meta`, or the `rawInput` or `rawOutput` of a launch. They share one struct to keep
    /// the WebAssembly build small.
    CallFields { agent_id, agent_type: "agent_type", mode, content, message }
    /// The `data` of a subscribed event.
    EventData {
        tool_call_id, parent_tool_call_id, cancelled, error, model, cache_read_tokens, cache_write_tokens,
        copilot_usage, total_nano_aiu,
    }
}

/// What the dialect remembers of one session.
#[derive(Debug, Default)]
pub(in crate::acp) struct State {
    launches: Launches,
    /// The agent that an event has named as the author of the next chunk of text.
    next_speaker: Option<AgentId>,
    /// Whether the client has subscribed to the events that name the author of each reply.
    names_speakers: bool,
}

impl State {
    /// Forgets the launches of earlier turns. A launch that was cancelled never gets a result.
    pub fn start_turn(&mut self) {
        self.launches.forget_open();
    }
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    meta: Lazy<'a>,
}

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn meta_field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
        (key == "github.com/copilot").then_some(&mut self.meta)
    }

    fn launch_facts(&self, call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        if call.harness != Some("copilot") {
            return None;
        }
        let input: CallFields<'a> = call.update.raw_input.object();
        let output: CallFields<'a> = call.raw_output.object();
        let report = output.content.filled();
        let background_child = report.as_deref().and_then(|text| {
            let rest = text.strip_prefix("Agent started in background with agent_id: ")?;
            Some(rest.split_once(". ").map_or(rest, |(id, _)| id).to_owned().into())
        });
        Some(LaunchFacts {
            is_launch: input.agent_type.is_some() && call.update.kind.is("other"),
            agent_type: input.agent_type.filled(),
            background: input.mode.is("background") || background_child.is_some(),
            child_id: background_child,
            listed: report.as_deref().filter(|_| call.title == Some("read_agent")).and_then(stopped_child),
            report,
            stop_cause: output.message,
            ..LaunchFacts::default()
        })
    }

    fn on_update(&self, normalizer: &mut Normalizer, session: &AgentId, tag: &str, parsed: &ParsedUpdate<'a>) -> bool {
        if self.meta.is_some() {
            normalizer.assume_harness("copilot");
        }
        if !normalizer.is_harness("copilot") {
            return false;
        }
        match tag {
            "tool_call" | "tool_call_update" => {
                let agent = match self.meta.object::<CallFields<'a>>().agent_id.filled() {
                    Some(id) => launches::child_with_id(normalizer, id.into(), None),
                    None => session.clone(),
                };
                launches::on_call(normalizer, &agent, parsed);
            }
            "agent_message_chunk" => on_chunk(normalizer, Role::Assistant, tag, parsed),
            "agent_thought_chunk" => on_chunk(normalizer, Role::Thought, tag, parsed),
            // While the root waits for a child, the context window that is reported is a child's.
            "usage_update" => return launches::root_waits(normalizer),
            "user_message_chunk" => {
                normalizer.copilot.start_turn();
                return false;
            }
            _ => return false,
        }
        true
    }
}

/// Emits a chunk of text for the agent that said it. Copilot sends its own messages as such chunks too.
fn on_chunk(normalizer: &mut Normalizer, role: Role, tag: &str, parsed: &ParsedUpdate<'_>) {
    if let Some(speaker) = normalizer.copilot.next_speaker.take() {
        return normalizer.on_text(&speaker, role, tag, parsed);
    }
    let root = AgentId::root();
    let text = text_of(parsed.update.content);
    if let Some(notice) = text.strip_prefix("Info: ").or(text.strip_prefix("Warning: ")).filter(|rest| !rest.is_empty())
    {
        return normalizer.emit_ranked(&root, TextUpdate::new(Role::Notice, notice).into(), Rank::Weak);
    }
    let error = text.strip_prefix("Error: ").filter(|rest| !rest.is_empty());
    match (launches::speaker(normalizer), error) {
        (Speaker::Known(agent), Some(error)) => {
            normalizer.emit(&agent, TextUpdate::new(Role::Error, error));
            normalizer.turn(&agent).last_error = Some(error.to_owned());
        }
        (Speaker::Known(agent), None) => normalizer.on_text(&agent, role, tag, parsed),
        (Speaker::RootOrBackground, None) if normalizer.copilot.names_speakers && role == Role::Assistant => {
            normalizer.on_text(&root, role, tag, parsed);
        }
        // The weak rank lets the session's files, which know the author, replace this text.
        (Speaker::RootOrBackground, _) => {
            let update = match error {
                Some(error) => TextUpdate::new(Role::Error, error),
                None => TextUpdate::new(role, &*text).chunk(true),
            };
            normalizer.turn(&root).ended_with_reply = update.role == Role::Assistant;
            normalizer.emit_ranked(&root, update.into(), Rank::Weak);
        }
        // The chunks of several children alternate. Each child's answer or error comes again in its launch's result.
        (Speaker::AnyChild, _) => {}
    }
}

/// Handles one of Copilot's own events, to which the client has subscribed.
fn on_method(normalizer: &mut Normalizer, session: &AgentId, method: &str, params: &Params<'_>) {
    if method != "github.com/copilot/sessionEvent" {
        return;
    }
    normalizer.assume_harness("copilot");
    let kind = params.r#type.str().unwrap_or_default();
    let data: EventData<'_> = params.data.object();
    let launch = if kind.starts_with("subagent.") { data.tool_call_id } else { data.parent_tool_call_id };
    let agent = match params.agent_id.filled() {
        Some(id) => launches::child_with_id(normalizer, id.into(), launch.filled().map(Into::into)),
        None if kind.starts_with("subagent.") => return,
        None => session.clone(),
    };
    match &*kind {
        "subagent.started" => normalizer.emit(&agent, AgentInfo::new().model(data.model.filled())),
        "subagent.completed" if data.cancelled.bool() == Some(true) => {
            normalizer.finish_turn(&agent, Status::Cancelled, None);
        }
        "subagent.completed" => normalizer.finish_turn(&agent, Status::Completed, None),
        "subagent.failed" => normalizer.finish_turn(&agent, Status::Failed, data.error.filled()),
        "assistant.message_delta" | "assistant.reasoning_delta" => {
            normalizer.copilot.names_speakers |= kind == "assistant.message_delta";
            normalizer.copilot.next_speaker = Some(agent);
        }
        "assistant.usage" => {
            let counts = WireUsage {
                cached_read_tokens: data.cache_read_tokens,
                cached_write_tokens: data.cache_write_tokens,
                ..params.data.object()
            };
            let tokens = TurnUsage::read(&counts).without_cached_input().tokens;
            // A replay has no usage, so the requests from before this connection are missing.
            if !normalizer.is_seen_from_start {
                normalizer.emit(&agent, EventKind::UsageGap);
            }
            normalizer.turn(&agent).has_message_usage = true;
            let request = normalizer.unique_request_id();
            // GitHub charges in billionths of an AI credit, which is a cent. The user's own provider has no credits.
            let nano_credits = data.copilot_usage.object::<EventData<'_>>().total_nano_aiu.f64().unwrap_or(0.0);
            let stated = Usd::from_f64(nano_credits / 1e11).filter(|usd| *usd > Usd::ZERO).map(RequestCost::Exact);
            let usage = RequestUsage::new(request, tokens).model(data.model.filled());
            normalizer.emit(&agent, usage.billing(Billing::new().stated_cost(stated)));
        }
        _ => {}
    }
}

/// The usage is not the turn's. It is the running total of the whole session, over all agents. So it is the root's only
/// in a session without children, and each total replaces the one before.
fn turn_tokens(normalizer: &mut Normalizer, usage: TurnUsage) -> Option<Tokens> {
    let root = AgentId::root();
    let tokens = usage.without_cached_input().tokens;
    if normalizer.launches.is_empty() {
        let request = format!("{}#total", normalizer.session_name());
        let model = normalizer.turn(&root).selected_model.clone();
        normalizer.emit(&root, RequestUsage::new(request, tokens).model(model).partial(true).summed());
    } else if normalizer.is_seen_from_start {
        // The total of a session that was loaded may include the origin of a fork.
        normalizer.emit(&root, StatedUsage::new(tokens));
    }
    None
}

/// Reads the result of `read_agent`, with which Copilot itself fetches the answer of a background child that has
/// stopped. It begins like "Agent is idle (waiting for messages). agent_id: 1f, agent_type: explore, status: idle".
fn stopped_child(result: &str) -> Option<ListedChildren<'static>> {
    let (child, rest) = result.strip_prefix("Agent ")?.split_once("agent_id: ")?.1.split_once(", agent_type: ")?;
    let state = match rest.split_once("status: ")?.1.split_once(", ")?.0 {
        "idle" | "completed" => ChildState::Completed { report: None },
        "failed" => ChildState::Failed { message: None },
        "cancelled" => ChildState::Stopped,
        _ => return None,
    };
    Some(ListedChildren { started: Vec::new(), states: vec![(child.into(), state)] })
}
