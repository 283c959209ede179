//! Decodes the `stream_event` lines that `--include-partial-messages` adds to headless output. They carry a reply while
//! the model writes it. Each block then comes again in an `assistant` line, which replaces what was streamed.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Role, TextUpdate, ToolUpdate};
use offshoot_sdk::{EventKind, ToolCallId, ToolStatus};

use crate::harness::Output;
use crate::harness::claude::agent_decoder::tool_kind;
use crate::harness::kit::EventContext;

/// How many streamed texts, and how many calls, can wait for their `assistant` line. Usually one does.
const MAX_UNCONFIRMED: usize = 64;
/// This many characters from the start of a streamed text are kept, to recognize the whole text.
const START_CHARS: usize = 64;

records! {
    "snake_case";
    ApiEvent { r#type, index, message, content_block, delta }
    /// An event's `message`, `content_block` or `delta`.
    EventPart { r#type, id, name, text, thinking }
}

/// What has been streamed of one agent's reply, and has had no `assistant` line yet.
#[derive(Default)]
pub(super) struct PartialReply {
    message_id: String,
    /// Whether the message has started and has not stopped.
    is_open: bool,
    texts: Vec<PartialText>,
    calls: Vec<ToolCallId>,
}

struct PartialText {
    role: Role,
    key: String,
    /// The block's index in the current message. `None` if its request broke off.
    index: Option<u64>,
    start: String,
}

impl PartialReply {
    pub fn on_event(&mut self, event: Lazy<'_>, context: &EventContext, out: &mut Output<'_>) {
        let event: ApiEvent<'_> = event.object();
        let index = event.index.u64().unwrap_or(0);
        out.emit(context.event(EventKind::Activity));
        match &*event.r#type.str().unwrap_or_default() {
            _ if !out.scope().wants_tree() => {}
            "message_start" => self.start_message(event.message.object(), context, out),
            "message_stop" => self.is_open = false,
            "content_block_start" => self.on_part(index, event.content_block.object(), context, out),
            "content_block_delta" => self.on_part(index, event.delta.object(), context, out),
            _ => {}
        }
    }

    /// If the previous message never stopped, its request broke off and is being repeated. The new message's texts then
    /// take the place of its texts.
    fn start_message(&mut self, message: EventPart<'_>, context: &EventContext, out: &mut Output<'_>) {
        if !self.is_open {
            self.texts.clear();
        }
        for text in &mut self.texts {
            text.index = None;
        }
        self.cancel_calls(context, out);
        self.message_id = message.id.filled().map_or_else(|| format!("{:?}", out.line()), String::from);
        self.is_open = true;
    }

    fn on_part(&mut self, index: u64, part: EventPart<'_>, context: &EventContext, out: &mut Output<'_>) {
        if let Some(text) = part.text.filled() {
            out.emit(context.event(self.text_update(index, Role::Assistant, &text)));
        } else if let Some(thinking) = part.thinking.filled()
            && out.scope().wants_blocks(&context.agent)
        {
            out.emit(context.event(self.text_update(index, Role::Thought, &thinking)));
        } else if part.r#type.is("tool_use")
            && let Some((id, name)) = part.id.filled().zip(part.name.filled())
            && self.calls.len() < MAX_UNCONFIRMED
        {
            let id = ToolCallId::from(id);
            out.emit(context.event(ToolUpdate::new(&id).name(&*name).title(&*name).tool_kind(tool_kind(&name))));
            self.calls.push(id);
        }
    }

    fn text_update(&mut self, index: u64, role: Role, chunk: &str) -> TextUpdate {
        let update = TextUpdate::new(role, chunk);
        if let Some(text) = self.texts.iter().find(|text| text.role == role && text.index == Some(index)) {
            return update.key(&*text.key).chunk(true);
        }
        let start = chunk.chars().take(START_CHARS).collect();
        if let Some(broken) = self.texts.iter_mut().find(|text| text.role == role && text.index.is_none()) {
            broken.index = Some(index);
            broken.start = start;
            return update.key(&*broken.key);
        }
        if self.texts.len() == MAX_UNCONFIRMED {
            self.texts.remove(0);
        }
        let key = format!("{}:{index}", self.message_id);
        self.texts.push(PartialText { role, key: key.clone(), index: Some(index), start });
        update.key(key).chunk(true)
    }

    /// Returns the key under which this whole text was streamed, if it was. That is the first streamed text with the
    /// same start, or else the last one, because Claude Code may have trimmed the text or repeated its request.
    pub fn confirm_text(&mut self, role: Role, whole: &str) -> Option<String> {
        if whole.is_empty() {
            return None;
        }
        let same_start = self.texts.iter().position(|text| text.role == role && whole.starts_with(&text.start));
        let position = same_start.or_else(|| self.texts.iter().rposition(|text| text.role == role))?;
        Some(self.texts.remove(position).key)
    }

    pub fn confirm_call(&mut self, id: &ToolCallId) {
        self.calls.retain(|call| call != id);
    }

    /// Cancels the calls that the model began to write and never finished.
    pub fn cancel_calls(&mut self, context: &EventContext, out: &mut Output<'_>) {
        for call in self.calls.drain(..) {
            out.emit(context.event(ToolUpdate::new(call).status(ToolStatus::Cancelled)));
        }
    }
}
