//! `UsageSnapshot`: the requests of one scan, kept in memory so that many reports need only one reading of the files.

use std::ops::ControlFlow;

use offshoot_sdk::Diagnostic;

use super::usage::ScannedSession;
use super::{SessionShare, UsageQuery, UsageReport};
use crate::{Bridge, SessionFile};

/// Every request of a home at one time. Its reports are those that [`Bridge::usage_report`] would have given then.
///
/// It takes about 110 bytes for each request. For a single report, `usage_report` needs less.
#[derive(Clone, Debug)]
pub struct UsageSnapshot {
    sessions: Vec<ScannedSession>,
    /// Why some stores could not be listed.
    unlisted: Vec<Diagnostic>,
}

impl Bridge {
    /// Reads every session on all cores, and keeps its requests. `progress` is called after each session, with the
    /// number of transcripts that have been read and the number in all. If it breaks, the result is `None`.
    pub fn usage_snapshot(&self, mut progress: impl FnMut(usize, usize) -> ControlFlow<()>) -> Option<UsageSnapshot> {
        let keep = |session: ScannedSession| {
            progress(session.files_read, session.files_in_all).is_continue().then_some(session)
        };
        let sessions = self.scan_sessions().map(keep).collect::<Option<_>>()?;
        Some(UsageSnapshot { sessions, unlisted: self.listing_problems() })
    }
}

impl UsageSnapshot {
    /// Sums the requests that the query selects.
    pub fn report(&self, query: &UsageQuery) -> UsageReport {
        let mut report = UsageReport::default();
        for session in &self.sessions {
            report.add(session, query);
        }
        report.finish(query, false, self.unlisted.clone())
    }

    /// The file of a session in one of this snapshot's reports.
    pub fn file_of(&self, session: &SessionShare) -> Option<&SessionFile> {
        let mut files = self.sessions.iter().map(|scanned| &scanned.file);
        files.find(|file| file.id() == session.id && file.harness() == session.harness)
    }
}
