//! `FileSource`: follows a session's files on a thread, and gives their events to a caller that has its own reducer.

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::mpsc;
use futures::executor::block_on;
use futures::{SinkExt, StreamExt};
use offshoot_sdk::source::EventSource;
use offshoot_sdk::{Event, Scope};

use super::scheduler::{PollScheduler, SESSION_POLL_INTERVAL};
use super::spawn;
use super::wake::{StopOnDrop, WakeSignal};
use crate::live::FileTail;
use crate::{Bridge, SessionFile};

/// Bounds what is held for a consumer that is slower than the reading.
const BATCH: usize = 4096;

/// The events of a session's files: all so far, and then each as it is written. It never ends.
///
/// Reading waits for a slow consumer, and stops when the source is dropped. A transcript that is cut, replaced or
/// archived gives a [`Reset`](offshoot_sdk::EventKind::Reset) and then the whole session again.
///
/// ```no_run
/// use offshoot_acp_bridge::Bridge;
/// use offshoot_acp_bridge::follow::FileSource;
/// use offshoot_sdk::{Reducer, Scope, source};
///
/// let bridge = Bridge::from_env();
/// let events = FileSource::new(&bridge, bridge.find("6cad96d5")?, Scope::full());
/// let patches = source::patches(events, Reducer::new());
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
#[derive(Debug)]
pub struct FileSource {
    batches: mpsc::Receiver<io::Result<Vec<Event>>>,
    _stop_on_drop: StopOnDrop,
}

impl FileSource {
    /// Begins to read, on a thread of its own. If the session's own file cannot be read, the first answer is an error.
    pub fn new(bridge: &Bridge, file: SessionFile, scope: Scope) -> Self {
        let (sender, batches) = mpsc::channel(0);
        let wake_signal = Arc::<WakeSignal>::default();
        let bridge = bridge.clone();
        let mut scheduler = PollScheduler::new(wake_signal.clone(), SESSION_POLL_INTERVAL);
        spawn("offshoot-follow", move || {
            let mut out = Batcher { sender, events: Vec::new() };
            let mut tail = FileTail::of_file(&bridge, file);
            tail.set_scope(scope);
            if let Err(error) = tail.start(&mut |event| out.push(event)) {
                return out.send(Err(io::Error::other(error)));
            }
            out.flush();
            while let Some(request) = scheduler.next() {
                let found = tail.poll(&request, &mut |event| out.push(event));
                out.flush();
                if let Some(folders) = tail.changed_folders(&request) {
                    scheduler.watch(folders);
                }
                scheduler.record_poll(&request, found);
            }
        });
        Self { batches, _stop_on_drop: StopOnDrop(wake_signal) }
    }
}

#[async_trait]
impl EventSource for FileSource {
    async fn next_events(&mut self) -> io::Result<Option<Vec<Event>>> {
        self.batches.next().await.transpose()
    }
}

struct Batcher {
    sender: mpsc::Sender<io::Result<Vec<Event>>>,
    events: Vec<Event>,
}

impl Batcher {
    fn push(&mut self, event: Event) {
        self.events.push(event);
        if self.events.len() == BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if !self.events.is_empty() {
            let events = std::mem::take(&mut self.events);
            self.send(Ok(events));
        }
    }

    /// An error is ignored, because sending fails only when the source was dropped, which also stops the thread.
    fn send(&mut self, batch: io::Result<Vec<Event>>) {
        block_on(self.sender.send(batch)).ok();
    }
}
