//! Decides how much each pushed event matters when its session is read again, and which events can only be dropped
//! together.

use foldhash::{HashMap, HashSet};
use offshoot_sdk::event::{Field, Role, ToolUpdate};
use offshoot_sdk::{AgentId, Event, EventKind, Source, ToolCallId, ToolStatus};
use serde_json::Value;

/// How much an event matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Importance {
    /// A later event says the same or replaces it.
    Superseded,
    /// A chunk of a call's streamed output.
    Output,
    /// A finished message, call or request. A transcript, if there is one, has the messages and calls too.
    Conversation,
    /// A message or a call that later events may continue.
    Unfinished,
    /// It decides which agents exist, their status, their turns, their tokens or the title.
    Structure,
    /// Without it, a person is not asked for an answer, or other events mean something else.
    Essential,
}

/// What trimming needs to know about one event.
#[derive(Clone, Copy)]
pub(super) struct Rating {
    pub importance: Importance,
    /// The position of the first event of the same message or call. Half a message or a call would read as a whole one,
    /// so a group is dropped as a whole.
    pub group: usize,
}

/// An agent as one source describes it. Events of different sources never replace each other.
type Speaker<'a> = (&'a AgentId, Source);

/// Rates each event, in the same order.
pub(super) fn rate(events: &[&Event]) -> Vec<Rating> {
    let groups = groups(events);
    let mut importances = vec![Importance::Conversation; events.len()];
    let mut later = LaterEvents::default();
    let mut own_importances = vec![None; events.len()];
    for (position, event) in events.iter().enumerate().rev() {
        let group = groups[position];
        match later.rate(event, group, position == group) {
            importance if importance < Importance::Conversation => own_importances[position] = Some(importance),
            importance => importances[group] = importances[group].max(importance),
        }
    }
    // The first prompt is the title of a session that has no other.
    let is_prompt = |event: &&Event| matches!(&event.kind, EventKind::Text(text) if text.role == Role::User);
    if let Some(position) = events.iter().position(is_prompt) {
        importances[groups[position]] = Importance::Structure;
    }
    // The end of a call can be what ends a wait, so a request that is kept needs its call.
    for (event, &group) in events.iter().zip(&groups) {
        if let EventKind::Tool(update) = &event.kind
            && later.is_asked_about(&event.agent, update)
        {
            importances[group] = Importance::Essential;
        }
    }
    let rating =
        |(own, group): (Option<Importance>, usize)| Rating { importance: own.unwrap_or(importances[group]), group };
    own_importances.into_iter().zip(groups).map(rating).collect()
}

/// For each event, the position of the first event of its message or call. Any other event is a group of its own.
fn groups(events: &[&Event]) -> Vec<usize> {
    let mut calls = HashMap::default();
    let mut keyed_texts = HashMap::default();
    // A chunk without a key continues the chunk directly before it.
    let mut running_texts: HashMap<Speaker<'_>, (Role, usize)> = HashMap::default();
    let mut groups = Vec::with_capacity(events.len());
    for (position, event) in events.iter().enumerate() {
        let speaker = (&event.agent, event.source);
        let group = match &event.kind {
            EventKind::Tool(update) => *calls.entry((speaker, &update.tool_call_id)).or_insert(position),
            EventKind::Text(text) => match (&text.key, running_texts.get(&speaker)) {
                (Some(key), _) => *keyed_texts.entry((speaker, text.role, key)).or_insert(position),
                (None, Some(&(role, first))) if text.chunk && role == text.role => first,
                (None, _) => position,
            },
            _ => position,
        };
        match &event.kind {
            EventKind::Text(text) if text.chunk && text.key.is_none() => {
                running_texts.insert(speaker, (text.role, group));
            }
            EventKind::Text(_) | EventKind::Tool(_) | EventKind::TurnStarted if group == position => {
                running_texts.remove(&speaker);
            }
            _ => {}
        }
        groups.push(group);
    }
    groups
}

/// What the events after the one that is being rated have said. Events are rated from the newest to the oldest.
#[derive(Default)]
struct LaterEvents<'a> {
    /// The kinds of which only the latest event counts, each with a number that tells their subjects apart.
    latest: HashSet<(Speaker<'a>, &'static str, Option<u64>)>,
    /// The agents whose turn has ended.
    ended_turns: HashSet<&'a AgentId>,
    /// The speakers that have gone on to another message or call.
    continued: HashSet<Speaker<'a>>,
    /// By the call's group.
    calls: HashMap<usize, LaterUpdates>,
    ended_calls: HashSet<(&'a AgentId, &'a ToolCallId)>,
    answered_requests: HashSet<(Speaker<'a>, &'a Value)>,
    /// The calls that open requests name, by id or else by title.
    asked_about: HashSet<(&'a AgentId, &'a str)>,
}

#[derive(Default)]
struct LaterUpdates {
    /// The [`replaced_fields`] of all of them.
    fields: u16,
    has_whole_output: bool,
}

