//! `Follower::wait`: blocks until no agent of a session works.

use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use futures::StreamExt;
use offshoot_sdk::liveness::SessionState;
use offshoot_sdk::{Patch, PatchVersion, Scope, Session, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attention::{Progress, SETTLE_TIME};
use super::wake::WakeSignal;
use super::{Follower, InputRequest, Subscription};
use crate::SessionSummary;

/// How often the thread checks that the session's transcript still exists. Any patch wakes it earlier.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
/// How long a transcript may be gone before the wait ends. A transcript that was only moved is found again sooner.
const MAX_ABSENCE: Duration = Duration::from_secs(10);

/// Says when [`Follower::wait`] returns. By default that is when no agent works, however long it takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaitOptions {
    timeout: Option<Duration>,
    or_input: bool,
    until_closed: bool,
}

impl WaitOptions {
    /// Creates the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives up after this long.
    #[must_use]
    pub fn timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.timeout = timeout.into();
        self
    }

    /// Also returns when an agent needs input.
    #[must_use]
    pub fn or_input(mut self, or_input: bool) -> Self {
        self.or_input = or_input;
        self
    }

    /// Takes the session to be over only when the follower is closed. Use this for a log on a pipe, where one turn's
    /// end may be followed by more.
    #[must_use]
    pub fn until_closed(mut self, until_closed: bool) -> Self {
        self.until_closed = until_closed;
        self
    }
}

/// How a session stood when the wait for it ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WaitOutcome {
    /// The session's state. If the session's input ended, the agents still at work are lost, and the root decides.
    pub state: SessionState,
    /// Whether the wait ended because its time was up.
    pub timed_out: bool,
    /// Whether the session's transcript has been deleted. Absent if it has not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// Who asks for input, and what for. Absent if nobody does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<InputRequest>,
    /// The root's answer or error, if no agent works. It is cut after 500 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The session's row in a list.
    pub session: SessionSummary,
}

impl Follower {
    /// Blocks until no agent of the session works and none is about to be woken. It returns at once for a session that
    /// ended earlier. Open the session with a `Monitor`, so that hooks count too.
    ///
    /// It also returns when the follower is closed, or the transcript has been gone for ten seconds.
    ///
    /// ```no_run
    /// use offshoot_acp_bridge::{Bridge, follow::WaitOptions};
    /// use offshoot_sdk::{Scope, liveness::SessionState};
    ///
    /// let follower = Bridge::from_env().follow("6cad96d5", Scope::tree())?;
    /// let outcome = follower.wait(WaitOptions::new().timeout(std::time::Duration::from_secs(600)));
    /// assert_eq!(outcome.state, SessionState::Done);
    /// # Ok::<(), offshoot_acp_bridge::Error>(())
    /// ```
    #[doc(alias("join", "done"))]
    pub fn wait(&self, options: WaitOptions) -> WaitOutcome {
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (seq, mut session) = self.numbered_session(&Scope::tree());
        let mut patches = self.subscribe(Scope::tree(), Some(seq)).patch_version(PatchVersion::V2);
        let now = self.shared.with(|state| state.live.now());
        let has_settled = Progress::of(&session).changed_at.is_none_or(|at| now.since(at) >= SETTLE_TIME);
        let mut settled_at = has_settled.then(Instant::now);
        let signal = Arc::default();
        let mut deleted_at = None;
        loop {
            deleted_at = self.is_deleted().then(|| deleted_at.unwrap_or_else(Instant::now));
            if deleted_at.is_some_and(|at| at.elapsed() >= MAX_ABSENCE) {
                return self.final_outcome(session);
            }
            let state = session.state();
            let is_over = !state.is_at_work() && !options.until_closed;
            settled_at = is_over.then(|| settled_at.unwrap_or_else(|| Instant::now() + SETTLE_TIME));
            if options.or_input && state == SessionState::NeedsInput {
                return self.outcome(&session, false);
            }
            let until = settled_at.into_iter().chain(deadline).min();
            if until.is_some_and(|until| until <= Instant::now()) {
                return self.outcome(&session, !is_over);
            }
            match next_patch(&mut patches, &signal, until) {
                Poll::Ready(Some(patch)) => {
                    if session.apply(patch).is_err() {
                        patches = self.subscribe(Scope::tree(), None).patch_version(PatchVersion::V2);
                    }
                }
                Poll::Ready(None) => return self.final_outcome(session),
                Poll::Pending => {}
            }
        }
    }

    /// The outcome of a session that will never change again, so that nobody can be woken or finish.
    fn final_outcome(&self, mut session: Session) -> WaitOutcome {
        for agent in &mut session.agents {
            if agent.status.is_active() {
                agent.status = Status::Lost;
                agent.evidence = None;
            }
            agent.subtree.working = 0;
            agent.subtree.needs_input.clear();
            agent.subtree.wake_pending = false;
        }
        self.outcome(&session, false)
    }

    fn is_deleted(&self) -> bool {
        self.shared.with(|state| state.live.files().is_some_and(|files| files.is_deleted()))
    }

    fn outcome(&self, session: &Session, timed_out: bool) -> WaitOutcome {
        let progress = Progress::of(session);
        let active_at = session.agents.iter().filter_map(|agent| agent.last_activity_at).max();
        let updated_at = active_at.unwrap_or_else(|| self.shared.with(|state| state.live.now()));
        let mut summary = SessionSummary::without_file(&session.id, updated_at, session);
        summary.path = self.file().map(|file| file.path().display().to_string());
        let requests = progress.requests();
        let deleted = self.is_deleted();
        WaitOutcome { state: progress.state, timed_out, deleted, requests, message: progress.message, session: summary }
    }
}

/// Wakes the thread that waits, when the subscription has a patch.
#[derive(Default)]
struct PatchSignal(WakeSignal);

impl Wake for PatchSignal {
    fn wake(self: Arc<Self>) {
        self.0.wake();
    }
}

/// Returns the next patch if there is one. Otherwise it sleeps until one may have come, or until `until`.
fn next_patch(patches: &mut Subscription, signal: &Arc<PatchSignal>, until: Option<Instant>) -> Poll<Option<Patch>> {
    let next = patches.poll_next_unpin(&mut Context::from_waker(&Waker::from(signal.clone())));
    if next.is_pending() {
        let left = until.map(|until| until.saturating_duration_since(Instant::now()));
        signal.0.wait(left.map_or(LONGEST_SLEEP, |left| left.min(LONGEST_SLEEP)));
    }
    next
}
