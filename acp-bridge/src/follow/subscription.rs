//! `Subscription`: one subscriber's stream of patches. It reads them from the session's backlog, removes what lies
//! outside the subscriber's scope, and translates the labels.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures::executor::block_on;
use futures::{Stream, StreamExt};
use offshoot_sdk::{AgentId, Body, Change, Patch, Scope, Session};

use super::backlog::BacklogEntry;
use super::follower::Follower;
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
}

impl Follower {
    /// The patches within `scope`. They begin with a snapshot, unless `after` is the number of a patch that this
    /// follower sent and it still has all later ones. Resume only with the scope that was used before.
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
            later_patches = Some(follower.subscribe(Scope::full(), Some(seq)).paged());
            Some(session)
        })
    }
}

impl Subscription {
    fn new(follower: Follower, scope: Scope, after: Option<u64>) -> Self {
        let mut backlog = lock(&follower.shared.backlog);
        let language = backlog.language_index(follower.translation.target());
        let heartbeats_seen = backlog.heartbeat_count(language);
        drop(backlog);
        Self { follower, scope, seq: after, language, heartbeats_seen, paged: false }
    }

    /// Leaves all blocks out of the snapshots, for a client that loads them [by the page](super::Follower::page).
    #[must_use]
    pub fn paged(mut self) -> Self {
        self.paged = true;
        self
    }

    /// Whether the blocks of an agent with these names are wanted, and whether their raw JSON is wanted too.
    fn wants(&self, names: &[AgentId]) -> (bool, bool) {
        let name = names.iter().find(|name| self.scope.wants_blocks(name));
        (name.is_some(), name.is_some_and(|name| self.scope.wants_raw(name)))
    }

    fn filter_by_scope(&mut self, entry: &BacklogEntry) -> Option<Patch> {
        let (blocks, raw) = self.wants(&entry.names);
        // The scope names the agent by an alias that has only now arrived, so its earlier blocks were never sent.
        if entry.former_names.as_ref().is_some_and(|former| self.wants(former) != (blocks, raw)) {
            self.seq = None;
            return None;
        }
        self.seq = Some(entry.patch.seq);
        if !blocks && matches!(entry.patch.change, Change::Block { .. } | Change::Text { .. }) {
            return None;
        }
        let mut patch = entry.patch.clone();
        match &mut patch.change {
            Change::Agent { agent, .. } if !blocks => agent.blocks = None,
            Change::Block { block, .. } if !raw => {
                if let Body::Tool(tool) = &mut block.body {
                    tool.shorten();
                }
            }
            _ => {}
        }
        Some(patch)
    }

    fn poll_untranslated(&mut self, context: &mut Context<'_>) -> Poll<Option<Patch>> {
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
            let Some(entry) = backlog.entry_after(seq) else { break };
            drop(backlog);
            if let Some(patch) = self.filter_by_scope(&entry) {
                return Poll::Ready(Some(patch));
            }
        }
        let scope = if self.paged { &Scope::tree() } else { &self.scope };
        let Some(snapshot) = self.follower.shared.snapshot(scope, context.waker()) else { return Poll::Pending };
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