impl<'a> LaterEvents<'a> {
    fn rate(&mut self, event: &'a Event, group: usize, is_first_of_group: bool) -> Importance {
        let speaker = (&event.agent, event.source);
        let mut latest_only = |kind, subject, importance| {
            if self.latest.insert((speaker, kind, subject)) { importance } else { Importance::Superseded }
        };
        let importance = match &event.kind {
            EventKind::Status(report) if report.status.is_active() => {
                latest_only("status", None, Importance::Structure)
            }
            // The starts and the ends of turns give an agent's working time, and close its requests.
            EventKind::Status(_) | EventKind::TurnStarted => {
                if matches!(event.kind, EventKind::Status(_)) {
                    latest_only("status", None, Importance::Structure);
                }
                self.ended_turns.insert(&event.agent);
                Importance::Structure
            }
            EventKind::Process(process) => latest_only("process", process.id, Importance::Essential),
            EventKind::Activity => latest_only("activity", None, Importance::Structure),
            EventKind::Turn(turn) => latest_only("turn", Some(turn.index as u64), Importance::Structure),
            EventKind::StatedUsage(usage) => {
                latest_only("stated usage", usage.since.map(|since| since.millis() as u64), Importance::Structure)
            }
            EventKind::Cost(_) => latest_only("cost", None, Importance::Structure),
            EventKind::Mark { .. } => Importance::Conversation,
            EventKind::State(state) => {
                let present = [
                    state.context_window.is_some(),
                    state.mode.is_some(),
                    state.modes.is_some(),
                    state.reported_cost.is_some(),
                ];
                latest_only("state", Some(bits(&present).into()), Importance::Structure)
            }
            EventKind::ReplayStarted | EventKind::Resumed | EventKind::Reset => Importance::Essential,
            EventKind::Permission(request) => {
                let (call, title) = (request.tool_call_id.as_ref(), request.title.as_deref());
                self.rate_request(speaker, &request.request_id, request.pending, call, title)
            }
            EventKind::Question(request) => {
                self.rate_request(speaker, &request.request_id, request.pending, request.tool_call_id.as_ref(), None)
            }
            EventKind::Text(text) if text.chunk && !self.continued.contains(&speaker) => {
                self.unless_ended(&event.agent)
            }
            EventKind::Text(_) | EventKind::Plan(_) => Importance::Conversation,
            EventKind::Tool(update) => self.rate_tool_update(&event.agent, update, group, is_first_of_group),
            _ => Importance::Structure,
        };
        if is_first_of_group && matches!(event.kind, EventKind::Text(_) | EventKind::Tool(_)) {
            self.continued.insert(speaker);
        }
        importance
    }

    fn unless_ended(&self, agent: &AgentId) -> Importance {
        if self.ended_turns.contains(agent) { Importance::Conversation } else { Importance::Unfinished }
    }

    fn rate_request(
        &mut self,
        speaker: Speaker<'a>,
        id: &'a Value,
        is_pending: bool,
        call: Option<&'a ToolCallId>,
        title: Option<&'a str>,
    ) -> Importance {
        let (agent, _) = speaker;
        if !is_pending {
            self.answered_requests.insert((speaker, id));
            return Importance::Conversation;
        }
        // An id may be used again, so an answer closes only the request directly before it.
        let is_closed = self.answered_requests.remove(&(speaker, id))
            || self.ended_turns.contains(agent)
            || call.is_some_and(|call| self.ended_calls.contains(&(agent, call)));
        if is_closed {
            return Importance::Conversation;
        }
        if let Some(name) = call.map(ToolCallId::as_str).or(title) {
            self.asked_about.insert((agent, name));
        }
        Importance::Essential
    }

    fn rate_tool_update(
        &mut self,
        agent: &'a AgentId,
        update: &'a ToolUpdate,
        group: usize,
        is_first: bool,
    ) -> Importance {
        let later = self.calls.entry(group).or_default();
        let fields = replaced_fields(update);
        let adds_fields = fields & !later.fields != 0;
        let adds_output = update.output != Field::Keep && !later.has_whole_output;
        later.fields |= fields;
        later.has_whole_output |= update.output != Field::Keep && !update.chunk;

        let ends_call = update.status.value().is_some_and(ToolStatus::is_terminal);
        if ends_call {
            self.ended_calls.insert((agent, &update.tool_call_id));
        }
        let has_ended = self.ended_calls.contains(&(agent, &update.tool_call_id));
        let call_importance = if has_ended { Importance::Conversation } else { self.unless_ended(agent) };
        let asks = update.questions.value().is_some_and(|questions| !questions.is_empty());
        let adds_attachments = update.chunk && update.attachments != Field::Keep;
        let is_needed = is_first || ends_call || adds_fields || adds_attachments;
        if asks && call_importance == Importance::Unfinished {
            Importance::Essential
        } else if update.launch.is_some() || update.subagent_session_ready.get().is_some() {
            Importance::Structure
        } else if is_needed || (adds_output && !update.chunk) {
            call_importance
        } else if adds_output {
            Importance::Output
        } else {
            Importance::Superseded
        }
    }

    fn is_asked_about(&self, agent: &AgentId, update: &ToolUpdate) -> bool {
        let names = [Some(update.tool_call_id.as_str()), update.title.value().map(String::as_str)];
        names.into_iter().flatten().any(|name| self.asked_about.contains(&(agent, name)))
    }
}

/// One bit for each field, other than the output, whose earlier value the update replaces.
fn replaced_fields(update: &ToolUpdate) -> u16 {
    fn is_set<T>(field: &Field<T>) -> bool {
        !matches!(field, Field::Keep)
    }
    bits(&[
        is_set(&update.name),
        is_set(&update.title),
        is_set(&update.tool_kind),
        is_set(&update.status),
        is_set(&update.outcome),
        is_set(&update.preview),
        is_set(&update.locations),
        is_set(&update.questions),
        is_set(&update.terminal),
        is_set(&update.attachments) && !update.chunk,
        is_set(&update.raw_input),
        is_set(&update.raw_output),
    ])
}

fn bits(flags: &[bool]) -> u16 {
    flags.iter().fold(0, |bits, &flag| bits << 1 | u16::from(flag))
}
