//! Catches a panic in a harness's code, so that it costs one session and not the whole program.

use std::panic::{AssertUnwindSafe, catch_unwind};

use offshoot_sdk::{AgentId, Diagnostic, DiagnosticKind, Event, EventKind, Source};

/// A panic that was caught, with its message.
#[derive(Debug)]
pub(crate) struct CaughtPanic(String);

/// Runs `work`, and catches a panic in it. The caller must then stop using any decoder that `work` used, because the
/// decoder's state may be half updated.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, CaughtPanic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        // A message can quote a whole record.
        CaughtPanic(message.chars().take(200).collect())
    })
}

impl CaughtPanic {
    /// The events that tell a session that its input from `source` was not read to the end.
    pub fn events(&self, source: Source) -> [Event; 2] {
        let diagnostic = Diagnostic::new(DiagnosticKind::Damaged, format!("the decoder panicked: {}", self.0));
        [Event::new(AgentId::root(), diagnostic), Event::new(AgentId::root(), EventKind::UsageGap).source(source)]
    }
}
