//! The handle of a followed session, and its thread.

use std::path::Path;
use std::sync::Arc;

use futures::StreamExt;
use futures::executor::block_on;
use offshoot_sdk::{Event, Reducer, Scope, Session};

use super::bell::{Bell, Lease};
use super::hub::Hub;
use super::lookout::{Lookout, SESSION_PACE};
use super::page::BlockPage;
use super::spawn;
use super::subscription::Subscription;
use super::tail::Tail;
use crate::{Bridge, Error, SessionFile};

/// Replays a session and then follows it: appended records, new children at any depth, sidecars and team files.
///
/// It reads only new bytes, and holds back a half-written line. If a transcript is cut, replaced or archived, it finds
/// the session again and sends a new snapshot; if it is deleted, the last state stands. Clones share one session, and
/// the thread stops when the last clone and subscription are dropped.
///
/// Methods other than [`subscribe`](Self::subscribe) wait while the thread is reading, which is long only when a large
/// file was replaced.
///
/// ```no_run
/// use offshoot_acp_bridge::Bridge;
/// use offshoot_acp_bridge::follow::Follower;
/// use offshoot_sdk::{Reducer, Scope};
///
/// let bridge = Bridge::from_env();
/// let follower = Follower::start(&bridge, bridge.find("6cad96d5")?, Reducer::new())?;
/// for patch in futures::executor::block_on_stream(follower.subscribe(Scope::tree(), None)) {
///     println!("{}", serde_json::to_string(&patch)?);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Follower {
    hub: Arc<Hub>,
    lease: Arc<Lease>,
}

impl Follower {
    /// Reads what the session has so far, before it returns, and then follows it. The reducer's scope is the most that
    /// a subscriber can get, and its catalog is the language of labels and heartbeats.
    pub fn start(bridge: &Bridge, file: SessionFile, mut reducer: Reducer) -> Result<Self, Error> {
        let tail = Tail::open(bridge, file, reducer.scope().clone(), &mut |event| reducer.apply(event))?;
        Ok(Self::run(Hub::new(reducer, Some(tail))))
    }

    /// A session that is told by [`inject`](Self::inject) alone, until files are [`attach`](Self::attach)ed.
    pub fn without_files(reducer: Reducer) -> Self {
        Self::run(Hub::new(reducer, None))
    }

    fn run(hub: Hub) -> Self {
        let (hub, bell) = (Arc::new(hub), Arc::<Bell>::default());
        hub.publish(|_| ());
        bell.ring(|_| ());
        let (worker, lookout) = (Worker(hub.clone()), Lookout::new(bell.clone(), SESSION_PACE));
        spawn(move || worker.run(lookout));
        Self { hub, lease: Arc::new(Lease(bell)) }
    }

    /// Also follows the files of the session with this id, from when they exist: at `transcript`, if that is given, or
    /// anywhere in the bridge's home. It does nothing once the follower has files.
    pub fn attach(&self, bridge: &Bridge, id: &str, transcript: Option<&Path>) {
        self.hub.with(|state| {
            if state.tail.as_ref().is_none_or(|tail| tail.file().is_none() && transcript.is_some()) {
                state.tail = Some(Tail::awaiting(bridge, id, transcript, state.reducer.scope().clone()));
                self.lease.0.ring(|look| look.sweep = true);
            }
        });
    }

    /// The file that the session was last found in.
    pub fn file(&self) -> Option<SessionFile> {
        self.hub.with(|state| state.tail.as_ref()?.file().cloned())
    }

    /// Adds events from hooks, a stream or a proxy. They are applied again if the files have to be read anew.
    pub fn inject(&self, events: Vec<Event>) {
        self.hub.with(|state| state.inject(events));
        self.lease.0.ring(|_| ());
    }

    /// The patches within `scope`. They begin with a snapshot, unless `after` is the number of a patch that this
    /// follower sent and it still has all since. Resume only with the scope that was used before.
    pub fn subscribe(&self, scope: Scope, after: Option<u64>) -> Subscription {
        Subscription::new(self.hub.clone(), self.lease.clone(), scope, after)
    }

    /// The session as it stands, with no more than `scope` asks for.
    pub fn session(&self, scope: &Scope) -> Session {
        self.hub.publish(|state| state.reducer.session_in(scope))
    }

    /// The whole session now, and again whenever it has changed or a heartbeat is due. Changes that come while the
    /// caller is busy become one item. It ends only if the follower is closed.
    ///
    /// Each step blocks, and copies the session. Async code, and a view of long conversations, should
    /// [`subscribe`](Self::subscribe) instead.
    pub fn states(&self) -> impl Iterator<Item = Session> + Send + use<> {
        let (follower, mut later) = (self.clone(), None::<Subscription>);
        std::iter::from_fn(move || {
            if let Some(later) = &mut later {
                block_on(later.next())?;
            }
            let (seq, session) = follower.hub.numbered(Reducer::session);
            later = Some(follower.subscribe(Scope::full(), Some(seq)).paged());
            Some(session)
        })
    }

    /// Up to `limit` of an agent's blocks from `start`, or else the last ones, with the number of the last patch that
    /// they include. `None` if the agent is unknown or its blocks are not kept.
    pub fn page(&self, agent: &str, start: Option<usize>, limit: usize) -> Option<BlockPage> {
        let (seq, page) = self.hub.numbered(|reducer| {
            let (_, total) = reducer.blocks(agent, 0..0)?;
            let start = start.unwrap_or(total.saturating_sub(limit)).min(total);
            Some((start, reducer.blocks(agent, start..start.saturating_add(limit))?))
        });
        page.map(|(start, (blocks, total))| BlockPage { agent_id: agent.into(), start, total, seq, blocks })
    }

    /// Stops following. Each subscription ends once it has given all that has changed so far.
    pub fn close(&self) {
        self.hub.publish(|_| self.lease.0.stop());
        self.hub.close();
    }
}

impl Bridge {
    /// Follows the session that [`find`](Self::find) gives, with English labels. [`Follower::start`] gives more control.
    ///
    /// ```no_run
    /// let follower = offshoot_acp_bridge::Bridge::from_env().follow("6cad96d5", offshoot_sdk::Scope::tree())?;
    /// for session in follower.states() {
    ///     println!("{} at work", session.root().subtree.working);
    /// }
    /// # Ok::<(), offshoot_acp_bridge::Error>(())
    /// ```
    pub fn follow(&self, target: impl AsRef<Path>, scope: Scope) -> Result<Follower, Error> {
        Follower::start(self, self.find(target)?, Reducer::with_scope(scope))
    }
}

struct Worker(Arc<Hub>);

impl Worker {
    fn run(&self, mut lookout: Lookout) {
        while let Some(look) = lookout.next() {
            let (found, folders) = self.0.publish(|state| {
                let found = state.look(&look);
                (found, state.tail.as_mut().filter(|tail| look.rearranged || tail.has_spread()).map(Tail::folders))
            });
            if let Some(folders) = folders {
                lookout.watch(folders);
            }
            lookout.looked(&look, found);
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Or subscribers would wait for ever on a thread that a decoder has brought down.
        if std::thread::panicking() {
            self.0.close();
        }
    }
}
