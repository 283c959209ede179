//! `Launches`: connects the `task` calls of one root session and its descendants with the children that they made.
//!
//! A child names only its parent. The call names the child, in `metadata.sessionId`, but only once the child exists. A
//! reader may see either first, so the link is emitted when it has both.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use offshoot_sdk::event::{Link, Rank, ToolUpdate};
use offshoot_sdk::{Event, EventKind, Source, Status, Timestamp, ToolCallId, ToolStatus};

use super::agent::AgentDecoder;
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
    /// The parent and the call that first named each child. The rank is lower if the call was only matched to it.
    calls: HashMap<String, (String, ToolCallId, Rank)>,
    /// The sessions that have launched a child, and so may continue one.
    parents: HashSet<String>,
    /// The children that no call has named, by the time at which they were made.
    unnamed: HashMap<Task, BTreeSet<(Option<Timestamp>, String)>>,
    /// The calls that name no child but may have made one, by their time, their parent and their id.
    unlinked: BTreeMap<(Option<Timestamp>, String, ToolCallId), UnlinkedCall>,
    /// The parents and calls that have been matched to a child.
    matched: HashSet<(String, ToolCallId)>,
}

struct Child {
    task: Task,
    created: Option<Timestamp>,
    source: Source,
}

struct UnlinkedCall {
    task: Task,
    /// When the call's reply began. A child can be made before its call is stored.
    earliest: Option<Timestamp>,
    /// `None` while the call runs.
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
        let Some((child, (parent, call, rank))) = self.children.get(id).zip(self.calls.get(id)) else { return };
        if child.task.0 == *parent {
            self.unnamed.get_mut(&child.task).map(|unnamed| unnamed.remove(&(child.created, id.to_owned())));
            let link = Event::new(id, Link::new(&**parent).call(call.clone())).rank(*rank);
            out.emit(link.source(child.source).at(child.created));
        }
    }

    /// Adds what a `task` call says about its child to the updates for the call and for its result.
    ///
    /// A call with the `task_id` of an existing child is no launch: it gives that child another turn. A pending call has
    /// no input yet, so it could be either. It counts as a launch only if its agent has no earlier child.
    pub fn on_task(
        &mut self,
        call: &Call<'_>,
        agent: &AgentDecoder,
        (update, result): (ToolUpdate, ToolUpdate),
        out: &mut Output<'_>,
    ) -> (ToolUpdate, ToolUpdate) {
        let (parent, context) = (&*agent.session_id, &agent.context);
        self.unlinked.remove(&(context.at, parent.to_owned(), call.id.clone()));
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
            if self.calls.get(&*child).is_none_or(|(_, _, rank)| *rank != Rank::Strong) {
                self.calls.insert(child.to_string(), (parent.to_owned(), call.id.clone(), Rank::Strong));
                self.link(&child, out);
            }
            if context.source == Source::Stream {
                describe_unseen_child(&child, call, context, outcome, out);
            }
        } else if context.source == Source::Transcript && (outcome.is_some() || agent.session.stated_tokens.is_none()) {
            // A release whose rows have sums of tokens names the child at once, so a running call needs no guess.
            let ended = call.state.time.object::<Times<'_>>().end.time().or(outcome.and(context.at));
            let task = (parent.to_owned(), launch.description.clone().unwrap_or_default());
            let key = (context.at, parent.to_owned(), call.id.clone());
            self.unlinked.insert(key, UnlinkedCall { task, earliest: agent.message.created, ended });
        }
        (update.launch(launch).ready(false), result.outcome(outcome))
    }

    /// Gives each call that names no child the first unnamed child that has its description and was made while it ran.
    /// Older releases drop a call's metadata when it fails, and do not store it if the child was made first.
    pub fn match_lost_links(&mut self, out: &mut Output<'_>) {
        for (key, unlinked) in std::mem::take(&mut self.unlinked) {
            let (UnlinkedCall { task, earliest, ended }, (_, _, call)) = (&unlinked, &key);
            let next = self.unnamed.get(task).and_then(|unnamed| unnamed.range((*earliest, String::new())..).next());
            match next.filter(|(created, _)| ended.is_none() || created <= ended).cloned() {
                Some((_, child)) if self.matched.insert((task.0.clone(), call.clone())) => {
                    self.calls.insert(child.clone(), (task.0.clone(), call.clone(), Rank::Normal));
                    self.link(&child, out);
                }
                None if ended.is_none() => _ = self.unlinked.insert(key, unlinked),
                _ => {}
            }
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
