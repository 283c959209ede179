//! Stores the requests for permission and the questions that an agent has put to the user and that have no answer.
//!
//! `derive/waits.rs` decides which of them still make the agent wait.

use serde_json::Value;

use super::conversation::Conversation;
use super::ranked::EventOrigin;
use crate::ids::ToolCallId;
use crate::limits::MAX_OPEN_REQUESTS;
use crate::model::{Block, Body, Permission, Question};
use crate::time::Timestamp;

#[derive(Clone, Debug)]
pub(in crate::reducer) enum UserRequest {
    Permission(Box<Permission>),
    Question(Box<Question>),
}

/// A request whose answer has not been seen.
#[derive(Debug)]
pub(in crate::reducer) struct Wait {
    pub request: UserRequest,
    pub origin: EventOrigin,
    /// The index of the request among the agent's blocks. A request that has no id has no block.
    pub block: Option<u32>,
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct Waits {
    /// Oldest first.
    pub unanswered: Vec<Wait>,
    /// The origin of the latest request that has an id.
    pub last_with_id: Option<EventOrigin>,
    pub last_call_ended_at: Option<Timestamp>,
    /// Whether the agent has ever called a question tool. If not, its open calls need not be searched for one.
    pub has_question_calls: bool,
    /// The blocks of the latest requests that ended without an answer. The answer may still be seen afterwards.
    closed: Vec<u32>,
}

impl UserRequest {
    pub fn id(&self) -> &Value {
        match self {
            Self::Permission(permission) => &permission.request_id,
            Self::Question(question) => &question.request_id,
        }
    }

    pub fn call(&self) -> Option<&ToolCallId> {
        match self {
            Self::Permission(permission) => permission.tool_call_id.as_ref(),
            Self::Question(question) => question.tool_call_id.as_ref(),
        }
    }

    pub fn title(&self) -> Option<&str> {
        match self {
            Self::Permission(permission) => permission.title.as_deref(),
            Self::Question(question) => question.message.as_deref(),
        }
    }

    fn is_pending(&self) -> bool {
        match self {
            Self::Permission(permission) => permission.pending,
            Self::Question(question) => question.pending,
        }
    }

    /// Whether both describe one request. Without ids, only the title tells two requests apart.
    fn is_same(&self, other: &Self) -> bool {
        self.id() == other.id()
            && self.call() == other.call()
            && (!self.id().is_null() || self.title() == other.title())
    }

    fn into_body(self) -> Body {
        match self {
            Self::Permission(permission) => Body::Permission(permission),
            Self::Question(question) => Body::Question(question),
        }
    }

    fn of_body(body: &Body) -> Option<Self> {
        match body {
            Body::Permission(permission) => Some(Self::Permission(permission.clone())),
            Body::Question(question) => Some(Self::Question(question.clone())),
            _ => None,
        }
    }
}

impl Waits {
    pub fn absorb(&mut self, other: Self, first_block: u32) {
        let moved = |wait: Wait| Wait { block: wait.block.map(|index| first_block + index), ..wait };
        self.unanswered.extend(other.unanswered.into_iter().map(moved));
        self.last_with_id = self.last_with_id.max(other.last_with_id);
        self.last_call_ended_at = self.last_call_ended_at.max(other.last_call_ended_at);
        self.has_question_calls |= other.has_question_calls;
    }
}

impl Conversation {
    /// Adds a request, or records its answer.
    ///
    /// Each connection numbers its requests from the start. So a pending request that has the id of an answered one is
    /// a new request, and gets a block of its own.
    pub fn apply_request(&mut self, request: UserRequest, origin: EventOrigin) {
        let known = self.waits.unanswered.iter().position(|wait| wait.request.is_same(&request));
        let known = known.map(|position| self.waits.unanswered.remove(position));
        let mut block = known.as_ref().and_then(|wait| wait.block);
        if block.is_none() && !request.is_pending() {
            let is_same = |index: &u32| {
                UserRequest::of_body(&self.blocks[*index].block.body).is_some_and(|closed| closed.is_same(&request))
            };
            block = self.waits.closed.iter().copied().rfind(is_same);
        }
        if let Some(index) = block {
            self.blocks.edit(index).body = request.clone().into_body();
        } else if !request.id().is_null() {
            let new = Block::new(request.clone().into_body(), origin.at);
            block = Some(self.lanes[origin.lane()].add_block(&mut self.blocks, new));
            self.waits.last_with_id = Some(origin);
        }
        let wait = Wait { origin: known.map_or(origin, |wait| wait.origin), request, block };
        if !wait.request.is_pending() {
            if let Some(call) = wait.request.call().and_then(|id| self.find(id))
                && matches!(wait.request, UserRequest::Question(_))
            {
                self.calls[call].is_answered = true;
            }
            return self.close_wait(wait);
        }
        if self.waits.unanswered.len() >= MAX_OPEN_REQUESTS {
            let oldest = self.waits.unanswered.remove(0);
            self.close_wait(oldest);
        }
        self.waits.unanswered.push(wait);
    }

    /// Ends the requests of a lane whose turn has ended.
    pub fn close_waits(&mut self, lane: usize) {
        if self.waits.unanswered.is_empty() {
            return;
        }
        let (ended, others) =
            std::mem::take(&mut self.waits.unanswered).into_iter().partition(|wait| wait.origin.lane() == lane);
        self.waits.unanswered = others;
        for wait in ended {
            self.close_wait(wait);
        }
    }

    fn close_wait(&mut self, wait: Wait) {
        /// An answer that follows the end of its turn follows it closely.
        const MAX_CLOSED: usize = 64;
        let Some(index) = wait.block else { return };
        self.set_pending(index, false);
        if self.waits.closed.len() == MAX_CLOSED {
            self.waits.closed.remove(0);
        }
        self.waits.closed.push(index);
    }

    /// Sets whether the block of a request shows it as pending.
    pub fn set_pending(&mut self, index: u32, pending: bool) {
        match &mut self.blocks.edit(index).body {
            Body::Permission(permission) => permission.pending = pending,
            Body::Question(question) => question.pending = pending,
            _ => {}
        }
    }
}
