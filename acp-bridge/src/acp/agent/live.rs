//! A session that a client has open: first its history, then its changes on a thread of its own.

use std::io::Write;
use std::thread::{Scope, ScopedJoinHandle};

use futures::StreamExt;
use futures::executor::{block_on, block_on_stream};
use futures::stream::AbortHandle;

use super::rpc::Outbox;
use crate::acp::{Encoder, Form};
use crate::follow::{Follower, Subscription};

/// Patches are encoded together, up to this many, so that an agent's last words come before its outcome.
const BATCH: usize = 4096;

pub(super) struct Opened {
    pub id: String,
    encoder: Encoder,
    patches: Subscription,
}

/// Nothing more is sent for the session once this has been dropped.
pub(super) struct Live<'scope> {
    pub id: String,
    stop: AbortHandle,
    thread: Option<ScopedJoinHandle<'scope, ()>>,
}

impl Opened {
    /// Sends all that comes before the response: the history, if that is to be replayed, and the present state.
    pub fn new(id: &str, form: Form, follower: &Follower, replay: bool, outbox: &Outbox<impl Write>) -> Self {
        let (mut encoder, mut patches) =
            (Encoder::new(id, form), follower.subscribe(offshoot_sdk::Scope::full(), None));
        let (snapshot, send) = (block_on(patches.next()), |message| outbox.send(&message));
        // A snapshot always fits.
        let _ = if replay { encoder.encode(snapshot, send) } else { encoder.skip(snapshot) };
        encoder.finish_resume(send);
        Self { id: id.to_owned(), encoder, patches }
    }

    pub fn go_live<'scope, 'env>(
        self,
        outbox: &'env Outbox<impl Write + Send>,
        threads: &'scope Scope<'scope, 'env>,
    ) -> Live<'scope> {
        let Self { id, mut encoder, patches } = self;
        let (batches, stop) = futures::stream::abortable(patches.ready_chunks(BATCH));
        let thread = threads.spawn(move || {
            for batch in block_on_stream(batches) {
                if encoder.encode(batch, |message| outbox.send(&message)).is_err() || outbox.flush().is_err() {
                    return;
                }
            }
        });
        Live { id, stop, thread: Some(thread) }
    }
}

impl Drop for Live<'_> {
    fn drop(&mut self) {
        self.stop.abort();
        drop(self.thread.take().map(ScopedJoinHandle::join));
    }
}
