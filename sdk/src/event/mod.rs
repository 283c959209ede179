//! Events, the common format into which every source is converted. Each [`Event`] states one fact about one agent, and
//! a [`Reducer`](crate::Reducer) combines events into a session.
//!
//! Events from one file or stream must be applied in their order. Events from different files may be interleaved in any
//! way.
//!
//! Applying an event twice in a row gives the same session as applying it once, with three exceptions:
//!
//! - A chunk of text is appended again.
//! - Whole text without a [`key`](TextUpdate#structfield.key) adds a second block.
//! - A diagnostic is counted again.
//!
//! It is not safe to repeat an event after later ones, because it can undo them or apply to them. For example, an old
//! status replaces a newer one from the agent itself, and a repeated [`TurnStarted`](EventKind::TurnStarted) abandons
//! the open calls and makes the next plan a new block. To read a source again from its start, apply
//! [`Reset`](EventKind::Reset) first, and then the events of all sources.

mod agent;
mod billing;
mod conversation;
mod team;
mod usage;
mod wake;

pub use agent::{AgentInfo, AgentState, Link, ProcessInfo, SessionInfo, StatusReport, TurnInfo};
pub use billing::Billing;
pub use conversation::{Field, Role, TextUpdate, ToolUpdate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use team::{MemberInfo, MessageInfo, TaskInfo, TeamInfo};
pub use usage::{RequestUsage, StatedUsage};
pub use wake::WakeFact;

use crate::builder::is_false;
use crate::ids::AgentId;
use crate::model::{Cost, Diagnostic, Export, Permission, Plan, Question, Source, Status};
use crate::time::Timestamp;

/// One fact about one agent.
///
/// ```
/// use offshoot_sdk::event::{Event, Link, TextUpdate};
/// use offshoot_sdk::{AgentId, Reducer};
///
/// let mut reducer = Reducer::new();
/// reducer.apply(Event::new("scout", Link::new(AgentId::root())));
/// reducer.apply(Event::new("scout", TextUpdate::assistant("Found it.")));
/// assert_eq!(reducer.session().agents[1].blocks()[0].text(), Some("Found it."));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Event {
    /// The id or an alias of the agent that the event is about. `root` always refers to the root agent.
    pub agent: AgentId,
    /// When the event happened, if the source gives a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// The kind of source that the event comes from.
    pub source: Source,
    /// How much the event is trusted when another event disagrees with it.
    #[serde(default)]
    pub rank: Rank,
    /// Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
    /// builds the tree, but its tokens and modified files are not counted again.
    #[doc(alias("already_counted", "before_checkpoint"))]
    #[serde(default, skip_serializing_if = "is_false")]
    pub accounted: bool,
    /// Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
    /// holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
    #[serde(default, skip_serializing_if = "is_false")]
    pub copied: bool,
    /// The kind of event, with its data.
    #[serde(flatten)]
    pub kind: EventKind,
}

impl Event {
    /// Creates an event with normal rank and no time, whose source is the agent's own transcript.
    pub fn new(agent: impl Into<AgentId>, kind: impl Into<EventKind>) -> Self {
        Self {
            agent: agent.into(),
            at: None,
            source: Source::Transcript,
            rank: Rank::Normal,
            accounted: false,
            copied: false,
            kind: kind.into(),
        }
    }

    /// Sets [`source`](#structfield.source).
    #[must_use]
    pub fn source(mut self, source: Source) -> Self {
        self.source = source;
        self
    }

    /// Sets [`copied`](#structfield.copied).
    #[must_use]
    pub fn copied(mut self, copied: bool) -> Self {
        self.copied = copied;
        self
    }

    /// Sets [`rank`](#structfield.rank).
    #[must_use]
    pub fn rank(mut self, rank: Rank) -> Self {
        self.rank = rank;
        self
    }
}

setters!(Event { at: Timestamp });

/// How much a fact is trusted when another fact disagrees with it. The higher rank wins.
#[doc(alias("priority", "confidence"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rank {
    /// The fact was inferred, or read from free text.
    Weak,
    /// The fact was read from a structured field.
    #[default]
    Normal,
    /// The fact comes from the one source that is known to report it correctly.
    Strong,
    /// A rank that a later release added.
    #[serde(other)]
    Unknown,
}

