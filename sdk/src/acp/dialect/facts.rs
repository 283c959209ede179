//! The plain values in which a dialect tells the normalizer what an update means, and how the values of several
//! dialects merge.
//!
//! The rule is the same for every `or` method here. A flag is true if any dialect sets it. Any other field comes from
//! the first dialect in the list that gives it.

use std::borrow::Cow;

use crate::acp::wire::WireUsage;
use crate::decode::Lazy;
use crate::ids::AgentId;
use crate::model::{DiffOperation, Status, Tokens};

/// How the id of a flat child is made from the id of its launch. It should match the id in the harness's files.
#[derive(Clone, Copy, Default)]
pub(in crate::acp) enum ChildNaming {
    /// `agent-<call id>`.
    #[default]
    Generic,
    /// `<agent type>-<call id>`, or the generic form if the type is unknown.
    ByAgentType,
}

/// The tag that assigns an update to a flat child.
#[derive(Default)]
pub(in crate::acp) struct TagFacts<'a> {
    /// The id of the call that launched the child.
    pub launch: Option<Cow<'a, str>>,
    pub agent_type: Option<Cow<'a, str>>,
    pub naming: Option<ChildNaming>,
}

impl TagFacts<'_> {
    #[inline]
    pub(super) fn or(self, later: Self) -> Self {
        Self {
            launch: self.launch.or(later.launch),
            agent_type: self.agent_type.or(later.agent_type),
            naming: self.naming.or(later.naming),
        }
    }
}

/// What a dialect adds to an update of any tool call.
#[derive(Default)]
pub(in crate::acp) struct CallFacts<'a> {
    /// The tool's name. It wins over the standard `name`.
    pub name: Lazy<'a>,
    /// The raw output under another name. The standard `rawOutput` wins over it.
    pub raw_output: Lazy<'a>,
    pub terminal: Option<TerminalFacts<'a>>,
    /// What the diffs in the update do, if the dialect knows better than their `oldText` shows.
    pub diff_operation: Option<DiffOperation>,
    /// Whether the agent sends an empty `oldText`, and not null, for a new file.
    pub empty_old_text_is_new: bool,
    /// The readiness flag in `_meta`, which says whether the call's child can be opened.
    pub ready: Option<bool>,
    /// Whether the user refused to allow the call.
    pub rejected: bool,
    /// Whether the update only says that the call is still running.
    pub is_progress: bool,
}

impl CallFacts<'_> {
    #[inline]
    pub(super) fn or(self, later: Self) -> Self {
        Self {
            name: first_present(self.name, later.name),
            raw_output: first_present(self.raw_output, later.raw_output),
            terminal: self.terminal.or(later.terminal),
            diff_operation: self.diff_operation.or(later.diff_operation),
            empty_old_text_is_new: self.empty_old_text_is_new || later.empty_old_text_is_new,
            ready: self.ready.or(later.ready),
            rejected: self.rejected || later.rejected,
            is_progress: self.is_progress || later.is_progress,
        }
    }
}

/// What an update of a tool call says about the terminal in which its command runs.
pub(in crate::acp) struct TerminalFacts<'a> {
    pub id: Lazy<'a>,
    /// Text to append to the call's output.
    pub output: Lazy<'a>,
    pub has_exited: bool,
    pub exit_code: Lazy<'a>,
    pub signal: Lazy<'a>,
}

/// What an update of a tool call tells about children. `Normalizer::emit_tool_update` says how it is used.
///
/// A dialect also gives the facts about a launch when `is_launch` is false, because another dialect or an earlier
/// update may show that the call is one.
#[derive(Default)]
pub(in crate::acp) struct LaunchFacts<'a> {
    /// Whether this update alone proves that the call launches a child.
    pub is_launch: bool,
    pub agent_type: Option<Cow<'a, str>>,
    pub description: Option<Cow<'a, str>>,
    pub prompt: Option<Cow<'a, str>>,
    /// Whether the child can keep running after the call ends.
    pub background: bool,
    /// Whether the child can be opened, if the update says so. It wins over `CallFacts::ready`.
    pub ready: Option<bool>,
    /// The harness's own id of the child.
    pub child_id: Option<Cow<'a, str>>,
    /// The model of the child that `child_id` names.
    pub model: Option<Cow<'a, str>>,
    /// How to name the child, if the update shows that it exists and does not give its id.
    pub unnamed_child: Option<ChildNaming>,
    /// The child's outcome, if it can differ from the call's status.
    pub outcome: Option<Status>,
    /// The child's final answer.
    pub report: Option<Cow<'a, str>>,
    /// The reason why the child stopped early.
    pub stop_cause: Lazy<'a>,
    /// All the tokens that the child used.
    pub total_tokens: Option<Tokens>,
    /// The id of a task that the call has stopped. The task may be a child of another call.
    pub stopped_task: Option<Cow<'a, str>>,
    /// The children that the call names by id, in a dialect where one call can be about several.
    pub listed: Option<ListedChildren<'a>>,
}

