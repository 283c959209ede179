//! `Subscription`: one subscriber's stream of patches. It reads them from the session's backlog, and removes what lies
//! outside the subscriber's scope.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::Stream;
use offshoot_sdk::{AgentId, Body, Change, Patch, Scope};

use super::backlog::BacklogEntry;
use super::lock;
use super::shared_session::SharedSession;
use super::wake::StopOnDrop;

/// A snapshot, then numbered patches and heartbeats. The follower keeps running while a subscription exists.
///
/// Numbers rise, with gaps where a patch lies outside the scope. A subscriber that falls far behind gets a new snapshot,
/// and costs the others nothing. Polling it never waits for a file. It ends only if the follower is closed.
#[derive(Debug)]
pub struct Subscription {
    shared: Arc<SharedSession>,
    scope: Scope,
    /// The number of the last patch that was sent or skipped. If this is `None`, a snapshot is sent next.
    seq: Option<u64>,
    heartbeat_count: u64,
    paged: bool,
    _stop_on_drop: Arc<StopOnDrop>,
}

impl Subscription {
    pub(super) fn new(
        shared: Arc<SharedSession>,
        stop_on_drop: Arc<StopOnDrop>,
        scope: Scope,
        after: Option<u64>,
    ) -> Self {
        let heartbeat_count = lock(&shared.backlog).heartbeat_count;
        Self { shared, scope, seq: after, heartbeat_count, paged: false, _stop_on_drop: stop_on_drop }
    }

    /// Leaves all blocks out of its snapshots, for a client that takes them [by the page](super::Follower::page).
    #[must_use]
    pub fn paged(mut self) -> Self {
        self.paged = true;
        self
    }

    /// Whether the blocks of an agent with these names are wanted, and whether they are wanted whole.
    fn wants(&self, names: &[AgentId]) -> (bool, bool) {
        let name = names.iter().find(|name| self.scope.wants_blocks(name));
        (name.is_some(), name.is_some_and(|name| self.scope.wants_raw(name)))
    }

    fn filter_by_scope(&mut self, entry: &BacklogEntry) -> Option<Patch> {
        let (blocks, raw) = self.wants(&entry.names);
        // The scope named the agent by an alias that has only now arrived, so its earlier blocks were never sent.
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
}

impl Stream for Subscription {
    type Item = Patch;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Patch>> {
        let this = self.get_mut();
        while let Some(seq) = this.seq {
            let mut backlog = lock(&this.shared.backlog);
            if seq == backlog.seq {
                return match backlog.heartbeat_after(&mut this.heartbeat_count) {
                    Some(heartbeat) => Poll::Ready(Some(Patch::new(seq, Change::Heartbeat(heartbeat)))),
                    None if backlog.closed => Poll::Ready(None),
                    None => {
                        backlog.wake_later(context.waker());
                        Poll::Pending
                    }
                };
            }
            let Some(entry) = backlog.entry_after(seq) else { break };
            drop(backlog);
            if let Some(patch) = this.filter_by_scope(&entry) {
                return Poll::Ready(Some(patch));
            }
        }
        let scope = if this.paged { &Scope::tree() } else { &this.scope };
        let Some(snapshot) = this.shared.snapshot(scope, context.waker()) else { return Poll::Pending };
        this.seq = Some(snapshot.seq);
        Poll::Ready(Some(snapshot))
    }
}
