//! Defines `Exporter`, which decides which spans of a trace to send, and sends them in batches.

mod client;
mod encoding;
mod endpoint;
mod error;
mod history;
mod tls;

use std::io;
use std::path::PathBuf;

use self::client::Client;
pub use self::error::Error;
use self::error::ErrorKind;
use self::history::History;
use crate::trace::{Span, Trace};
use crate::variables::Variables;

/// The size of a batch in OpenTelemetry's own SDKs.
const MAX_BATCH_SPANS: usize = 512;

/// Collectors take 4 MiB or more, but a proxy in front of one often takes only 1 MiB.
const MAX_BATCH_BYTES: usize = 1_000_000;

/// Sends traces to one endpoint over OTLP/HTTP. Its methods block. It needs the cargo feature `send`.
///
/// A back end either keeps the first copy of a span or stores every copy, and none can be relied on to update a span.
/// So the exporter holds back a span while the session is still at work on it. With a [`history`](Self::history), it
/// also sends each span only once.
///
/// ```no_run
/// use offshoot_otlp::{Exporter, Options, Trace, Variables};
///
/// # let mut reducer = offshoot_sdk::Reducer::new();
/// let mut variables = Variables::from_env();
/// let trace = Trace::new(&reducer.session(), reducer.requests(), &Options::from_variables(&mut variables));
/// let report = Exporter::new(Some("http://localhost:4318"), &mut variables)?.history("sent").send(&trace)?;
/// println!("{} spans", report.sent);
/// # Ok::<(), offshoot_otlp::Error>(())
/// ```
#[derive(Debug)]
pub struct Exporter {
    client: Client,
    history: Option<PathBuf>,
    resend: bool,
    unfinished: bool,
}

/// What became of a trace's spans.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The number of spans that the endpoint accepted.
    pub sent: usize,
    /// The number of spans that the endpoint refused although it answered with success.
    pub rejected: usize,
    /// The number of spans that were skipped, because the history has them.
    pub sent_before: usize,
    /// The number of spans that were held back, because the session is still at work on them.
    pub held_back: usize,
    /// What the endpoint said about the spans, and any problem with the history. Each is listed once.
    pub warnings: Vec<String>,
}

impl Report {
    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// A history that cannot be used does not stop the sending, because the spans' ids still allow deduplication.
    fn warn_of_history(&mut self, error: &io::Error) {
        self.warn(format!("the sent spans cannot be remembered, and may be sent again: {error}"));
    }
}

impl Exporter {
    /// Creates an exporter that is configured by the `OTEL_EXPORTER_OTLP_*` variables.
    ///
    /// `endpoint` replaces the one in the variables, and `/v1/traces` is added to it unless it ends in that. There is
    /// no default endpoint: it is an error if neither names one. [`Variables::disabled_by`] is left to the caller.
    pub fn new(endpoint: Option<&str>, variables: &mut Variables) -> Result<Self, Error> {
        Ok(Self { client: Client::new(endpoint, variables)?, history: None, resend: false, unfinished: false })
    }

    /// Remembers in this folder which spans each endpoint has received, and skips those.
    ///
    /// Other headers count as another endpoint, because headers often select the account or the project. The files
    /// hold only hashes, and can be deleted at any time.
    #[must_use]
    pub fn history(mut self, folder: impl Into<PathBuf>) -> Self {
        self.history = Some(folder.into());
        self
    }

    /// Sets whether to send also the spans that the history has.
    #[must_use]
    pub fn resend(mut self, resend: bool) -> Self {
        self.resend = resend;
        self
    }

    /// Sets whether to send also the spans that the session is still at work on. Use this for the last sending from a
    /// machine that is about to be discarded.
    #[must_use]
    pub fn unfinished(mut self, unfinished: bool) -> Self {
        self.unfinished = unfinished;
        self
    }

    /// The endpoint's URL for messages, without the parts that may hold a secret.
    pub fn endpoint(&self) -> &str {
        self.client.shown_url()
    }

    /// Sends the trace, and stops at the first batch that fails after its retries. The history then has the batches
    /// before that one, so the next call continues with it.
    pub fn send(&self, trace: &Trace) -> Result<Report, Error> {
        let mut report = Report::default();
        let mut history = self.history.as_ref().and_then(|folder| {
            let history = History::open(folder, self.client.destination(), trace.id);
            history.inspect_err(|error| report.warn_of_history(error)).ok()
        });
        let mut due = Vec::new();
        for span in &trace.spans {
            if !self.resend && history.as_ref().is_some_and(|history| history.contains(span.id)) {
                report.sent_before += 1;
            } else if span.is_open && !self.unfinished {
                report.held_back += 1;
            } else {
                due.push(span);
            }
        }
        for batch in due.chunks(MAX_BATCH_SPANS) {
            let sending = self.send_batch(trace, batch, &mut history, &mut report);
            sending.map_err(|error| error.after(report.sent, due.len()))?;
        }
        Ok(report)
    }

    /// Sends the spans in one request or, if that is too large for us or for the endpoint, each half by itself.
    fn send_batch(
        &self,
        trace: &Trace,
        spans: &[&Span],
        history: &mut Option<History>,
        report: &mut Report,
    ) -> Result<(), Error> {
        let body = self.client.protocol.encode(&trace.message(spans.iter().copied()));
        let can_split = spans.len() > 1;
        if body.len() <= MAX_BATCH_BYTES || !can_split {
            match self.client.post(body) {
                Ok(answer) => {
                    let rejected = answer.rejected.min(spans.len());
                    report.sent += spans.len() - rejected;
                    report.rejected += rejected;
                    if !answer.message.is_empty() {
                        report.warn(format!("{} says: {}", self.endpoint(), answer.message));
                    }
                    // An answer does not say which spans were rejected. Sending the batch again would repeat the rest.
                    if let Some(history) = history.as_mut().filter(|_| rejected < spans.len())
                        && let Err(error) = history.add(spans.iter().map(|span| span.id))
                    {
                        report.warn_of_history(&error);
                    }
                    return Ok(());
                }
                Err(error) if can_split && error.kind == ErrorKind::TooLarge => {}
                Err(error) => return Err(error),
            }
        }
        let (first, second) = spans.split_at(spans.len() / 2);
        self.send_batch(trace, first, history, report)?;
        self.send_batch(trace, second, history, report)
    }
}
