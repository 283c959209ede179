//! Tracks the subscribers that need version 1 patches. Such a patch repeats a whole agent, block or team, so it is made
//! only if someone will take it.

use std::sync::{Arc, Weak};

use offshoot_sdk::limits::{MAX_BACKLOG_AGE, MAX_STREAMS};
use offshoot_sdk::{Scope, Timestamp};

/// A version 1 subscriber holds this for as long as it exists.
#[derive(Debug)]
pub(in crate::follow) struct Registration(Arc<()>);

/// The scopes of the version 1 subscribers that exist, and of those that left recently and may resume.
#[derive(Debug, Default)]
pub(in crate::follow) struct V1Subscribers {
    present: Vec<(Scope, Weak<()>)>,
    /// Each scope once, with the time at which its last subscriber left. Oldest first.
    departed: Vec<(Scope, Timestamp)>,
}

impl V1Subscribers {
    pub fn register(&mut self, scope: Scope) -> Registration {
        let token = Arc::new(());
        self.present.push((scope, Arc::downgrade(&token)));
        Registration(token)
    }

    /// Forgets at once a subscriber that has switched to a later version.
    pub fn unregister(&mut self, registration: &Registration) {
        self.present.retain(|(_, token)| token.as_ptr() != Arc::as_ptr(&registration.0));
    }

    /// Returns the scopes for which version 1 patches are needed at this time.
    pub fn scopes(&mut self, now: Timestamp) -> Vec<Scope> {
        for (scope, _) in self.present.extract_if(.., |(_, token)| token.strong_count() == 0) {
            self.departed.retain(|(known, _)| *known != scope);
            if self.departed.len() == MAX_STREAMS {
                self.departed.remove(0);
            }
            self.departed.push((scope, now));
        }
        self.departed.retain(|(_, left_at)| now.since(*left_at) <= MAX_BACKLOG_AGE);
        let present = self.present.iter().map(|(scope, _)| scope);
        present.chain(self.departed.iter().map(|(scope, _)| scope)).cloned().collect()
    }
}
