//! The reducer's second stage: computes the tree, the statuses and the public agents from the input and the clock. It
//! runs only when a caller asks for a result and something has changed.
//!
//! `refresh` runs the steps in order. `placement` or `layout` builds the tree, `request_owners` assigns tokens,
//! `activity` finds signs of life, and `status` derives statuses with the help of `waits`. `launches` connects calls
//! with their children, `view` builds the public agents with `totals` and `turns` and has the lanes merged, and `files`
//! and `team_view` build the remaining lists. `wake` tells whether a session at rest is about to go on.
//!
//! A frontend asks for a result after every message, so a refresh must not visit every agent. Each step starts at the
//! nodes that have had events, and goes on to a relative only if something that the relative depends on has changed.
//! The first refresh runs the same steps, starting at every node.
//!
//! This stage writes `Node::derived` and the session's fields. It writes outside them in these cases only:
//!
//! - `layout` merges a placeholder into the real child, and clears `Node::sent` for an agent that leaves the tree.
//! - `request_owners` marks the requests in `Node::input` that another agent owns.
//! - `launches` stores the derived fields of a call on the call itself, so that calls need no second copy.
//! - `waits` stores on a request's block whether the request is pending.
//! - `view` moves a view that it replaces to `Node::sent`.
//! - Each step takes the marks of change that `input` has left for it.

mod activity;
mod child_sum;
mod files;
mod launches;
mod layout;
mod paths;
mod placement;
pub(super) mod refresh;
pub(super) mod request_owners;
pub(super) mod status;
pub(super) mod team_view;
mod totals;
mod turn_merge;
mod turns;
mod view;
mod waits;
mod wake;
mod worklist;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use self::activity::Activity;
use self::child_sum::ChildSum;
use self::files::FileList;
use self::launches::ChildFacts;
use self::totals::Totals;
use self::turns::TurnList;
use super::input::status_reports::ReportedStatus;
use super::merge::Shown;
use crate::event::ProcessInfo;
use crate::ids::ToolCallId;
use crate::model::{Agent, Status};
use crate::time::Timestamp;

/// The part of a node that is computed from the input of all nodes and from the clock.
#[derive(Debug)]
pub(super) struct Derived {
    /// `None` while the node is not in the tree.
    pub tree_position: Option<TreePosition>,
    pub children: Vec<usize>,
    /// The children that name each call as their launch, whether or not the call has arrived. They are in no order.
    pub launched: HashMap<ToolCallId, Vec<usize>>,
    /// The launches that can change without an event about them or their children. See `refresh_launch`.
    unsettled_launches: BTreeSet<usize>,
    /// What the node's launch has last taken from it. `None` if the launch must look at it again.
    seen_by_launch: Option<ChildFacts>,
    activity: Activity,
    child_activity: ChildSum<Activity>,
    child_totals: ChildSum<Totals>,
    pub state: EffectiveState,
    pub shown: Shown,
    pub files: FileList,
    pub turns: TurnList,
    /// The public agent without its blocks, files and turns. Those lists are long, and the view is rebuilt often.
    pub view: Option<Box<Agent>>,
}

impl Derived {
    pub fn new() -> Self {
        let state = EffectiveState { status: Status::Running, evidence: None, gone: false, process: None, cwd: None };
        Self {
            tree_position: None,
            children: Vec::new(),
            launched: HashMap::default(),
            unsettled_launches: BTreeSet::new(),
            seen_by_launch: None,
            activity: Activity::default(),
            child_activity: ChildSum::default(),
            child_totals: ChildSum::default(),
            state,
            shown: Shown::default(),
            files: FileList::default(),
            turns: TurnList::default(),
            view: None,
        }
    }

    pub fn launched_by(&self, call: &ToolCallId) -> &[usize] {
        self.launched.get(call).map_or(&[], Vec::as_slice)
    }

    /// The node's parent, and the node's index among that parent's children.
    fn parent_and_order(&self) -> Option<(usize, usize)> {
        let position = self.tree_position.as_ref()?;
        Some((position.parent?, position.order))
    }
}

/// A node's position in the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct TreePosition {
    pub parent: Option<usize>,
    /// The id of the call that launched the node.
    pub call_id: Option<ToolCallId>,
    /// The index of that call among the parent's calls, once the call has arrived.
    pub call: Option<usize>,
    /// Whether the node is under the root only because its real parent is not known yet.
    pub parent_unknown: bool,
    /// The node's index among its siblings.
    pub order: usize,
    pub depth: usize,
}

/// A node's status and inherited values, computed from its own events, the clock and its relatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct EffectiveState {
    pub status: Status,
    /// The reported status that `status` is based on, if any.
    pub evidence: Option<ReportedStatus>,
    /// Whether the agent's process has ended, or the agent has timed out and no process is known to be alive.
    pub gone: bool,
    pub process: Option<(ProcessInfo, Option<Timestamp>)>,
    pub cwd: Option<Arc<str>>,
}
