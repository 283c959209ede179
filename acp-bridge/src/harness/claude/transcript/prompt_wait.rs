//! A short wait, in a followed transcript, for a prompt that is about to be written.

use std::time::Duration;

use offshoot_sdk::Timestamp;

use crate::harness::Output;
use crate::harness::claude::first_record::modified;

/// Claude Code writes a prompt in the same flush as the records around it, so a short wait is enough.
const PROMPT_DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct PromptWait {
    since: Option<Timestamp>,
}

impl PromptWait {
    /// Whether the prompt may still come. If so, the decoder is called again even if the file does not grow.
    ///
    /// The wait starts at the time of the file's last write, so an old file is not waited for at all.
    pub fn is_waiting(&mut self, out: &mut Output<'_>) -> bool {
        if !out.is_following() {
            return false;
        }
        let now = out.home().now();
        let written_at = || modified(out.path()).map_or(now, |time| now.min(time.into()));
        let since = *self.since.get_or_insert_with(written_at);
        let is_waiting = since <= now && now.since(since) < PROMPT_DELAY;
        if is_waiting {
            out.poll_again();
        }
        is_waiting
    }
}
