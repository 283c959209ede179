//! The dialect of Codex's ACP adapter. Codex calls an agent a *thread*.
//!
//! Nothing in `_meta` marks a child. The tools that start, contact and close children list the threads and their
//! states in `rawInput`. A launch completes as soon as its child has started, so every child runs in the background.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::facts::{ChildState, LaunchFacts, ListedChildren};
use super::{CallView, Dialect, UpdateReader, is_launch_tool};
use crate::acp::forms::Entries;
use crate::acp::wire::wire;
use crate::decode::Lazy;
use crate::ids::AgentId;
use crate::model::{DiffOperation, ToolStatus};

pub(super) const DIALECT: Dialect = Dialect {
    harness: Some(("codex", &["codex"])),
    launch_tools: &["spawnAgent", "spawn_agent"],
    question_tools: &["request_user_input"],
    // A diff of protocol version 1 cannot say that a file was deleted.
    diff_operation: |meta| match &*meta.object::<DiffMeta<'_>>().kind.str()? {
        "add" => Some(DiffOperation::Add),
        "update" => Some(DiffOperation::Modify),
        "delete" => Some(DiffOperation::Delete),
        _ => None,
    },
    // A child's session is `<root id>:subagent:<thread id>`. Codex's files use the thread id alone.
    child_of_session: |session| Some(session.rsplit_once(":subagent:")?.1),
    // The first message to a child is `<id of the launching call>:to:<thread id>`.
    launch_of_message: |message| Some(message.split_once(":to:")?.0),
    ..Dialect::EMPTY
};

wire! {
    /// The `rawInput` of a tool that starts, contacts or closes other agents.
    AgentToolInput { receiver_thread_ids, agents_states, agent_thread_id, agent_path, activity_kind }
    /// A value of `rawInput.agentsStates`.
    ThreadState { status, message }
    /// The `_meta` of a diff.
    DiffMeta { kind }
}

/// Codex has no keys of its own in an update's `_meta`.
#[derive(Default)]
pub(super) struct Reader<'a>(PhantomData<Lazy<'a>>);

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn launch_facts(&self, call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        // A search is faster than parsing the input of every call.
        if !call.update.raw_input.json().contains("ThreadId") {
            return None;
        }
        let input: AgentToolInput<'a> = call.update.raw_input.object();
        let has_receivers = input.receiver_thread_ids.is_some();
        let spawns = input.activity_kind.is("started") || (has_receivers && call.title.is_some_and(is_launch_tool));
        let closes = call.title == Some("closeAgent") && call.status == Some(&ToolStatus::Completed);
        let listed = (has_receivers || input.agent_thread_id.is_some()).then(|| ListedChildren {
            started: if spawns { threads(&input) } else { Vec::new() },
            states: states(&input, closes),
        });
        Some(LaunchFacts {
            is_launch: spawns,
            background: spawns,
            description: task_name(&input),
            listed,
            ..LaunchFacts::default()
        })
    }
}

/// Returns the threads that a call is addressed to.
fn threads(input: &AgentToolInput<'_>) -> Vec<AgentId> {
    let threads = input.receiver_thread_ids.items().into_iter().chain([input.agent_thread_id]);
    threads.filter_map(Lazy::filled).map(AgentId::from).collect()
}

/// Returns the states that a call reports. `closes` is true if the call is a completed `closeAgent`.
fn states<'a>(input: &AgentToolInput<'a>, closes: bool) -> Vec<(AgentId, ChildState<'a>)> {
    let mut states = Vec::new();
    for (thread, state) in input.agents_states.object::<Entries<'a>>().0 {
        states.extend(child_state(state.object(), closes).map(|state| (thread.into(), state)));
    }
    if let Some(thread) = input.agent_thread_id.filled() {
        let activity = ThreadState { status: input.activity_kind, ..ThreadState::default() };
        states.extend(child_state(activity, closes).map(|state| (thread.into(), state)));
    }
    states
}

fn child_state(state: ThreadState<'_>, closes: bool) -> Option<ChildState<'_>> {
    match &*state.status.str()? {
        // `closeAgent` reports the state from before the close, so in that case `running` means stopped.
        "started" | "pendingInit" | "running" if !closes => Some(ChildState::Running),
        "pendingInit" | "running" | "interrupted" | "shutdown" => Some(ChildState::Stopped),
        "errored" => Some(ChildState::Failed { message: state.message.str() }),
        "completed" => Some(ChildState::Completed { report: state.message.filled() }),
        _ => None,
    }
}

/// Returns the last part of an agent's path, for example `review` for `/root/review`.
fn task_name<'a>(input: &AgentToolInput<'_>) -> Option<Cow<'a, str>> {
    Some(input.agent_path.filled()?.rsplit('/').next()?.to_owned().into())
}
