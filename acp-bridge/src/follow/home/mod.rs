//! `HomeFollower`: keeps the lists of a home's sessions and teams current.
//!
//! | file | job |
//! | --- | --- |
//! | `scanner`, `index` | find out which sessions the home has, and remember that |
//! | `team_scanner` | notices changes to the files of teams |
//! | `held_session`, `table` | the sessions that are in memory, and the rules for releasing them |
//! | `shared_home`, `threads` | what the handles and the threads share, and the threads' loops |
//! | `list`, `list_query`, `at_work`, `teams`, `open` | answer the requests for sessions and for teams, and open a session |

// Without `hooks` there is no monitor, and so nothing opens a session.
#![cfg_attr(not(feature = "hooks"), allow(dead_code))]

mod at_work;
mod changes;
mod held_session;
mod index;
mod list;
mod list_query;
mod open;
mod rows;
mod scan_pace;
mod scanner;
mod shared_home;
mod table;
mod team_scanner;
mod teams;
mod threads;

use std::fmt::Debug;
use std::sync::Arc;

use offshoot_sdk::{Catalog, Event, Translation};

pub use self::changes::HomeChanges;
pub(super) use self::rows::CachedRow;
pub use self::rows::{SessionPage, SessionRow};
pub(super) use self::shared_home::SharedHome;
pub(super) use self::table::UNKNOWN_HARNESS;
pub use self::teams::SessionTeam;
use self::threads::HomeThreads;
use super::AttentionEvents;
use crate::Bridge;

/// Keeps the lists of a home's sessions and teams current. A `Monitor` does the same, and also opens sessions and
/// listens for hooks.
///
/// Of an idle session, only the place of its file is kept. A session is followed while it is at work or has just been
/// written to, also when only a background child writes. Any other session is read when it is first shown. Clones share
/// the threads, which stop when the last clone and stream of changes are dropped.
///
/// ```
/// use offshoot_acp_bridge::follow::HomeFollower;
/// use offshoot_acp_bridge::{Bridge, Home};
/// use offshoot_sdk::Catalog;
///
/// # let folder = tempfile::tempdir()?;
/// let home = HomeFollower::start(&Bridge::new(Home::at(folder.path())), Catalog::english());
/// for () in futures::executor::block_on_stream(home.changes()).take(1) {
///     for row in home.sessions("", 0, 20).sessions {
///         println!("{}: {} at work", row.summary.id, row.running.len());
///     }
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct HomeFollower {
    pub(super) shared: Arc<SharedHome>,
    threads: Arc<HomeThreads>,
    /// Sessions are held with English labels, and each handle translates what it returns.
    translation: Translation,
}

impl HomeFollower {
    /// Finds the home's sessions before it returns, but reads none of them.
    pub fn start(bridge: &Bridge, catalog: Catalog) -> Self {
        let follower = Self::unscanned(bridge).in_language(&catalog);
        follower.threads.start_scanning();
        follower
    }

    /// A follower that does not scan the home until a list is first asked for.
    pub(super) fn unscanned(bridge: &Bridge) -> Self {
        let shared = Arc::new(SharedHome::new(bridge.clone()));
        let threads = Arc::new(HomeThreads::start(shared.clone()));
        Self { shared, threads, translation: Translation::new(&Catalog::english(), &Catalog::english()) }
    }

    pub(super) fn in_language(&self, catalog: &Catalog) -> Self {
        Self { translation: Translation::new(&Catalog::english(), catalog), ..self.clone() }
    }

    pub(super) fn catalog(&self) -> &Catalog {
        self.translation.target()
    }

    /// Up to `limit` sessions after the first `offset`, newest first. This blocks while it reads sessions that have not
    /// been shown lately.
    ///
    /// Only sessions that have every word of `query` are counted, in any order and letter case. A word may be part of
    /// the id, the title, the project, or the harness's name or title. The first search that does not fill its page has
    /// to read all sessions.
    pub fn sessions(&self, query: &str, offset: usize, limit: usize) -> SessionPage {
        self.threads.start_scanning();
        let mut page = list::page(&self.shared, query, offset, limit);
        for row in &mut page.sessions {
            row.translate(&self.translation);
        }
        page
    }

    /// The sessions that need input, and then those that work. Within each group, the one that began last is first.
    ///
    /// The first call reads the newest sessions of the last days, since one that waits for a person writes nothing.
    pub fn at_work(&self) -> SessionPage {
        self.threads.start_scanning();
        self.shared.find_silent_sessions();
        let mut sessions = self.shared.at_work();
        for row in &mut sessions {
            row.translate(&self.translation);
        }
        SessionPage { sessions, more: false, diagnostics: list::diagnostics(&self.shared) }
    }

    /// Gives one event for each request for input, and one whenever a session is done or has failed. The stream begins
    /// with the requests that are open. Sessions that ended before this call give no event.
    ///
    /// This blocks as [`at_work`](Self::at_work) does.
    pub fn attention(&self) -> AttentionEvents {
        self.attention_keeping(self.clone())
    }

    /// The stream of events, which keeps `owner` alive.
    pub(super) fn attention_keeping(&self, owner: impl Debug + Send + Sync + 'static) -> AttentionEvents {
        let notifier = &self.shared.notifier;
        // This comes first, so that a session which ends during the first scan is not taken for an old one.
        let events = notifier.attention.subscribe(&self.shared, self.translation.clone(), Box::new(owner));
        self.threads.start_scanning();
        notifier.signal.wake();
        self.shared.find_silent_sessions();
        events
    }

    /// The home's teams, those of the newest session first. This blocks while it reads. The first call also searches
    /// the bytes of all root transcripts that may have a team, and later calls only those that have changed.
    pub fn teams(&self) -> Vec<SessionTeam> {
        self.threads.start_scanning();
        teams::list(&self.shared)
    }

    /// Adds a session's events from hooks or a proxy. A session that has no files is listed from these events alone.
    pub fn inject(&self, session_id: &str, events: Vec<Event>) {
        self.shared.push(UNKNOWN_HARNESS, session_id, events, None);
    }

    /// Gives an item at once, and then whenever the lists may have changed. Changes that a slow reader has missed
    /// become one item.
    pub fn changes(&self) -> HomeChanges {
        self.changes_keeping(self.clone())
    }

    /// The stream of changes, which keeps `owner` alive.
    pub(super) fn changes_keeping(&self, owner: impl Debug + Send + Sync + 'static) -> HomeChanges {
        self.threads.start_scanning();
        self.shared.notifier.subscribe(Box::new(owner))
    }
}
