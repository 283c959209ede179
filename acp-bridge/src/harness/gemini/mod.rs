//! The [`Harness`] for Gemini CLI.

use super::Harness;

#[derive(Debug, Default)]
pub(crate) struct Gemini {}

impl Harness for Gemini {
    fn name(&self) -> &str {
        "gemini"
    }

    fn title(&self) -> &str {
        "Gemini CLI"
    }
}
