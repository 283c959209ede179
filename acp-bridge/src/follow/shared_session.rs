//! What a follower's thread, its handles and its subscribers share.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::task::Waker;
use std::time::UNIX_EPOCH;

use offshoot_sdk::limits::MAX_INJECTED_EVENTS;
use offshoot_sdk::liveness::Pulse;
use offshoot_sdk::{Event, EventKind, Patch, Reducer, Scope};

use super::backlog::Backlog;
use super::file_tail::FileTail;
use super::wake::PollRequest;
use super::{lock, now};

#[derive(Debug)]
pub(super) struct SharedSession {
    /// Held while files are read, which can take long. Whoever needs both locks takes this one first.
    state: Mutex<SessionState>,
    pub backlog: Mutex<Backlog>,
}

#[derive(Debug)]
pub(super) struct SessionState {
    pub reducer: Reducer,
    pub tail: Option<FileTail>,
    pulse: Pulse,
    injected: VecDeque<Event>,
}

impl SessionState {
    pub fn inject(&mut self, events: Vec<Event>) {
        self.injected.extend(events.iter().cloned());
        self.injected.drain(..self.injected.len().saturating_sub(MAX_INJECTED_EVENTS));
        self.reducer.extend(events);
    }

    pub fn poll(&mut self, request: &PollRequest) -> bool {
        let Self { reducer, tail: Some(tail), injected, .. } = self else { return false };
        let mut was_reset = false;
        let found = tail.poll(request, &mut |event| {
            was_reset |= matches!(event.kind, EventKind::Reset);
            reducer.apply(event);
        });
        if was_reset {
            reducer.extend(injected.iter().cloned());
        }
        found
    }
}

impl SharedSession {
    pub fn new(reducer: Reducer, tail: Option<FileTail>) -> Self {
        let state =
            SessionState { pulse: Pulse::new(reducer.labels().clone()), reducer, tail, injected: VecDeque::new() };
        // Numbers start from the clock, so that one from an earlier follower is never taken for one of these.
        // No patch is made in under a microsecond.
        let backlog = Backlog::after(UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64);
        Self { state: Mutex::new(state), backlog: Mutex::new(backlog) }
    }

    /// Works on the session. What changes is sent by the next [`publish`](Self::publish).
    pub fn with<T>(&self, work: impl FnOnce(&mut SessionState) -> T) -> T {
        let mut state = lock(&self.state);
        let result = work(&mut state);
        self.release(state, false);
        result
    }

    /// Works on the session, and sends all that has changed.
    pub fn publish<T>(&self, work: impl FnOnce(&mut SessionState) -> T) -> T {
        let mut state = lock(&self.state);
        let result = work(&mut state);
        let sent = self.send(&mut state);
        self.release(state, sent);
        result
    }

    /// Reads the session as of the last patch, and gives that patch's number too.
    pub fn numbered<T>(&self, read: impl FnOnce(&mut Reducer) -> T) -> (u64, T) {
        self.read_numbered(lock(&self.state), read)
    }

    fn read_numbered<T>(
        &self,
        mut state: MutexGuard<'_, SessionState>,
        read: impl FnOnce(&mut Reducer) -> T,
    ) -> (u64, T) {
        let sent = self.send(&mut state);
        let seq = lock(&self.backlog).seq;
        let result = read(&mut state.reducer);
        self.release(state, sent);
        (seq, result)
    }

    /// The session under the number of the last patch. If it is in use, `waker` is woken when it is free.
    pub fn snapshot(&self, scope: &Scope, waker: &Waker) -> Option<Patch> {
        let mut backlog = lock(&self.backlog);
        let state = match self.state.try_lock() {
            Ok(state) => state,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                backlog.awaited = true;
                backlog.wake_later(waker);
                return None;
            }
        };
        drop(backlog);
        let (seq, session) = self.read_numbered(state, |reducer| reducer.session_in(scope));
        Some(Patch::new(seq, session.into()))
    }

    pub fn close(&self) {
        let mut backlog = lock(&self.backlog);
        backlog.closed = true;
        wake(backlog);
    }

    /// Returns whether there was anything to send.
    fn send(&self, state: &mut SessionState) -> bool {
        let now = now();
        state.reducer.set_now(now);
        // Each subscriber takes a snapshot of its own, so this one only has to name the agents.
        let patches = state.reducer.drain_in(&Scope::tree());
        patches.iter().for_each(|patch| state.pulse.observe(patch, now));
        let heartbeat = state.pulse.poll(now);
        let (any, mut backlog) = (!patches.is_empty() || heartbeat.is_some(), lock(&self.backlog));
        patches.into_iter().for_each(|patch| backlog.push(patch.change, now));
        heartbeat.into_iter().for_each(|heartbeat| backlog.push_heartbeat(heartbeat));
        any
    }

    fn release(&self, state: MutexGuard<'_, SessionState>, sent: bool) {
        drop(state);
        let backlog = lock(&self.backlog);
        if sent || backlog.awaited {
            wake(backlog);
        }
    }
}

fn wake(mut backlog: MutexGuard<'_, Backlog>) {
    let wakers = backlog.take_wakers();
    drop(backlog);
    wakers.into_iter().for_each(Waker::wake);
}
