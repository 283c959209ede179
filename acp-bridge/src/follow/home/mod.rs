//! Follows a whole home, for lists of sessions and teams.

mod active;
mod board;
mod index;
mod rows;
mod scout;
mod teams;
mod worker;

use std::sync::Arc;

use offshoot_sdk::{Catalog, Event};

use self::board::Board;
pub use self::board::HomeChanges;
pub use self::rows::{SessionPage, SessionRow};
pub use self::teams::SessionTeam;
use self::worker::Worker;
use super::bell::Lease;
use super::spawn;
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
    board: Arc<Board>,
    lease: Arc<Lease>,
}

impl HomeFollower {
    /// Lists the sessions before it returns, and reads none.
    pub fn start(bridge: &Bridge, catalog: Catalog) -> Self {
        let board = Arc::new(Board::new(bridge.clone(), catalog));
        let worker = Worker::new(board.clone());
        spawn(move || worker.run());
        Self { lease: Arc::new(Lease(board.bell.clone())), board }
    }

    /// Up to `limit` sessions after the first `offset`, newest first. It blocks while it reads those not seen lately.
    ///
    /// Only sessions whose id, harness, title or project contains `query` count, in any letter case. The first search
    /// that fills no page has to read them all.
    pub fn sessions(&self, query: &str, offset: usize, limit: usize) -> SessionPage {
        self.board.page(query, offset, limit)
    }

    /// The teams that have files or belong to a recent session, newest session first. It blocks while it reads.
    pub fn teams(&self) -> Vec<SessionTeam> {
        teams::list(&self.board)
    }

    /// Adds a session's events from hooks or a proxy. A session that has no files is listed from these alone.
    pub fn inject(&self, session_id: &str, events: Vec<Event>) {
        self.board.inject(session_id, events);
    }

    /// Gives an item at once, and then whenever the lists may differ. Changes that a slow reader missed become one.
    pub fn changes(&self) -> HomeChanges {
        self.board.changes(self.lease.clone())
    }
}
