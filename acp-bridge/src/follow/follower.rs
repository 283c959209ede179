//! The handle of a followed session, and its thread.

use std::path::Path;
use std::sync::Arc;

use futures::StreamExt;
use futures::executor::block_on;
use offshoot_sdk::{Event, Reducer, Scope, Session};

use super::file_tail::FileTail;
use super::page::BlockPage;
use super::scheduler::{PollScheduler, SESSION_POLL_INTERVAL};
use super::shared_session::SharedSession;
use super::spawn;
use super::subscription::Subscription;
use super::wake::{StopOnDrop, WakeSignal};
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
    shared: Arc<SharedSession>,
    stop_on_drop: Arc<StopOnDrop>,
}

impl Follower {
    /// Reads what the session has so far, before it returns, and then follows it. The reducer's scope is the most that
    /// a subscriber can get, and its catalog is the language of labels and heartbeats.
    pub fn start(bridge: &Bridge, file: SessionFile, mut reducer: Reducer) -> Result<Self, Error> {
        let tail = FileTail::open(bridge, file, reducer.scope().clone(), &mut |event| reducer.apply(event))?;
        Ok(Self::run(SharedSession::new(reducer, Some(tail))))
    }

    /// A session that is told by [`inject`](Self::inject) alone, until files are [`attach`](Self::attach)ed.
    pub fn without_files(reducer: Reducer) -> Self {
        Self::run(SharedSession::new(reducer, None))
    }

    fn run(shared: SharedSession) -> Self {
        let (shared, wake_signal) = (Arc::new(shared), Arc::<WakeSignal>::default());
        shared.publish(|_| ());
        wake_signal.notify(|_| ());
        let (worker, scheduler) =
            (FollowerThread(shared.clone()), PollScheduler::new(wake_signal.clone(), SESSION_POLL_INTERVAL));
        spawn(move || worker.run(scheduler));
        Self { shared, stop_on_drop: Arc::new(StopOnDrop(wake_signal)) }
    }

    /// Also follows the files of the session with this id, from when they exist: at `transcript`, if that is given, or
    /// anywhere in the bridge's home. It does nothing once the follower has files.
    pub fn attach(&self, bridge: &Bridge, id: &str, transcript: Option<&Path>) {
        self.shared.with(|state| {
            if state.tail.as_ref().is_none_or(|tail| tail.file().is_none() && transcript.is_some()) {
                state.tail = Some(FileTail::awaiting(bridge, id, transcript, state.reducer.scope().clone()));
                self.stop_on_drop.0.notify(|request| request.poll_all = true);
            }
        });
    }

    /// The file that the session was last found in.
    pub fn file(&self) -> Option<SessionFile> {
        self.shared.with(|state| state.tail.as_ref()?.file().cloned())
    }

    /// Adds events from hooks, a stream or a proxy. They are applied again if the files have to be read anew.
    pub fn inject(&self, events: Vec<Event>) {
        self.shared.with(|state| state.inject(events));
        self.stop_on_drop.0.notify(|_| ());
    }

    /// The patches within `scope`. They begin with a snapshot, unless `after` is the number of a patch that this
    /// follower sent and it still has all since. Resume only with the scope that was used before.
    pub fn subscribe(&self, scope: Scope, after: Option<u64>) -> Subscription {
        Subscription::new(self.shared.clone(), self.stop_on_drop.clone(), scope, after)
    }

    /// The session as it stands, with no more than `scope` asks for.
    pub fn session(&self, scope: &Scope) -> Session {
        self.shared.publish(|state| state.reducer.session_in(scope))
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
            let (seq, session) = follower.shared.numbered(Reducer::session);
            later = Some(follower.subscribe(Scope::full(), Some(seq)).paged());
            Some(session)
        })
    }

    /// Up to `limit` of an agent's blocks from `start`, or else the last ones, with the number of the last patch that
    /// they include. `None` if the agent is unknown or its blocks are not kept.
    pub fn page(&self, agent: &str, start: Option<usize>, limit: usize) -> Option<BlockPage> {
        let (seq, page) = self.shared.numbered(|reducer| {
            let (_, total) = reducer.blocks(agent, 0..0)?;
            let start = start.unwrap_or(total.saturating_sub(limit)).min(total);
            Some((start, reducer.blocks(agent, start..start.saturating_add(limit))?))
        });
        page.map(|(start, (blocks, total))| BlockPage { agent_id: agent.into(), start, total, seq, blocks })
    }

    /// Stops following. Each subscription ends once it has given all that has changed so far.
    pub fn close(&self) {
        self.shared.publish(|_| self.stop_on_drop.0.stop());
        self.shared.close();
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

struct FollowerThread(Arc<SharedSession>);

impl FollowerThread {
    fn run(&self, mut scheduler: PollScheduler) {
        while let Some(request) = scheduler.next() {
            let (found, folders) = self.0.publish(|state| {
                let found = state.poll(&request);
                (
                    found,
                    state
                        .tail
                        .as_mut()
                        .filter(|tail| request.entries_changed || tail.tracks_new_files())
                        .map(FileTail::folders),
                )
            });
            if let Some(folders) = folders {
                scheduler.watch(folders);
            }
            scheduler.record_poll(&request, found);
        }
    }
}

impl Drop for FollowerThread {
    fn drop(&mut self) {
        // Or subscribers would wait for ever on a thread that a decoder has brought down.
        if std::thread::panicking() {
            self.0.close();
        }
    }
}
