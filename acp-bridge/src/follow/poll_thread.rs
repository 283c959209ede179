//! The thread that polls the files of one open session and publishes its patches.

use std::sync::Arc;

use super::scheduler::{PollScheduler, SESSION_POLL_INTERVAL};
use super::shared_session::SharedSession;
use super::spawn;
use super::wake::{StopOnDrop, WakeSignal};
use crate::harness::catch_panic;

/// Starts the thread. It runs until the result is dropped, or until `on_panic` returns false.
///
/// `on_panic` is called when one of the session's decoders has panicked, before that is published.
pub(super) fn start(shared: Arc<SharedSession>, on_panic: impl Fn() -> bool + Send + 'static) -> Arc<StopOnDrop> {
    let signal = Arc::<WakeSignal>::default();
    signal.wake();
    let mut scheduler = PollScheduler::new(signal.clone(), SESSION_POLL_INTERVAL);
    spawn("offshoot-follow", move || {
        while let Some(request) = scheduler.next() {
            let poll = || {
                shared.with(|state| {
                    let found = shared.poll(state, &request);
                    if state.live.has_panicked() && !on_panic() {
                        return None;
                    }
                    shared.send(state);
                    Some((found, state.live.files().and_then(|files| files.changed_folders(&request))))
                })
            };
            match catch_panic(poll) {
                Ok(Some((found, folders))) => {
                    if let Some(folders) = folders {
                        scheduler.watch(folders);
                    }
                    scheduler.record_poll(&request, found);
                }
                Err(_) if on_panic() => scheduler.record_poll(&request, false),
                _ => break,
            }
        }
        shared.wake_subscribers();
    });
    Arc::new(StopOnDrop(signal))
}
