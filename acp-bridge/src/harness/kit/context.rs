//! `EventContext`: gives each event of a record its agent, source and time.

use offshoot_sdk::{AgentId, Event, EventKind, Source, Timestamp};

/// The agent, source and time that all events of one record share.
///
/// A decoder keeps one for each agent whose records it reads, and sets [`at`](Self::at) for each record.
///
/// ```
/// use offshoot_acp_bridge::harness::kit::EventContext;
/// use offshoot_sdk::{Source, Status};
///
/// let transcript = EventContext::new("lead", Source::Transcript);
/// assert_eq!(transcript.event(Status::Running).source, Source::Transcript);
/// assert_eq!(transcript.event_about("child", Status::Failed).source, Source::Parent);
///
/// let hook = EventContext::new("lead", Source::Hook);
/// assert_eq!(hook.event_about("child", Status::Failed).source, Source::Hook);
/// ```
#[doc(alias = "emitter")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventContext {
    /// The agent that the record belongs to.
    pub agent: AgentId,
    /// The kind of source that the record comes from.
    pub source: Source,
    /// The time of the record, if it has one.
    pub at: Option<Timestamp>,
    /// Whether the record was copied from another conversation, so that its time is not a time at which this agent
    /// worked.
    pub copied: bool,
}

impl EventContext {
    /// A context that has no time yet.
    pub fn new(agent: impl Into<AgentId>, source: Source) -> Self {
        Self { agent: agent.into(), source, at: None, copied: false }
    }

    /// An event about the record's own agent.
    #[must_use]
    pub fn event(&self, kind: impl Into<EventKind>) -> Event {
        Event::new(&self.agent, kind).source(self.source).at(self.at).copied(self.copied)
    }

    /// An event about another agent, usually a child.
    ///
    /// What a transcript says about another agent gets [`Source::Parent`], so that the other agent's own transcript
    /// wins at the same rank. For example, if a parent's transcript names one model for a child and the child's
    /// transcript names another, the child's is shown. Every other source stays as it is, because hooks and headless
    /// output describe all agents equally well.
    #[must_use]
    pub fn event_about(&self, other: impl Into<AgentId>, kind: impl Into<EventKind>) -> Event {
        let source = if self.source == Source::Transcript { Source::Parent } else { self.source };
        Event::new(other, kind).source(source).at(self.at).copied(self.copied)
    }
}
