//! The [`Harness`] for Copilot CLI.

use super::Harness;

#[derive(Debug, Default)]
pub(crate) struct Copilot {}

impl Harness for Copilot {
    fn name(&self) -> &str {
        "copilot"
    }

    fn title(&self) -> &str {
        "Copilot CLI"
    }
}
