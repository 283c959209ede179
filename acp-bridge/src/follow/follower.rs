//! `Follower`: the public handle of one live session. Callers read the session through it, and subscribe to its
//! patches.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::RefUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offshoot_sdk::{AttachmentData, Catalog, Event, Export, Reducer, Scope, Session, Translation};

use super::loading::Demand;
use super::lock;
use super::page::BlockPage;
use super::poll_thread;
use super::shared_session::SharedSession;
use super::wake::StopOnDrop;
use crate::live::{FileTail, LiveSession};
use crate::{Bridge, Error, SessionFile};

/// Replays a session and then follows it: appended records, new children at any depth, sidecars and team files.
///
/// A follower reads only new bytes, and holds back a half-written line. If a transcript is cut, replaced or archived,
/// it finds the session again and sends a new snapshot. If the session is deleted, the last state is kept. Clones share
/// one session, and the thread stops when the last clone and subscription are dropped.
///
/// A follower that you [`start`](Self::start) reads only files. One that a `Monitor` opens also gets what hooks and
/// proxies say.
///
/// Methods other than [`subscribe`](Self::subscribe) wait while the thread is reading, which takes long only when a
/// large file was replaced, or when a session that was opened lazily has to be read.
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
#[doc(alias("tail", "watch"))]
pub struct Follower {
    pub(super) shared: Arc<SharedSession>,
    pub(super) thread: Arc<StopOnDrop>,
    /// Shared by the clones of this handle, but not by other handles that a monitor has opened for the same session.
    closed: Arc<AtomicBool>,
    /// From the reducer's language to this handle's.
    pub(super) translation: Translation,
    /// Keeps alive the monitor that feeds the session, and is `None` for a follower that was started alone.
    #[cfg_attr(not(feature = "hooks"), allow(dead_code))]
    pub(super) monitor: Option<Arc<dyn Debug + Send + Sync + RefUnwindSafe>>,
}

impl Follower {
    /// Reads what the session has so far, before it returns, and then follows it. The reducer's scope is the most that
    /// a subscriber can get, and its catalog is the language of labels and heartbeats.
    ///
    /// If a decoder panics, the follower is closed, and the [`session`](Self::session) has a diagnostic that says so.
    pub fn start(bridge: &Bridge, file: SessionFile, reducer: Reducer) -> Result<Self, Error> {
        let mut live = LiveSession::unloaded(FileTail::of_file(bridge, file));
        live.load(reducer)?;
        Ok(Self::standalone(live))
    }

    /// A session that gets its events only from [`inject`](Self::inject), until files are [`attach`](Self::attach)ed.
    pub fn without_files(reducer: Reducer) -> Self {
        Self::standalone(LiveSession::without_files(reducer))
    }

    fn standalone(live: LiveSession) -> Self {
        let shared = Arc::new(SharedSession::standalone(live));
        shared.publish(|_| ());
        let closed = Arc::<AtomicBool>::default();
        let thread_closed = closed.clone();
        // Nothing more will be read after a panic, so subscribers must not wait for more.
        let thread = poll_thread::start(shared.clone(), move || {
            thread_closed.store(true, Ordering::SeqCst);
            false
        });
        Self { closed, ..Self::of_shared(shared, thread) }
    }

    pub(super) fn of_shared(shared: Arc<SharedSession>, thread: Arc<StopOnDrop>) -> Self {
        let translation = Translation::new(&shared.catalog, &shared.catalog);
        Self { shared, thread, closed: Arc::default(), translation, monitor: None }
    }

    /// A clone that gives labels and heartbeats in another language. The session is still held and read only once.
    #[must_use]
    #[doc(alias("catalog", "locale"))]
    pub fn in_language(&self, catalog: &Catalog) -> Self {
        Self { translation: Translation::new(&self.shared.catalog, catalog), ..self.clone() }
    }

    /// Also follows the files of the session with this id, as soon as they exist. They are looked for at `transcript`,
    /// if that is given, and anywhere in the bridge's home. This does nothing if the follower already has files.
    pub fn attach(&self, bridge: &Bridge, id: &str, transcript: Option<&Path>) {
        self.shared.with(|state| {
            if state.live.files().is_none_or(|files| files.file().is_none() && transcript.is_some()) {
                let mut files = FileTail::of_id(bridge, None, id);
                if let Some(path) = transcript {
                    files.set_announced_path(path.to_owned());
                }
                state.live.attach(files);
                self.thread.0.notify(|request| request.poll_all = true);
            }
        });
    }

    /// The file in which the session was last found.
    pub fn file(&self) -> Option<SessionFile> {
        self.shared.with(|state| state.live.files()?.file().cloned())
    }

    /// Adds events from hooks, a stream or a proxy. They are applied again whenever the files are read from their
    /// start.
    pub fn inject(&self, events: Vec<Event>) {
        self.shared.with(|state| state.live.push(events));
        self.thread.0.wake();
    }

    /// Identifies the sequence that this follower's patch numbers belong to, in its language.
    ///
    /// A server sends it to a client together with each patch's number, and resumes the client's stream only if the
    /// epoch is still the same. The epoch differs after a restart of the process, and in any other session.
    pub fn epoch(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (self.shared.epoch, self.translation.target().language()).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// The session as it is now, with no more than `scope` asks for.
    pub fn session(&self, scope: &Scope) -> Session {
        self.numbered_session(scope).1
    }

    pub(super) fn numbered_session(&self, scope: &Scope) -> (u64, Session) {
        let (seq, mut session) = self.shared.numbered(Demand::of(scope, false), |reducer| reducer.session_in(scope));
        self.translation.session(&mut session);
        (seq, session)
    }

    /// Up to `limit` of an agent's blocks from `start`, or else its last blocks. The page has the number of the last
    /// patch that it includes. `None` if the agent is unknown or its blocks are not kept.
    pub fn page(&self, agent: &str, start: Option<usize>, limit: usize) -> Option<BlockPage> {
        let range = |total: usize| {
            let start = start.unwrap_or(total.saturating_sub(limit)).min(total);
            start..start.saturating_add(limit).min(total)
        };
        let (page, seq) = self.shared.with(|state| {
            let page = self.shared.blocks(state, agent, range);
            (page, lock(&self.shared.backlog).seq)
        });
        let (mut blocks, total) = page?;
        for block in &mut blocks {
            self.translation.block(block);
        }
        Some(BlockPage { agent_id: agent.into(), start: range(total).start, total, seq, blocks })
    }

    /// The content of the attachment that has this [`data_id`](offshoot_sdk::Attachment::data_id). `None` if the
    /// session has no such attachment, or no longer keeps its content.
    pub fn attachment(&self, data_id: &str) -> Option<AttachmentData> {
        self.shared.with_conversation(|reducer| reducer.attachment(data_id))
    }

    /// The session as it is now, with all the detail that this follower keeps. [`SessionFile::export`] has more if the
    /// follower's scope shortens the output of tools.
    pub fn export(&self) -> Export {
        let mut export = self.shared.with_conversation(Reducer::export);
        self.translation.session(&mut export.session);
        export
    }

    /// Stops following. Each subscription of this follower and its clones ends after it has given all changes so far.
    ///
    /// Others who have opened the same session through a monitor are not affected.
    pub fn close(&self) {
        self.shared.publish(|_| {
            if self.shared.is_standalone() {
                self.thread.0.stop();
            }
        });
        self.closed.store(true, Ordering::SeqCst);
        self.shared.wake_subscribers();
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::SeqCst)
    }
}

impl Bridge {
    /// Follows the session that [`find`](Self::find) gives, with English labels. [`Follower::start`] gives more
    /// control.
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
