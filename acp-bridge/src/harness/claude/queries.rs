//! The searches among other sessions' files on which a cached result of a Claude Code session can depend.

use std::path::PathBuf;

use offshoot_sdk::Timestamp;
use serde::{Deserialize, Serialize};

use super::first_record::FirstRecord;
use super::project_index::Reach;
use super::session_state::TeammateName;
use super::{Claude, process};
use crate::harness::inputs::{Queries, fingerprint};

/// Each variant holds the arguments of one function that [`Queries::rerun`] calls.
#[derive(Serialize, Deserialize)]
pub(super) enum Query {
    OtherPlaces(PathBuf, Reach),
    Parts(PathBuf),
    Origin(FirstRecord),
    AgentFiles(PathBuf),
    PaneSession(PathBuf, TeammateName, Option<Timestamp>),
    SameAgentFiles(PathBuf, Option<Timestamp>),
    Process(PathBuf, String),
    OtherSessionRuns(PathBuf, String, Timestamp),
}

impl Queries for Claude {
    fn rerun(&self, query: &str) -> Option<u64> {
        let index = &self.siblings;
        Some(match serde_json::from_str(query).ok()? {
            Query::OtherPlaces(transcript, reach) => fingerprint(&index.projects.other_places(&transcript, reach)),
            Query::Parts(transcript) => fingerprint(&index.projects.split.parts(&transcript)),
            Query::Origin(first) => fingerprint(&index.origins.origin_of(&first)),
            Query::AgentFiles(folder) => fingerprint(&index.agent_files_fingerprint(&folder)),
            Query::PaneSession(lead, member, launched_at) => {
                fingerprint(&index.pane_session(&lead, &member, launched_at))
            }
            Query::SameAgentFiles(child, since) => fingerprint(&index.continuations.same_agent_files(&child, since)),
            Query::Process(folder, session) => fingerprint(&process::find_process(&folder, &session)),
            Query::OtherSessionRuns(config, session, at) => {
                fingerprint(&process::other_session_runs_since(&config, &session, at))
            }
        })
    }
}
