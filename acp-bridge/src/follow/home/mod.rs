//! Follows a whole home, for lists of sessions and teams.

mod followed_session;
mod index;
mod rows;
mod scanner;
mod shared_home;
mod teams;
mod worker;

use std::sync::Arc;

use offshoot_sdk::{Catalog, Event};

pub use self::rows::{SessionPage, SessionRow};
pub use self::shared_home::HomeChanges;
use self::shared_home::SharedHome;
pub use self::teams::SessionTeam;
use self::worker::HomeThread;
use super::spawn;
use super::wake::StopOnDrop;
use crate::Bridge;

/// Keeps the lists of a home's sessions and teams current.
///
/// Of a quiet session it holds no more than where its file is. It follows those that are at work or were just written
/// to, also when only a background child writes, and reads any other when it is first shown. Clones share one thread,
/// which stops when the last clone and stream of changes are dropped.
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
    home: Arc<SharedHome>,
    stop_on_drop: Arc<StopOnDrop>,
}

impl HomeFollower {
    /// Lists the sessions before it returns, and reads none.
    pub fn start(bridge: &Bridge, catalog: Catalog) -> Self {
        let home = Arc::new(SharedHome::new(bridge.clone(), catalog));
        let worker = HomeThread::new(home.clone());
        spawn(move || worker.run());
        Self { stop_on_drop: Arc::new(StopOnDrop(home.wake_signal.clone())), home }
    }

    /// Up to `limit` sessions after the first `offset`, newest first. It blocks while it reads those not seen lately.
    ///
    /// Only sessions whose id, harness, title or project contains `query` count, in any letter case. The first search
    /// that fills no page has to read them all.
    pub fn sessions(&self, query: &str, offset: usize, limit: usize) -> SessionPage {
        self.home.page(query, offset, limit)
    }

    /// The teams that have files or belong to a recent session, newest session first. It blocks while it reads.
    pub fn teams(&self) -> Vec<SessionTeam> {
        teams::list(&self.home)
    }

    /// Adds a session's events from hooks or a proxy. A session that has no files is listed from these alone.
    pub fn inject(&self, session_id: &str, events: Vec<Event>) {
        self.home.inject(session_id, events);
    }

    /// Gives an item at once, and then whenever the lists may differ. Changes that a slow reader missed become one.
    pub fn changes(&self) -> HomeChanges {
        self.home.changes(self.stop_on_drop.clone())
    }
}
