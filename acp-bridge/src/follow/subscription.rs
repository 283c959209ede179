//! `Subscription`: one subscriber's stream of patches. It reads them from the session's backlog, removes what lies
//! outside the subscriber's scope, and translates the labels.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures::executor::block_on;
use futures::{Stream, StreamExt};
use offshoot_sdk::{Change, Patch, PatchVersion, Scope, Session};

use super::backlog::{BacklogEntry, BlockDetail, Registration, is_new_in_v2, shorten};
use super::follower::Follower;
use super::loading::Demand;
use super::lock;

/// A snapshot, then numbered patches and heartbeats. The follower keeps running while a subscription exists.
///
/// Numbers rise, with gaps where a patch lies outside the scope. A subscriber that falls far behind gets a new
/// snapshot, and does not delay the others. Polling the stream never waits for a file. It ends only if the follower is
/// closed.
#[derive(Debug)]
pub struct Subscription {
    follower: Follower,
    scope: Scope,
    /// The number of the last patch that was sent or skipped. If this is `None`, a snapshot is sent next.
    seq: Option<u64>,
    /// The backlog's index of the subscriber's language.
    language: usize,
    heartbeats_seen: u64,
    paged: bool,
    /// Whether the session has been told what this subscriber needs.
    has_requested: bool,
    /// Present if the subscriber needs version 1 patches.
    v1_registration: Option<Registration>,
}

impl Follower {
    /// The patches within `scope`. They begin with a snapshot, unless `after` is the number of a patch that this
    /// follower sent and it still has all later ones. Resume only with the scope that was used before.
    ///
    /// The patches are those of version 1, unless you ask for a later [version](Subscription::patch_version).
    pub fn subscribe(&self, scope: Scope, after: Option<u64>) -> Subscription {
        Subscription::new(self.clone(), scope, after)
    }

    /// The whole session now, and again whenever it has changed or a heartbeat is due. Changes that come while the
    /// caller is busy become one item. The iterator ends only if the follower is closed.
    ///
    /// Each step blocks, and copies the session. Async code, and a view of long conversations, should
    /// [`subscribe`](Self::subscribe) instead.
    pub fn states(&self) -> impl Iterator<Item = Session> + Send + use<> {
        let follower = self.clone();
        let mut later_patches = None::<Subscription>;
        std::iter::from_fn(move || {
            if let Some(patches) = &mut later_patches {
                block_on(patches.next())?;
            }
            let (seq, session) = follower.numbered_session(&Scope::full());
            later_patches = Some(follower.subscribe(Scope::full(), Some(seq)).patch_version(PatchVersion::V2).paged());
            Some(session)
        })
    }
}

impl Subscription {
    fn new(follower: Follower, scope: Scope, after: Option<u64>) -> Self {
        let mut backlog = lock(&follower.shared.backlog);
        let language = backlog.language_index(follower.translation.target());
        let heartbeats_seen = backlog.heartbeat_count(language);
        let v1_registration = Some(backlog.v1_subscribers.register(scope.clone()));
        drop(backlog);
        Self {
            follower,
            scope,
            seq: after,
            language,
            heartbeats_seen,
            paged: false,
            has_requested: false,
            v1_registration,
        }
    }

    /// Leaves all blocks out of the snapshots, for a client that loads them [by the page](super::Follower::page).
    #[must_use]
    pub fn paged(mut self) -> Self {
        self.paged = true;
        self
    }

    /// Sets the types of patch that the subscriber understands. The default is [`PatchVersion::V1`].
    ///
    /// Prefer [`PatchVersion::V2`], which [`Session::apply`] understands. In version 1, each chunk of a command's
    /// output repeats all of the output so far.
    #[must_use]
    pub fn patch_version(mut self, version: PatchVersion) -> Self {
        let mut backlog = lock(&self.follower.shared.backlog);
        if let Some(registration) = self.v1_registration.take() {
            backlog.v1_subscribers.unregister(&registration);
        }
        if version == PatchVersion::V1 {
            self.v1_registration = Some(backlog.v1_subscribers.register(self.scope.clone()));
        }
        drop(backlog);
        self
    }

    /// Moves past an entry, and returns its patch for this subscriber, if it has one. If no patch can bring the
    /// subscriber up to date, a snapshot is sent next.
    fn take_entry(&mut self, seq: u64, entry: &BacklogEntry) -> Option<Patch> {
        if entry.changes_block_detail(&self.scope) {
            self.seq = None;
            return None;
        }
        self.seq = Some(seq);
        let change = entry.change_for(&self.scope)?;
        let mut change = if self.v1_registration.is_some() && is_new_in_v2(change) {
            let Some(v1_form) = lock(&self.follower.shared.backlog).v1_form(seq) else {
                self.seq = None;
                return None;
            };
            Change::clone(&v1_form)
        } else {
            change.clone()
        };
        match (entry.block_detail(&self.scope), &mut change) {
            (BlockDetail::None, Change::Agent { agent, .. } | Change::AgentUpdate { agent, .. }) => agent.blocks = None,
            (BlockDetail::Shortened, change) => shorten(change),
            _ => {}
        }
        Some(Patch::new(seq, change))
    }

    fn poll_untranslated(&mut self, context: &mut Context<'_>) -> Poll<Option<Patch>> {
        let demand = Demand::of(&self.scope, self.paged);
        let is_first_poll = !std::mem::replace(&mut self.has_requested, true);
        if is_first_poll && demand > Demand::Tree && !self.follower.shared.is_standalone() {
            self.follower.shared.request(demand);
            self.follower.thread.0.wake();
        }
        while let Some(seq) = self.seq {
            let mut backlog = lock(&self.follower.shared.backlog);
            if seq == backlog.seq {
                return match backlog.heartbeat_after(self.language, &mut self.heartbeats_seen) {
                    Some(heartbeat) => Poll::Ready(Some(Patch::new(seq, Change::Heartbeat(heartbeat)))),
                    None if self.follower.is_closed() => Poll::Ready(None),
                    None => {
                        backlog.wake_later(context.waker());
                        Poll::Pending
                    }
                };
            }
            let Some(entry) = seq.checked_add(1).and_then(|next| backlog.entry(next)) else { break };
            drop(backlog);
            if let Some(patch) = self.take_entry(seq + 1, &entry) {
                return Poll::Ready(Some(patch));
            }
        }
        let scope = if self.paged { &Scope::tree() } else { &self.scope };
        let Some(snapshot) = self.follower.shared.snapshot(scope, demand, context.waker()) else {
            return Poll::Pending;
        };
        self.seq = Some(snapshot.seq);
        Poll::Ready(Some(snapshot))
    }
}

impl Stream for Subscription {
    type Item = Patch;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Patch>> {
        let this = self.get_mut();
        let mut next = this.poll_untranslated(context);
        if let Poll::Ready(Some(patch)) = &mut next {
            this.follower.translation.patch(patch);
        }
        next
    }
}
