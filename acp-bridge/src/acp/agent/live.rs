//! Sends one open session to the client: first its history, and then its live changes from a separate thread.

use std::io::Write;
use std::thread::{Scope, ScopedJoinHandle};

use futures::StreamExt;
use futures::executor::{block_on, block_on_stream};
use futures::stream::AbortHandle;
use offshoot_sdk::PatchVersion;

use super::rpc::MessageWriter;
use crate::acp::{Encoder, Form};
use crate::follow::{Follower, Subscription};

/// Up to this many waiting patches are encoded together, so that an agent's last message is sent before its outcome.
const MAX_BATCH_PATCHES: usize = 4096;

/// A session whose history has been sent or skipped, and whose live changes are not being sent yet.
pub(super) struct OpenedSession {
    pub id: String,
    encoder: Encoder,
    patches: Subscription,
    /// Gives the content of large attachments, which patches leave out.
    follower: Follower,
}

/// A session whose changes a thread is sending. Dropping this value stops the thread and waits for it.
pub(super) struct StreamingSession<'scope> {
    pub id: String,
    stop: AbortHandle,
    thread: Option<ScopedJoinHandle<'scope, ()>>,
}

impl OpenedSession {
    /// Sends everything that must precede the response: the history if `replay` is set, and the current state.
    pub fn new(id: &str, form: Form, follower: &Follower, replay: bool, writer: &MessageWriter<impl Write>) -> Self {
        let mut encoder = Encoder::new(id, form);
        let mut patches = follower.subscribe(offshoot_sdk::Scope::full(), None).patch_version(PatchVersion::V2);
        let snapshot = block_on(patches.next());
        let send = |message| writer.send(&message);
        let fetch = |data_id: &str| follower.attachment(data_id);
        // Applying a snapshot cannot fail.
        let _ = if replay { encoder.encode_with_attachments(snapshot, fetch, send) } else { encoder.skip(snapshot) };
        encoder.finish_resume(send);
        Self { id: id.to_owned(), encoder, patches, follower: follower.clone() }
    }

    pub fn start_streaming<'scope, 'env>(
        self,
        writer: &'env MessageWriter<impl Write + Send>,
        threads: &'scope Scope<'scope, 'env>,
    ) -> StreamingSession<'scope> {
        let Self { id, mut encoder, patches, follower } = self;
        let (batches, stop) = futures::stream::abortable(patches.ready_chunks(MAX_BATCH_PATCHES));
        let thread = threads.spawn(move || {
            let fetch = |data_id: &str| follower.attachment(data_id);
            let send = |message| writer.send(&message);
            for batch in block_on_stream(batches) {
                if encoder.encode_with_attachments(batch, fetch, send).is_err() || writer.flush().is_err() {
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
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
