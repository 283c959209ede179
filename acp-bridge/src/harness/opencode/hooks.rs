//! Decodes the events that a plugin forwards for one root session and its descendants.
//!
//! They repeat the stored objects, and add what is never stored: text while it streams, and requests for permission.

use std::collections::HashMap;

use offshoot_sdk::decode::{Lazy, parse};
use offshoot_sdk::event::{ProcessInfo, Role, TextUpdate};
use offshoot_sdk::{AgentId, Event, Permission, Source};
use serde_json::Value;

use super::agent::AgentDecoder;
use super::launches::Launches;
use super::records::{Delivery, Message, Part, Properties, SessionObject};
use super::storage::SessionRow;
use crate::harness::{Decoder, Output};

#[derive(Default)]
pub(super) struct PluginDecoder {
    root: Option<String>,
    agents: HashMap<String, LiveAgent>,
    launches: Launches,
}

struct LiveAgent {
    decoder: AgentDecoder,
    is_replying: bool,
    /// The role of each text and thought that is being written, by its part's id.
    streaming: HashMap<String, Role>,
    /// The open requests for permission, by OpenCode's id for them.
    requests: HashMap<String, Permission>,
}

impl PluginDecoder {
    fn on_event(&mut self, kind: &str, properties: &Properties<'_>, out: &mut Output<'_>) {
        let (message, part) = (properties.info.object::<Message<'_>>(), properties.part.object::<Part<'_>>());
        let is_session = matches!(kind, "session.created" | "session.updated");
        let row = SessionRow::of_object(&properties.info.object::<SessionObject<'_>>()).filter(|_| is_session);
        let named = [properties.session_id, message.session_id, part.session_id].into_iter().find_map(Lazy::filled);
        let Some(id) = row.as_ref().map(|row| row.id.clone()).or(named.map(String::from)) else { return };
        let is_root = *self.root.get_or_insert_with(|| id.clone()) == id;
        // A log of all events may have other roots' too.
        let is_child = row.as_ref().and_then(|row| row.parent.as_ref()).is_some_and(|parent| self.is_known(parent));
        if !is_root && !is_child && !self.agents.contains_key(&id) {
            return;
        }
        let agent = self.agents.entry(id).or_insert_with_key(|id| LiveAgent::new(id, is_root));
        match (kind, row) {
            (_, Some(row)) => agent.decoder.on_session(&row, &mut self.launches, out),
            ("message.updated", _) => agent.on_message(&message, out),
            ("message.part.updated", _) => agent.on_part(&part, &mut self.launches, out),
            ("message.part.delta", _) if properties.field.is("text") => agent.on_delta(properties, out),
            ("permission.asked" | "permission.updated", _) => agent.on_request(properties, out),
            ("permission.replied", _) => agent.on_answer(properties, out),
            // OpenCode has dozens of other events, about its own state.
            _ => {}
        }
    }

    fn is_known(&self, session: &str) -> bool {
        self.root.as_deref() == Some(session) || self.agents.contains_key(session)
    }
}

impl LiveAgent {
    fn new(id: &str, is_root: bool) -> Self {
        let decoder = AgentDecoder::new(id, is_root, Source::Hook);
        Self { decoder, is_replying: false, streaming: HashMap::new(), requests: HashMap::new() }
    }

    fn on_message(&mut self, message: &Message<'_>, out: &mut Output<'_>) {
        let Some(id) = message.id.filled() else { return };
        let is_reply = message.role.is("assistant");
        if self.decoder.message.id != id {
            // A turn's prompt is sent again after each step. A prompt that is typed during a reply starts no turn yet,
            // and is left to the stored session.
            let is_old = message.times().created.time() < self.decoder.message.created;
            let is_repeated = message.summary.is_some() && !is_reply;
            if is_old || is_repeated || (self.is_replying && !is_reply) {
                return;
            }
            self.streaming.clear();
            self.decoder.on_message(&id, message, out);
        }
        self.is_replying = is_reply && !message.has_ended();
        if is_reply && message.has_ended() {
            self.decoder.on_message_end(message, out);
        }
    }

    fn on_part(&mut self, part: &Part<'_>, launches: &mut Launches, out: &mut Output<'_>) {
        let Some((id, message)) = part.id.filled().zip(part.message_id.filled()) else { return };
        if self.decoder.message.id.is_empty() && !part.r#type.is("text") {
            // The listener has started in the middle of a reply.
            self.decoder.context.at = None;
            self.decoder.on_unseen_reply(&message, out);
        }
        if self.decoder.message.id == message {
            match self.decoder.role_of(part).filter(|_| part.is_being_written()) {
                Some(role) => self.streaming.insert(id.to_string(), role),
                None => self.streaming.remove(&*id),
            };
            self.decoder.on_part(&id, part, launches, out);
        }
    }

    fn on_delta(&mut self, properties: &Properties<'_>, out: &mut Output<'_>) {
        let id = properties.part_id.str().unwrap_or_default();
        if let Some((role, text)) = self.streaming.get(&*id).zip(properties.delta.str()) {
            self.emit_now(TextUpdate::new(*role, text).key(id).chunk(true), out);
        }
    }

    fn on_request(&mut self, properties: &Properties<'_>, out: &mut Output<'_>) {
        let call = properties.tool.object::<Properties<'_>>().call_id.filled().or_else(|| properties.call_id.filled());
        let subjects: Vec<_> = properties.patterns.items().into_iter().filter_map(Lazy::filled).collect();
        let title = properties.permission.filled().map(|permission| format!("{permission}: {}", subjects.join(", ")));
        let request = Permission::new(Value::Null, &self.decoder.context.agent, Vec::new())
            .title(title.or(properties.title.filled().map(String::from)))
            .tool_call_id(call.map(|call| self.decoder.latest_call_id(&call)));
        self.requests.insert(properties.id.str().unwrap_or_default().into(), request.clone());
        self.emit_now(request, out);
    }

    fn on_answer(&mut self, properties: &Properties<'_>, out: &mut Output<'_>) {
        let id = properties.request_id.str().or_else(|| properties.permission_id.str()).unwrap_or_default();
        if let Some(mut request) = self.requests.remove(&*id) {
            request.pending = false;
            self.emit_now(request, out);
        }
    }

    /// Emits an event that has no time of its own, so that it gets the time of the delivery.
    fn emit_now(&self, kind: impl Into<offshoot_sdk::EventKind>, out: &mut Output<'_>) {
        out.emit(Event::new(&self.decoder.context.agent, kind).source(Source::Hook));
    }
}

impl Decoder for PluginDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let delivery: Delivery<'_> = parse(record)?;
        self.root = self.root.take().or(delivery.opencode_session.filled().map(String::from));
        for event in delivery.events() {
            self.on_event(&event.r#type.str().unwrap_or_default(), &event.properties.object(), out);
        }
        if delivery.exited.bool() == Some(true) {
            out.emit(Event::new(AgentId::root(), ProcessInfo::new(false)).source(Source::Hook));
        }
        Ok(())
    }
}
