//! Reads the client's prompts and their responses, and recognizes the agent's echo of a prompt.

use super::Normalizer;
use super::content::Content;
use super::rpc::{Response, id_key};
use crate::decode::Lazy;
use crate::event::{EventKind, TextUpdate};
use crate::ids::AgentId;
use crate::model::Status;

/// The JSON-RPC error code for an unknown method.
const METHOD_NOT_FOUND: &str = "-32601";
/// The JSON-RPC error code for a request that its sender cancelled.
const REQUEST_CANCELLED: &str = "-32800";

/// The most prompts of one agent that are remembered. A user queues only a few while the agent works.
const MAX_PROMPTS: usize = 64;

/// The latest prompts that the client sent to one agent, oldest first.
#[derive(Debug, Default)]
pub(super) struct Prompts {
    sent: Vec<SentPrompt>,
    /// The prompts that were sent during a replay, with their ids. They belong after the history.
    deferred: Vec<(String, Content)>,
    /// The task with which a child was announced. The child's session may repeat it, also in a replay.
    task: Option<SentPrompt>,
}

#[derive(Debug, Default)]
struct SentPrompt {
    request: String,
    text: String,
    /// How many bytes of `text` the agent has echoed.
    echoed: usize,
    /// The id that the agent gave to the message, in its response or in its echo.
    message_id: Option<String>,
    /// Whether the prompt has no response yet, and its turn is the current one.
    is_unanswered: bool,
}

impl Prompts {
    pub fn has_unanswered(&self) -> bool {
        self.sent.iter().any(|prompt| prompt.is_unanswered)
    }

    pub fn set_task(&mut self, text: &str) {
        self.task = Some(SentPrompt { text: text.to_owned(), ..SentPrompt::default() });
    }

    /// Whether a user message of a child, or a chunk of one, only repeats the child's task.
    pub fn take_task_echo(&mut self, text: &str, is_chunk: bool) -> bool {
        let is_echo = !text.is_empty() && self.task.as_mut().is_some_and(|task| task.take_echo(text, None, is_chunk));
        if !is_echo {
            self.task = None;
        }
        is_echo
    }

    /// Whether a user message of the agent, or a chunk of one, only repeats a prompt of the client.
    ///
    /// The echo can come whole, block by block, or in smaller chunks. For example, the blocks "Look at" and "a.rs" have
    /// the text "Look at\na.rs", and the chunks "Look", " at" and "a.rs" echo it.
    pub fn take_echo(&mut self, text: &str, message_id: Option<&str>, is_chunk: bool) -> bool {
        if message_id.is_some() && self.sent.iter().any(|prompt| prompt.message_id.as_deref() == message_id) {
            return true;
        }
        !text.is_empty() && self.sent.iter_mut().any(|prompt| prompt.take_echo(text, message_id, is_chunk))
    }
}

impl SentPrompt {
    fn take_echo(&mut self, text: &str, message_id: Option<&str>, is_chunk: bool) -> bool {
        if self.message_id.is_some() && message_id.is_some() {
            return false;
        }
        let rest = &self.text[self.echoed..];
        let after = if is_chunk {
            rest.strip_prefix(text).or_else(|| rest.strip_prefix('\n')?.strip_prefix(text))
        } else {
            (rest == text).then_some("")
        };
        let Some(after) = after else { return false };
        self.echoed = self.text.len() - after.len();
        self.message_id = self.message_id.take().or(message_id.map(Into::into));
        true
    }
}

impl Normalizer {
    pub(super) fn on_prompt(&mut self, agent: &AgentId, id: Lazy<'_>, prompt: Lazy<'_>) {
        let content = Content::read(prompt);
        if self.replay.awaits_known_response() && self.turn(agent).prompts.deferred.len() < MAX_PROMPTS {
            return self.turn(agent).prompts.deferred.push((id_key(id), content));
        }
        self.end_replay(false);
        self.start_prompt(agent, id_key(id), content);
    }