impl LaunchFacts<'_> {
    pub(super) fn or(self, later: Self) -> Self {
        Self {
            is_launch: self.is_launch || later.is_launch,
            agent_type: self.agent_type.or(later.agent_type),
            description: self.description.or(later.description),
            prompt: self.prompt.or(later.prompt),
            background: self.background || later.background,
            ready: self.ready.or(later.ready),
            child_id: self.child_id.or(later.child_id),
            model: self.model.or(later.model),
            unnamed_child: self.unnamed_child.or(later.unnamed_child),
            outcome: self.outcome.or(later.outcome),
            report: self.report.or(later.report),
            stop_cause: first_present(self.stop_cause, later.stop_cause),
            total_tokens: self.total_tokens.or(later.total_tokens),
            stopped_task: self.stopped_task.or(later.stopped_task),
            listed: self.listed.or(later.listed),
        }
    }
}

/// The children that one tool call names by id.
pub(in crate::acp) struct ListedChildren<'a> {
    /// The children that the call starts.
    pub started: Vec<AgentId>,
    /// The states that the call reports, in the order in which they apply.
    pub states: Vec<(AgentId, ChildState<'a>)>,
}

/// The state of a child, as a tool call reports it.
pub(in crate::acp) enum ChildState<'a> {
    Running,
    /// The child was told to stop. This cancels it, unless it has already ended.
    Stopped,
    Failed {
        message: Option<Cow<'a, str>>,
    },
    Completed {
        report: Option<Cow<'a, str>>,
    },
}

/// What a dialect adds to an update about a native child. The standard fields win over these.
#[derive(Default)]
pub(in crate::acp) struct SubagentFacts<'a> {
    /// The id of the child's session.
    pub session: Option<Cow<'a, str>>,
    pub title: Option<Cow<'a, str>>,
    pub prompt: Option<Cow<'a, str>>,
    /// The ACP stop reason that matches the way in which the child's turn ended.
    pub stop_reason: Option<&'static str>,
    /// Whether the agent has lost its connection to the child.
    pub disconnected: bool,
}

/// The counts of a `usage` as they were sent. Harnesses differ in which of the counts include others.
#[derive(Clone, Copy)]
pub(in crate::acp) struct TurnUsage {
    pub tokens: Tokens,
    thoughts: u64,
}

impl TurnUsage {
    pub fn read(usage: &WireUsage<'_>) -> Self {
        let count = |count: Lazy<'_>| count.u64().unwrap_or(0);
        let tokens = Tokens::new(
            count(usage.input_tokens),
            count(usage.cached_write_tokens),
            count(usage.cached_read_tokens),
            count(usage.output_tokens),
        );
        Self { tokens, thoughts: count(usage.thought_tokens) }
    }

    /// For a harness whose input includes the tokens that were read from the cache or written to it.
    pub(super) fn without_cached_input(mut self) -> Self {
        let Tokens { input, cache_write, cache_read, .. } = self.tokens;
        self.tokens.input = input.saturating_sub(cache_read).saturating_sub(cache_write);
        self
    }

    /// For a harness whose output lacks the thoughts.
    pub(super) fn with_thoughts(mut self) -> Self {
        self.tokens.output = self.tokens.output.saturating_add(self.thoughts);
        self
    }
}

/// Returns `first`, unless it is absent or null and `second` is neither.
#[inline]
pub(in crate::acp) fn first_present<'a>(first: Lazy<'a>, second: Lazy<'a>) -> Lazy<'a> {
    if !first.is_some() && second.is_some() { second } else { first }
}
