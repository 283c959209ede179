//! Defines `Readiness`, the flag that says whether the child of a launch can be opened yet.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `subagentSessionReady` flag, which says whether the child of a launch can be opened yet.
///
/// The flag is unset, false or true. Merging two flags with [`latch`](Self::latch) only moves forward in that order, so
/// a late update cannot make a ready child unready.
///
/// ```
/// use offshoot_sdk::Readiness;
///
/// let mut readiness = Readiness::READY;
/// readiness.latch(Readiness::NOT_READY);
/// assert!(readiness.is_ready());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Readiness(Option<bool>);

impl Readiness {
    /// The source has not given the flag.
    pub const UNSET: Self = Self(None);
    /// The child's session does not exist yet.
    pub const NOT_READY: Self = Self(Some(false));
    /// The child can be opened.
    pub const READY: Self = Self(Some(true));

    /// Merges another value into this flag. False replaces unset, and true replaces both. The flag never moves back.
    #[doc(alias = "merge")]
    pub fn latch(&mut self, other: Self) {
        self.0 = self.0.max(other.0);
    }

    /// The flag, if it is set.
    pub fn get(self) -> Option<bool> {
        self.0
    }

    /// Whether the flag is true.
    pub fn is_ready(self) -> bool {
        self == Self::READY
    }

    pub(crate) fn is_unset(&self) -> bool {
        self.0.is_none()
    }
}

impl From<bool> for Readiness {
    fn from(ready: bool) -> Self {
        Self(Some(ready))
    }
}

impl From<Option<bool>> for Readiness {
    fn from(ready: Option<bool>) -> Self {
        Self(ready)
    }
}