    pub(super) fn start_deferred_prompts(&mut self) {
        let waiting = self.turns.iter_mut().filter(|(_, turn)| !turn.prompts.deferred.is_empty());
        let mut waiting: Vec<_> =
            waiting.map(|(agent, turn)| (agent.clone(), std::mem::take(&mut turn.prompts.deferred))).collect();
        waiting.sort_by(|(a, _), (b, _)| a.cmp(b));
        for (agent, prompts) in waiting {
            for (request, content) in prompts {
                self.start_prompt(&agent, request, content);
            }
        }
    }

    /// Emits a prompt. It starts a turn, unless one is running: the agent then queues it or adds it to that turn.
    ///
    /// A turn that began without a prompt gets no response. If its last activity was a reply, it counts as ended.
    fn start_prompt(&mut self, agent: &AgentId, request: String, content: Content) {
        let turn = self.turn(agent);
        turn.cancelling = false;
        turn.is_new_session = false;
        let was_idle = std::mem::take(&mut turn.is_unprompted) && turn.ended_with_reply && !turn.has_explicit_state;
        turn.ended_with_reply = false;
        turn.trailing_failures.clear();
        let starts_turn = was_idle || !turn.status.is_some_and(Status::is_active);
        if starts_turn {
            turn.status = Some(Status::Running);
            turn.has_turn_usage = false;
            // The response to a cancelled prompt can still come, and must not end the new turn.
            turn.prompts.sent.iter_mut().for_each(|prompt| prompt.is_unanswered = false);
        }
        let sent = &mut turn.prompts.sent;
        if sent.len() == MAX_PROMPTS {
            sent.remove(0);
        }
        sent.retain(|prompt| prompt.request != request);
        sent.push(SentPrompt { request, text: content.text.clone(), echoed: 0, message_id: None, is_unanswered: true });
        if starts_turn {
            self.copilot.start_turn();
            self.emit(agent, EventKind::TurnStarted);
        }
        self.emit(agent, TextUpdate::user(content.text).attachments(content.attachments));
    }

    /// Handles the response to a prompt. In protocol version 1 it ends the turn. In version 2 it only gives the id of
    /// the user's message.
    pub(super) fn on_prompt_response(&mut self, agent: &AgentId, request: &str, response: &Response<'_>) {
        if !self.turn(agent).prompts.deferred.is_empty() {
            self.end_replay(false);
        }
        let sent = &mut self.turn(agent).prompts.sent;
        let Some(index) = sent.iter().position(|prompt| prompt.request == request) else {
            return self.read_turn_usage(agent, response.result.usage, response.result.meta);
        };
        let is_current = std::mem::take(&mut sent[index].is_unanswered);
        if response.error.is_none() && !response.result.stop_reason.is_some() {
            sent[index].message_id = response.result.message_id.filled().map(Into::into);
            return;
        }
        sent.remove(index);
        if is_current {
            self.end_turn_with(agent, response);
        } else {
            self.read_turn_usage(agent, response.result.usage, response.result.meta);
        }
    }

    /// Ends an agent's turn as the response to its prompt says. The error "method not found" does not end it.
    pub(super) fn end_turn_with(&mut self, agent: &AgentId, response: &Response<'_>) {
        match (&response.error, response.result.stop_reason.str()) {
            (Some(error), _) if error.code.json() == METHOD_NOT_FOUND => {}
            (Some(error), _) if error.code.json() == REQUEST_CANCELLED => {
                self.on_stop_reason(agent, Some("cancelled"), None);
            }
            (Some(error), _) => self.on_stop_reason(agent, Some("error"), error.message.str()),
            (None, Some(reason)) => {
                self.read_turn_usage(agent, response.result.usage, response.result.meta);
                self.on_stop_reason(agent, Some(&reason), None);
            }
            (None, None) => {}
        }
    }
}
