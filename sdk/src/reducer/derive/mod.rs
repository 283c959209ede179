//! The reducer's second stage: computes the tree, the statuses and the public agents from the input and the clock. It
//! runs only when a caller asks for a result and something has changed.
//!
//! `refresh` runs the steps in order: `layout` builds the tree, `request_owners` assigns tokens, `status` derives
//! statuses with the help of `waits`, `view` builds the public agents with `launches` and `turns` and has the lanes
//! merged, and `files` and `team_view` build the remaining lists. After events that concern only their own agent, such
//! as streamed text, `local` runs instead.
//!
//! This stage writes `Node::derived` and the session's fields. It writes outside them in these cases only:
//!
//! - `layout` merges a placeholder into the real child, and clears `Node::sent` for an agent that leaves the tree.
//! - `request_owners` marks the requests in `Node::input` that another agent owns.
//! - `launches` stores the derived fields of a call on the call itself, so that calls need no second copy. `view`
//!   clears the call's flag of change.
//! - `waits` stores on a request's block whether the request is pending.
//! - `view` moves a view that it replaces to `Node::sent`.
//! - Each step takes the marks of change that `input` has left for it.

mod files;
mod launches;
mod layout;
pub(super) mod local;
mod paths;
pub(super) mod refresh;
pub(super) mod request_owners;
pub(super) mod status;
pub(super) mod team_view;
mod turn_merge;
mod turns;
mod view;
mod waits;

use std::sync::Arc;

use self::files::FileList;
use self::turns::TurnList;
use super::input::status_reports::ReportedStatus;
use super::merge::Shown;
use crate::event::ProcessInfo;
use crate::ids::ToolCallId;
use crate::model::{Agent, Status, Subtree};
use crate::time::Timestamp;

/// The part of a node that is computed from the input of all nodes and from the clock.
#[derive(Debug)]
pub(super) struct Derived {
    /// `None` while the node is not in the tree.
    pub tree_position: Option<TreePosition>,
    pub children: Vec<usize>,
    /// The latest activity of the agent or any of its descendants.
    pub alive_at: Option<Timestamp>,
    /// Whether the agent or any of its descendants has an open request on a connection.
    pub awaits_answer: bool,
    pub state: EffectiveState,
    pub subtree: Subtree,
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
            alive_at: None,
            awaits_answer: false,
            state,
            subtree: Subtree::default(),
            shown: Shown::default(),
            files: FileList::default(),
            turns: TurnList::default(),
            view: None,
        }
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
