//! Reads only the first conversation record of a transcript, and the modification times (mtimes) of files and
//! directories. That is enough to find which session a file belongs to without reading the whole file.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use offshoot_sdk::{Timestamp, decode};

use super::layout;
use super::session_state::TeammateName;
use crate::harness::kit::first_record;

/// How far a file's mtime may be outside the time range of its session. The margin allows for children that run longer
/// than their session, and for differences between time zones.
pub(super) const MTIME_MARGIN: Duration = Duration::from_secs(24 * 3600);
pub(super) const MAX_TIMESTAMP: Timestamp = Timestamp::from_millis(i64::MAX);

records! {
    FirstRecordFields { uuid, parent_uuid, session_id, timestamp, team_name, agent_name, session_kind, version, cwd }
}

/// What the first record of a transcript that has a `uuid` says about its session.
#[derive(Clone, Hash, serde::Serialize, serde::Deserialize)]
pub(super) struct FirstRecord {
    pub path: PathBuf,
    pub session: Option<String>,
    pub at: Option<Timestamp>,
    pub member: Option<TeammateName>,
    pub is_background: bool,
    /// Whether the conversation began before this record, in another file.
    pub has_parent: bool,
    pub release: Option<layout::Release>,
    /// The name of the project in which the conversation began.
    pub project: Option<String>,
}

impl FirstRecord {
    pub fn of(path: &Path) -> Option<Self> {
        let parse_first = |record: &[u8]| {
            let record = decode::parse::<FirstRecordFields<'_>>(record).ok().filter(|record| record.uuid.is_some())?;
            let member = record.team_name.filled().zip(record.agent_name.filled());
            let member = member.map(|(team, name)| TeammateName { team: team.into(), name: name.into() });
            let session = record.session_id.filled().map(String::from);
            Some(Self {
                path: path.to_owned(),
                session,
                at: record.timestamp.time(),
                member,
                is_background: record.session_kind.is("bg"),
                has_parent: record.parent_uuid.filled().is_some(),
                release: record.version.str().as_deref().and_then(layout::parse_release),
                project: record.cwd.filled().as_deref().map(layout::project_name),
            })
        };
        first_record(path, parse_first).ok().flatten()
    }
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// The earliest mtime that a file can have if it contains a record with time `at`.
pub(super) fn earliest_mtime(at: Option<Timestamp>) -> Timestamp {
    Timestamp::from_millis(at.map_or(0, |at| at.millis().saturating_sub(MTIME_MARGIN.as_millis() as i64)))
}
