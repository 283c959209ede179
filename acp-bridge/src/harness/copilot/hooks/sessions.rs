//! Finds the session of a hook's payload. Most of a child's payloads name neither the session nor its file, so the
//! session is remembered from the child's start.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use offshoot_sdk::Timestamp;
use offshoot_sdk::decode::parse;

use super::payload::{HookEvent, Payload};
use crate::harness::HookEnvelope;

/// The most agents that are remembered. This is far more than work at the same time.
const MAX_AGENTS: usize = 1024;
/// A child's first hook follows its start within this time.
const MAX_START_DELAY: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(in crate::harness::copilot) struct SessionTable(Mutex<Sessions>);

#[derive(Debug, Default)]
struct Sessions {
    /// The id of each agent with that of its session, most recently used first. For a root the two are the same.
    agents: VecDeque<(String, String)>,
    /// The latest start of a child whose id was not given, as in older releases.
    unnamed_start: Option<UnnamedStart>,
}

#[derive(Debug)]
struct UnnamedStart {
    session: String,
    cwd: String,
    at: Timestamp,
}

impl SessionTable {
    pub fn envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        let payload = parse::<Payload<'_>>(payload).ok().filter(Payload::is_from_copilot)?;
        let event = payload.event();
        let mut sessions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let session = sessions.find(&payload, event)?;
        let child = payload.child(&session);
        sessions.remember(child.as_deref().unwrap_or(&session), &session);
        if event == HookEvent::ChildStart && child.is_none() {
            let cwd = payload.cwd.json().to_owned();
            sessions.unnamed_start =
                Some(UnnamedStart { session: session.clone(), cwd, at: payload.timestamp.time()? });
        }

        let mut envelope = HookEnvelope::new(session);
        if let Some(path) = payload.transcript_path.filled() {
            envelope = envelope.transcript(&*path);
        }
        Some(match event {
            _ if child.is_some() => envelope.in_child(),
            HookEvent::SessionStart => envelope.starts_session(),
            HookEvent::Prompt if !payload.is_notification() => envelope.prompts_session(),
            HookEvent::SessionEnd if payload.ends_process() => envelope.ends_session(),
            _ => envelope,
        })
    }
}

impl Sessions {
    /// Returns `None` for the payload of a child whose start was not seen, and whose parent is not known either.
    fn find(&self, payload: &Payload<'_>, event: HookEvent) -> Option<String> {
        let named = payload.session_id.filled()?;
        if matches!(event, HookEvent::SessionStart | HookEvent::SessionEnd) && !payload.agent_id.is_some() {
            return Some(named.into());
        }
        let session_of =
            |id: &str| self.agents.iter().find(|(agent, _)| agent == id).map(|(_, session)| session.clone());
        let known = payload.session_in_path().or_else(|| session_of(&named));
        if payload.agent_id.is_some() {
            return known.or_else(|| session_of(&payload.parent_agent_id.filled()?));
        }
        let is_just_before = |start: &&UnnamedStart| {
            start.cwd == payload.cwd.json()
                && payload.timestamp.time().is_some_and(|at| at.since(start.at) < MAX_START_DELAY)
        };
        let of_new_child = || Some(self.unnamed_start.as_ref().filter(is_just_before)?.session.clone());
        known.or_else(of_new_child).or(Some(named.into()))
    }

    fn remember(&mut self, agent: &str, session: &str) {
        self.agents.retain(|(known, _)| known != agent);
        self.agents.push_front((agent.to_owned(), session.to_owned()));
        self.agents.truncate(MAX_AGENTS);
    }
}
