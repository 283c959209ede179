//! `Launches`: connects the `task` calls of one root session and its descendants with the children that they made.
//!
//! A child names only its parent. The call names the child, in `metadata.sessionId`, but only once the child exists. A
//! reader may see either first, so the link is emitted when it has both.

use std::collections::{BTreeSet, HashMap, HashSet};

use offshoot_sdk::event::{Link, Rank, ToolUpdate};
use offshoot_sdk::{Event, EventKind, Source, Status, Timestamp, ToolCallId, ToolStatus};

use super::records::Times;
use super::storage::SessionRow;
use super::tools::Call;
use crate::harness::Output;
use crate::harness::kit::{EventContext, tagged};

/// A parent's session id, and the description of a task.
type Task = (String, String);

#[derive(Default)]
pub(super) struct Launches {
    children: HashMap<String, Child>,
    /// The parent and the call that first named each child.
    calls: HashMap<String, (String, ToolCallId)>,
    /// The sessions that have launched a child, and so may continue one.
    parents: HashSet<String>,
    /// The children that no call has named, by the time at which they were made.
    unnamed: HashMap<Task, BTreeSet<(Option<Timestamp>, String)>>,
    /// The calls that failed and name no child.
    failed: Vec<FailedCall>,
}

struct Child {
    task: Task,
    created: Option<Timestamp>,
    source: Source,
}

struct FailedCall {
    task: Task,
    call: ToolCallId,
    started: Option<Timestamp>,
    ended: Option<Timestamp>,
}

/// Splits a child's title, `Find the bug (@explore subagent)`, into its description and its type.
pub(super) fn split_child_title(title: &str) -> (&str, Option<&str>) {
    let parts = title.strip_suffix(" subagent)").and_then(|title| title.rsplit_once(" (@"));
    parts.map_or((title, None), |(description, agent_type)| (description, Some(agent_type)))
}

impl Launches {
    /// Adds a child to the tree. It can be opened from now on.
    pub fn on_child(&mut self, row: &SessionRow, source: Source, out: &mut Output<'_>) {
        let parent = row.parent.clone().unwrap_or_default();
        let description = split_child_title(row.title.as_deref().unwrap_or_default()).0.to_owned();
        let event = |kind: EventKind| Event::new(&*row.id, kind).source(source).at(row.created);
        out.emit(event(Link::new(&*parent).into()).rank(Rank::Weak));
        out.emit(event(EventKind::Ready));
        let task = (parent, description);
        self.unnamed.entry(task.clone()).or_default().insert((row.created, row.id.clone()));
        self.children.insert(row.id.clone(), Child { task, created: row.created, source });
        self.link(&row.id, out);
    }

    /// Emits a child's link if both sides are known. A call may name another session's child, and then it is none.
    fn link(&mut self, id: &str, out: &mut Output<'_>) {
        let Some((child, (parent, call))) = self.children.get(id).zip(self.calls.get(id)) else { return };
        if child.task.0 == *parent {
            self.unnamed.get_mut(&child.task).map(|unnamed| unnamed.remove(&(child.created, id.to_owned())));
            out.emit(Event::new(id, Link::new(&**parent).call(call.clone())).source(child.source).at(child.created));
        }
    }

    /// Adds what a `task` call says about its child to the updates for the call and for its result.
    ///
    /// A call with the `task_id` of an existing child only gives that child another turn, and is no launch. The input
    /// of a pending call is still empty. So it counts as a launch only if its agent has no child that it could continue.
    pub fn on_task(
        &mut self,
        call: &Call<'_>,
        parent: &str,
        context: &EventContext,
        (update, result): (ToolUpdate, ToolUpdate),
        out: &mut Output<'_>,
    ) -> (ToolUpdate, ToolUpdate) {
        let child = call.metadata.session_id.filled();
        let continued = call.arguments.task_id.filled().or_else(|| call.arguments.session_id.filled());
        let is_follow_up = continued.is_some() && (child.is_none() || child == continued);
        if is_follow_up || (call.status == ToolStatus::Pending && self.parents.contains(parent)) {
            return (update, result);
        }
        let is_background = call.metadata.background.bool() == Some(true);
        let launch = call.input.launch().background(is_background);
        let outcome = match call.status {
            ToolStatus::Completed if !is_background => Some(Status::Completed),
            ToolStatus::Failed => Some(Status::Failed),
            ToolStatus::Cancelled => Some(Status::Cancelled),
            _ => None,
        };
        if let Some(child) = child {
            self.parents.insert(parent.to_owned());
            if !self.calls.contains_key(&*child) {
                self.calls.insert(child.to_string(), (parent.to_owned(), call.id.clone()));
                self.link(&child, out);
            }
            if context.source == Source::Stream {
                describe_unseen_child(&child, call, context, outcome, out);
            }
        } else if outcome.is_some() {
            let times: Times<'_> = call.state.time.object();
            let task = (parent.to_owned(), launch.description.clone().unwrap_or_default());
            self.failed.push(FailedCall { task, call: call.id.clone(), started: context.at, ended: times.end.time() });
        }
        (update.launch(launch).ready(false), result.outcome(outcome))
    }

    /// Gives each failed call the first child with its description that was made while it ran and that no call names.
    /// Older releases drop a call's metadata when it fails, although its child ran.
    pub fn match_lost_links(&mut self, out: &mut Output<'_>) {
        for FailedCall { task, call, started, ended } in std::mem::take(&mut self.failed) {
            let next = self.unnamed.get(&task).and_then(|unnamed| unnamed.range((started, String::new())..).next());
            let Some((_, child)) = next.filter(|(created, _)| ended.is_none() || *created <= ended) else {
                continue;
            };
            let child = child.clone();
            self.calls.insert(child.clone(), (task.0, call));
            self.link(&child, out);
        }
    }
}

/// Headless output has nothing of a child but its launch's result.
fn describe_unseen_child(
    child: &str,
    call: &Call<'_>,
    context: &EventContext,
    outcome: Option<Status>,
    out: &mut Output<'_>,
) {
    out.emit(context.event_about(child, Link::new(&context.agent).call(call.id.clone())));
    let output = call.state.output.str().filter(|_| outcome == Some(Status::Completed)).unwrap_or_default();
    if let Some(report) = tagged(&output, "task_result") {
        out.emit(context.event_about(child, EventKind::Report { text: report.to_owned() }));
    }
}
