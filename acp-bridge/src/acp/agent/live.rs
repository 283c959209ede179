//! A session that a client has open: first its history, then its changes on a thread of its own.

use std::io::Write;
use std::thread::{Scope, ScopedJoinHandle};

use futures::StreamExt;
use futures::executor::{block_on, block_on_stream};
use futures::stream::AbortHandle;

use super::rpc::MessageWriter;
use crate::acp::{Encoder, Form};
use crate::follow::{Follower, Subscription};

/// Patches are encoded together, up to this many, so that an agent's last words come before its outcome.
const MAX_BATCH_PATCHES: usize = 4096;

pub(super) struct OpenedSession {
    pub id: String,
    encoder: Encoder,
    patches: Subscription,
}

/// Nothing more is sent for the session once this has been dropped.
pub(super) struct StreamingSession<'scope> {
    pub id: String,
    stop: AbortHandle,
    thread: Option<ScopedJoinHandle<'scope, ()>>,
}

impl OpenedSession {
    /// Sends all that comes before the response: the history, if that is to be replayed, and the present state.
    pub fn new(id: &str, form: Form, follower: &Follower, replay: bool, writer: &MessageWriter<impl Write>) -> Self {
        let (mut encoder, mut patches) =
            (Encoder::new(id, form), follower.subscribe(offshoot_sdk::Scope::full(), None));
        let (snapshot, send) = (block_on(patches.next()), |message| writer.send(&message));
        // A snapshot always fits.
        let _ = if replay { encoder.encode(snapshot, send) } else { encoder.skip(snapshot) };
        encoder.finish_resume(send);
        Self { id: id.to_owned(), encoder, patches }
    }

    pub fn start_streaming<'scope, 'env>(
        self,
        writer: &'env MessageWriter<impl Write + Send>,
        threads: &'scope Scope<'scope, 'env>,
    ) -> StreamingSession<'scope> {
        let Self { id, mut encoder, patches } = self;
        let (batches, stop) = futures::stream::abortable(patches.ready_chunks(MAX_BATCH_PATCHES));
        let thread = threads.spawn(move || {
            for batch in block_on_stream(batches) {
                if encoder.encode(batch, |message| writer.send(&message)).is_err() || writer.flush().is_err() {
                    return;
                }
            }
        });
        StreamingSession { id, stop, thread: Some(thread) }
    }
}

impl Drop for StreamingSession<'_> {
    fn drop(&mut self) {
        self.stop.abort();
        drop(self.thread.take().map(ScopedJoinHandle::join));
    }
}
