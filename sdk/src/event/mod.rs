//! The facts that every source is turned into.
//!
//! An event can be applied twice without harm, streamed text chunks aside. Events of one file or stream must keep
//! their order; how different files interleave does not matter.

mod agent;
mod conversation;
mod team;
mod usage;

pub use agent::{AgentInfo, Link, ProcessInfo, SessionInfo, StatusReport};
pub use conversation::{Field, Role, TextUpdate, ToolUpdate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use team::{MemberInfo, MessageInfo, TaskInfo, TeamInfo};
pub use usage::RequestUsage;

use crate::builder::is_false;
use crate::ids::AgentId;
use crate::model::{Diagnostic, Permission, Plan, Source, Status};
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
    /// Whom it is about, by id or alias. `root` always names the root.
    pub agent: AgentId,
    /// When it happened, where the source says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Where it comes from.
    pub source: Source,
    /// How far it is trusted against a fact that disagrees.
    #[serde(default)]
    pub rank: Rank,
    /// It lies before a checkpoint: it shapes the tree, but its tokens and files are already accounted for.
    #[serde(default, skip_serializing_if = "is_false")]
    pub accounted: bool,
    /// The fact.
    #[serde(flatten)]
    pub kind: EventKind,
}

impl Event {
    /// A fact of normal rank from the agent's own transcript, with no time.
    pub fn new(agent: impl Into<AgentId>, kind: impl Into<EventKind>) -> Self {
        let (agent, kind) = (agent.into(), kind.into());
        Self { agent, at: None, source: Source::Transcript, rank: Rank::Normal, accounted: false, kind }
    }

    /// Sets [`source`](#structfield.source).
    #[must_use]
    pub fn source(mut self, source: Source) -> Self {
        self.source = source;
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

/// How far a fact is trusted against one that disagrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rank {
    /// Inferred, or read from free text.
    Weak,
    /// Stated in a structured field.
    #[default]
    Normal,
    /// Stated by the one source that is known to get it right.
    Strong,
    /// A rank from a later release.
    #[serde(other)]
    Unknown,
}

/// The kinds of fact.
///
/// A child appears in the tree with its first `Agent`, `Link` or `Ready`. Other facts about an unknown id wait unseen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum EventKind {
    /// Describes the session. Its id becomes the root's id.
    Session(SessionInfo),
    /// Describes the agent.
    Agent(Box<AgentInfo>),
    /// Names the agent's parent and launch.
    Link(Link),
    /// Gives the agent another id. If both were known, they become one node.
    Alias {
        /// The other id.
        alias: AgentId,
    },
    /// The agent can be opened, which makes its launch ready.
    Ready,
    /// A turn begins: earlier outcomes no longer count, and calls left open are no longer active.
    TurnStarted,
    /// The state of the agent's turn. `cancelled` also cancels the open calls from the same source.
    Status(StatusReport),
    /// A sign of life, and nothing more. Any timed event from the agent itself is one too.
    Activity,
    /// Whether the process that runs this agent and its descendants is alive.
    Process(ProcessInfo),
    /// A prompt, reply, thought, notice or error, or a chunk of one.
    Text(TextUpdate),
    /// Creates or updates a tool call.
    Tool(Box<ToolUpdate>),
    /// Replaces the plan of the current turn.
    Plan(Plan),
    /// Asks for permission or, with the same request id, settles that request.
    Permission(Box<Permission>),
    /// The agent's final answer, where that is not its last reply.
    Report {
        /// The answer.
        text: String,
    },
    /// The conversation goes on from an earlier point.
    Rewind {
        /// Blocks later than this are marked as rewound.
        to: Timestamp,
    },
    /// What a request cost.
    Usage(RequestUsage),
    /// Some of what the agent spent was never written down.
    UsageGap,
    /// One of the agent's edits changed a file.
    FileModified {
        /// Absolute, or relative to the agent's working folder.
        path: String,
    },
    /// Describes a team.
    Team(TeamInfo),
    /// Describes a member of a team.
    Member(Box<MemberInfo>),
    /// Adds or replaces a team's task.
    Task(Box<TaskInfo>),
    /// A message between members.
    Message(Box<MessageInfo>),
    /// Something could not be read.
    Diagnostic(Diagnostic),
    /// All earlier events are void, because a file was replaced. The session is told again from its start.
    Reset,
    /// A kind from a later release. It changes nothing.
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
    Text(TextUpdate), Tool(ToolUpdate), Plan(Plan), Permission(Permission), Usage(RequestUsage), Team(TeamInfo),
    Member(MemberInfo), Task(TaskInfo), Message(MessageInfo), Diagnostic(Diagnostic),
}
