//! Passes over the lines that a light reading does not need, without parsing them.
//!
//! A quote within a JSON string is escaped, so text can never pass for one of the quoted words looked for here. A line
//! that is written some other way is just parsed in full.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Transcript;
use super::bookkeeping::is_ignored;
use crate::harness::Output;

static ASSISTANT: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(br#""assistant""#));

impl Transcript {
    /// Returns whether the line has been dealt with.
    pub(super) fn skim(&mut self, line: &[u8], out: &mut Output<'_>) -> bool {
        if out.scope().wants_blocks(&self.voice.speaker.agent) || !line.starts_with(b"{") || !line.ends_with(b"}") {
            return false;
        }
        if leading_type(line).is_some_and(is_ignored) {
            return true;
        }
        // At this level only launches are open calls, and what follows one tells the type of its child.
        let needs_links = self.voice.speaker.has_open_calls() || self.is_one_turn;
        !out.scope().wants_tree() && !needs_links && ASSISTANT.find(line).is_none()
    }
}

fn leading_type(line: &[u8]) -> Option<&str> {
    let rest = line.strip_prefix(br#"{"type":""#)?;
    str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
}
