//! The [`Harness`] for OpenCode.

use super::Harness;

#[derive(Debug, Default)]
pub(crate) struct OpenCode {}

impl Harness for OpenCode {
    fn name(&self) -> &str {
        "opencode"
    }

    fn title(&self) -> &str {
        "OpenCode"
    }
}
