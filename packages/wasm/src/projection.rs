//! Applies the SDK's safe and compact projections, as a JavaScript store has asked for them.

use std::borrow::Cow;

use offshoot_sdk::{Patch, Session};

/// A set of projections. The bits are those of `projectionBits` in the client's `acp/feed.js`.
#[derive(Clone, Copy)]
pub struct Projection(pub u8);

impl Projection {
    const SAFE: u8 = 1;
    const COMPACT: u8 = 2;

    fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }

    pub fn session(self, mut session: Session) -> Session {
        if self.has(Self::SAFE) {
            session = session.safe();
        }
        if self.has(Self::COMPACT) {
            session = session.compact();
        }
        session
    }

    /// `root_id` is the id of the session's root agent.
    pub fn patches<'a>(self, patches: &'a [Patch], root_id: &str) -> Cow<'a, [Patch]> {
        if self.0 == 0 {
            return Cow::Borrowed(patches);
        }
        let project = |patch: &Patch| {
            let patch = if self.has(Self::SAFE) { patch.clone().safe() } else { patch.clone() };
            if self.has(Self::COMPACT) { patch.compact(root_id) } else { Some(patch) }
        };
        patches.iter().filter_map(project).collect()
    }
}
