//! Decides which requests for permission and questions still make an agent wait.
//!
//! A wait ends when it is answered or withdrawn, or when its call, its turn or its process ends. Other activity and
//! silence do not end it. A connection reports the answer. Hooks and files do not, so the other ends matter for them.

use std::time::Duration;

use serde_json::Value;

use crate::event::Rank;
use crate::model::{Permission, Question, Source, Status};
use crate::reducer::input::call::Call;
use crate::reducer::input::ranked::EventOrigin;
use crate::reducer::input::status_reports::{MAX_WRITE_DELAY, ReportedStatus};
use crate::reducer::input::waits::{UserRequest, Wait};
use crate::reducer::node::Node;

/// A hook can be delivered this much later than the start of the dialog that it announces.
const HOOK_DELAY: Duration = Duration::from_millis(500);

impl Node {
    /// The status of an agent that waits, or `None` if it does not. `reported` is the status that its sources report.
    pub(super) fn waiting_status(&self, reported: Option<&ReportedStatus>) -> Option<ReportedStatus> {
        let waiting = |origin, message: Option<&str>| ReportedStatus {
            message: message.map(Into::into),
            ..ReportedStatus::new(Status::Waiting, origin)
        };
        if let Some(wait) = self.input.conversation.waits.unanswered.iter().find(|wait| self.is_open(wait, reported)) {
            return Some(waiting(wait.origin, wait.request.title()));
        }
        let call = self.question_calls().next()?;
        if reported.is_some_and(|reported| !reported.status.is_active()) {
            return None;
        }
        let source = [Source::Hook, Source::Acp, Source::Transcript][call.lane];
        let first = &call.tool().questions[0];
        Some(waiting(
            EventOrigin { rank: Rank::Normal, source, at: call.at },
            first.text.as_deref().or(first.title.as_deref()),
        ))
    }

    /// Whether a connection has a request of this agent that it has not seen answered. Such an agent is alive, however
    /// long the user is away.
    pub(super) fn awaits_answer(&self) -> bool {
        self.input.conversation.waits.unanswered.iter().any(|wait| wait.block.is_some())
    }

    /// Makes the blocks of the unanswered requests agree with the agent's status.
    pub(super) fn refresh_request_blocks(&mut self) {
        for position in 0..self.input.conversation.waits.unanswered.len() {
            let wait = &self.input.conversation.waits.unanswered[position];
            if let Some(index) = wait.block {
                let is_pending = self.is_pending(wait);
                self.input.conversation.set_pending(index, is_pending);
            }
        }
    }

    /// The requests to show in the tree. A call of a question tool is listed unless a request is about that call.
    pub(super) fn pending_requests(&self) -> (Vec<Permission>, Vec<Question>) {
        let mut permissions = Vec::new();
        let mut questions = Vec::new();
        if self.derived.state.status != Status::Waiting {
            return (permissions, questions);
        }
        for wait in self.input.conversation.waits.unanswered.iter().filter(|wait| self.is_pending(wait)) {
            match wait.request.clone() {
                UserRequest::Permission(request) => {
                    permissions.push(Permission { agent_id: self.id.clone(), ..*request })
                }
                UserRequest::Question(request) => questions.push(Question { agent_id: self.id.clone(), ..*request }),
            }
        }
        for call in self.question_calls() {
            if !questions.iter().any(|question| question.tool_call_id.as_ref() == Some(&call.id)) {
                let question = Question::new(Value::Null, &self.id, call.tool().questions.clone());
                questions.push(question.tool_call_id(call.id.clone()));
            }
        }
        (permissions, questions)
    }

    fn is_pending(&self, wait: &Wait) -> bool {
        self.derived.state.status == Status::Waiting && self.is_open(wait, None)
    }

    /// The open calls of question tools that have no answer yet.
    fn question_calls(&self) -> impl Iterator<Item = &Call> {
        let conversation = &self.input.conversation;
        let open = conversation.waits.has_question_calls.then_some(&conversation.open);
        open.into_iter().flatten().map(|&index| &conversation.calls[index]).filter(|call| {
            let questions = &call.tool().questions;
            !questions.is_empty() && questions.iter().all(|question| question.answer.is_none()) && !call.is_answered
        })
    }

    fn is_open(&self, wait: &Wait, reported: Option<&ReportedStatus>) -> bool {
        let asked_at = wait.origin.at;
        let is_later = |at| asked_at.is_some() && at >= asked_at;
        let turn_has_ended = reported.is_some_and(|reported| {
            // A hook's time is the time of its delivery. A late hook about the previous turn must not end this request.
            let may_be_late = reported.origin.source == Source::Hook && wait.block.is_some();
            let is_certain = reported.origin.rank > Rank::Weak && !may_be_late;
            reported.status.is_outcome() && is_certain && is_later(reported.origin.at)
        });
        let conversation = &self.input.conversation;
        let call = wait.request.call().and_then(|id| conversation.find(id)).map(|index| &conversation.calls[index]);
        if turn_has_ended {
            false
        } else if wait.block.is_some() {
            !call.is_some_and(|call| is_later(call.ended_at))
        } else {
            self.is_open_without_id(wait, call)
        }
    }

    /// Whether a request that only a hook has announced is still open.
    fn is_open_without_id(&self, wait: &Wait, call: Option<&Call>) -> bool {
        let conversation = &self.input.conversation;
        let reports = &self.input.status_reports;
        let asked_at = wait.origin.at;
        let is_about_then = |origin: EventOrigin, delay| origin.at.map(|at| at.plus(delay)) >= asked_at;
        // A connection has the same request with its id and its answer.
        let is_duplicate = conversation.waits.last_with_id.is_some_and(|origin| is_about_then(origin, MAX_WRITE_DELAY));
        let dialog_has_closed = reports
            .of_source(Source::Process)
            .is_some_and(|report| report.status == Status::Running && is_about_then(report.origin, HOOK_DELAY));
        if is_duplicate || dialog_has_closed || reports.turn_start() > reports.timeline().moment(asked_at) {
            return false;
        }
        let is_asking = |call: &Call| !call.tool().status.is_terminal() && call.tool().questions.is_empty();
        if let Some(call) = call {
            return is_asking(call);
        }
        // Without the call's id, the request is about an open call with its title, or about a call that is not known
        // yet.
        let has_title = |call: &&Call| {
            [&call.tool().title, &call.tool().name].iter().any(|text| text.as_deref() == wait.request.title())
        };
        match conversation.open.iter().map(|&index| &conversation.calls[index]).find(has_title) {
            Some(call) => is_asking(call),
            None => conversation.waits.last_call_ended_at <= asked_at,
        }
    }
}