/// The kinds of event.
///
/// A child appears in the tree with its first `Agent`, `Link` or `Ready` event. Other events for an unknown id are
/// kept, but are not shown until then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum EventKind {
    /// Describes the session. The session's id also becomes the root agent's id.
    Session(SessionInfo),
    /// Describes the agent.
    Agent(Box<AgentInfo>),
    /// Names the agent's parent, and the tool call that launched the agent.
    Link(Link),
    /// Gives the agent another id. If both ids already belong to agents, the two are merged into one.
    Alias {
        /// The other id.
        alias: AgentId,
    },
    /// States that the agent's conversation can be opened. This also sets `subagentSessionReady` on its launch.
    Ready,
    /// Starts a new turn. The outcomes of earlier turns stop counting, and their unfinished tool calls stop being
    /// active.
    TurnStarted,
    /// Reports the status of the agent's turn.
    ///
    /// A `cancelled` from a hook, a stream, ACP or the agent's own transcript also cancels the agent's open tool calls,
    /// except those that a better source has described. Files are better than streams and ACP, which are better than
    /// hooks. A `cancelled` from any other source, such as the parent's transcript, cancels no call.
    Status(StatusReport),
    /// Shows that the agent is alive, and has no other effect. Any event from the agent itself that has a time also
    /// shows this.
    Activity,
    /// States whether the process that runs this agent and its descendants is alive.
    Process(ProcessInfo),
    /// Adds a prompt, reply, thought, notice or error, or a chunk of one.
    ///
    /// A reply or a thought from ACP with a weak rank may be another agent's. It is shown only while the agent has no
    /// transcript.
    Text(TextUpdate),
    /// Creates or updates a tool call.
    Tool(Box<ToolUpdate>),
    /// Replaces the plan of the current turn.
    Plan(Plan),
    /// Adds a permission request, or records the answer to the earlier request that has the same request id.
    ///
    /// The agent is `waiting` until the request is answered, or its call, turn or process ends. A request whose id is
    /// null, as from a hook, is listed in the agent's `pendingPermissions` but gets no block. If it names no call, its
    /// title should be the call's title.
    Permission(Box<Permission>),
    /// Adds a question to the user, or records the answer to the earlier question that has the same request id. It
    /// makes the agent wait as a permission request does.
    Question(Box<Question>),
    /// Gives the agent's context window, mode or cost.
    State(Box<AgentState>),
    /// States one of the agent's turns exactly.
    Turn(TurnInfo),
    /// States that a live source starts to send the history of the whole session again, as for ACP's `session/load`.
    /// What it repeats is shown once. The replay ends with [`Resumed`](Self::Resumed).
    ReplayStarted,
    /// States that a live source continues a session that already has a history. What it sends from now on is new, even
    /// if it has the same words as something in that history.
    Resumed,
    /// Gives the agent's final answer, for cases where the answer is not the agent's last reply.
    Report {
        /// The answer.
        text: String,
    },
    /// States that the conversation continues from an earlier time. Prefer `RewindToMark`, which does not depend on the
    /// clock.
    Rewind {
        /// Blocks later than this time are marked as `rewound`.
        to: Timestamp,
    },
    /// Gives the token counts of one request to a model.
    Usage(RequestUsage),
    /// States that the harness did not record some of the agent's token usage.
    UsageGap,
    /// States that one of the agent's edits changed a file.
    FileModified {
        /// The file's path, which is absolute or relative to the agent's working directory.
        path: String,
    },
    /// Describes a team.
    Team(TeamInfo),
    /// Describes a member of a team.
    Member(Box<MemberInfo>),
    /// Adds or replaces a team's task.
    Task(Box<TaskInfo>),
    /// Adds a message from one team member to another.
    Message(Box<MessageInfo>),
    /// Describes a problem with the input, such as a line that could not be parsed.
    Diagnostic(Diagnostic),
    /// Discards all earlier events, because a file was replaced. The events that follow describe the session again from
    /// its start.
    Reset,
    /// Gives the harness's own total of the session's tokens. The event's agent is ignored.
    StatedUsage(StatedUsage),
    /// Names the current end of the agent's conversation, so that `RewindToMark` can return to it.
    Mark {
        /// Any number that the source has not used for another place, such as the hash of a record's id.
        mark: u64,
    },
    /// States that the conversation continues from an earlier `Mark` of the same source. The blocks that were added
    /// since then are marked as `rewound`. An unknown mark changes nothing.
    RewindToMark {
        /// The number of that mark.
        mark: u64,
    },
    /// States that the harness has removed a part of the session from its files, as some do for a rewind. A follower
    /// then drops what hooks and proxies said about that time. The reducer ignores this event.
    Erased {
        /// What happened after this time, and up to the time of this event, is gone.
        after: Timestamp,
    },
    /// Replaces the session with a finished one. The reducer then ignores every event but `Reset`. This kind of event
    /// cannot be written as JSON, because the export itself is the stored form.
    #[serde(skip)]
    Export(Box<Export>),
    /// States what all of the agent's own requests from this source have cost so far. It replaces an earlier statement,
    /// and is used in place of the sum of the requests' costs.
    Cost(Cost),
    /// Helps to tell whether an idle agent is about to be woken.
    Wake {
        /// What the source says.
        fact: WakeFact,
    },
    /// A kind of event that a later release added. The reducer ignores it.
    #[serde(other)]
    Unknown,
}

macro_rules! kind_from {
    ($($variant:ident($payload:ty)),* $(,)?) => {$(
        impl From<$payload> for EventKind {
            fn from(payload: $payload) -> Self {
                Self::$variant(payload.into())
            }
        }
    )*};
}

kind_from! {
    Session(SessionInfo), Agent(AgentInfo), Link(Link), Status(StatusReport), Status(Status), Process(ProcessInfo),
    Text(TextUpdate), Tool(ToolUpdate), Plan(Plan), Permission(Permission), Question(Question), State(AgentState),
    Turn(TurnInfo), Usage(RequestUsage), StatedUsage(StatedUsage), Team(TeamInfo),
    Member(MemberInfo), Task(TaskInfo), Message(MessageInfo), Diagnostic(Diagnostic), Export(Export), Cost(Cost),
}

impl From<WakeFact> for EventKind {
    fn from(fact: WakeFact) -> Self {
        Self::Wake { fact }
    }
}
