//! Posts one request to the endpoint, retries it as OTLP asks, and explains a failure.

use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use flate2::Compression;
use flate2::read::GzEncoder;
use ureq::http::header::{CONTENT_ENCODING, CONTENT_TYPE, RETRY_AFTER};
use ureq::http::{HeaderValue, Method, Request, Response, StatusCode};

use super::encoding::{Answer, Protocol, failure_message};
use super::endpoint::Endpoint;
use super::error::{Error, ErrorKind};
use super::tls;
use crate::trace::hash;
use crate::variables::{Variables, exporter_names};

/// The specification's default.
const DEFAULT_TIMEOUT_MILLIS: u32 = 10_000;

const MAX_ATTEMPTS: u32 = 5;

/// The wait before the second attempt. Each later wait is twice as long.
const FIRST_DELAY: Duration = Duration::from_millis(500);

/// The longest that the waits for one request may take together, so that a CI job is not held up for long.
const MAX_TOTAL_DELAY: Duration = Duration::from_secs(60);

/// An answer has one count and one message, so the rest of a longer one is not read.
const MAX_ANSWER_BYTES: u64 = 64 << 10;

/// The most characters of an endpoint's message that are shown.
const MAX_MESSAGE_LENGTH: usize = 300;

/// The names by which `rustls` reports common mistakes, and what to do about each.
const TLS_ADVICE: &[(&str, &str)] = &[
    ("UnknownIssuer", "; OTEL_EXPORTER_OTLP_CERTIFICATE names a certificate to trust"),
    ("CaUsedAsEndEntity", "; a server's own certificate must not be an authority's, so create it with CA:FALSE"),
    ("CertificateRequired", "; set OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY"),
    ("InvalidContentType", "; the port may be for plain HTTP"),
];

#[derive(Debug)]
pub(super) struct Client {
    pub protocol: Protocol,
    endpoint: Endpoint,
    gzip: bool,
    agent: ureq::Agent,
}

impl Client {
    pub fn new(endpoint: Option<&str>, variables: &mut Variables) -> Result<Self, Error> {
        let endpoint = Endpoint::new(endpoint, variables)?;
        let protocol = Protocol::from_variables(variables)?;
        let gzip = variables.parse(&exporter_names("COMPRESSION"), "gzip or none", |value| {
            let value = value.to_ascii_lowercase();
            ["gzip", "none"].contains(&value.as_str()).then(|| value == "gzip")
        });
        let timeout = variables.parse(&exporter_names("TIMEOUT"), "a number of milliseconds", |text| text.parse().ok());
        let timeout = Duration::from_millis(timeout.unwrap_or(DEFAULT_TIMEOUT_MILLIS).into());
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the trace and the headers to an endpoint that nobody named.
            .max_redirects(0)
            .timeout_global(Some(timeout).filter(|timeout| !timeout.is_zero()))
            .user_agent(concat!("offshoot/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls::config(variables)?);
        if endpoint.is_loopback() {
            config = config.proxy(None);
        }
        Ok(Self { protocol, endpoint, gzip: gzip.unwrap_or(false), agent: config.build().new_agent() })
    }

    pub fn shown_url(&self) -> &str {
        &self.endpoint.shown_url
    }

    /// A hash of the URL and the headers, which together say where spans are stored.
    pub fn destination(&self) -> u128 {
        let url = self.endpoint.url.to_string();
        let headers = self.endpoint.headers.iter();
        let mut headers: Vec<_> = headers.map(|(name, value)| [name.as_str().as_bytes(), value.as_bytes()]).collect();
        headers.sort_unstable();
        hash(&[&[url.as_bytes()], headers.as_flattened()].concat())
    }

    pub fn post(&self, mut body: Vec<u8>) -> Result<Answer, Error> {
        if self.gzip {
            let mut compressed = Vec::new();
            let compressing = GzEncoder::new(body.as_slice(), Compression::fast()).read_to_end(&mut compressed);
            compressing.map_err(|error| Error::permanent(format!("cannot compress the trace: {error}")))?;
            body = compressed;
        }
        let mut waited = Duration::ZERO;
        let mut attempt = 1;
        loop {
            let error = match self.post_once(&body) {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let ErrorKind::Temporary { retry_after } = error.kind else { return Err(error) };
            if attempt == MAX_ATTEMPTS {
                return Err(Error::permanent(format!("{error} (tried {attempt} times)")));
            }
            let delay = retry_after.unwrap_or_else(|| with_jitter(FIRST_DELAY * 2_u32.pow(attempt - 1)));
            waited = waited.saturating_add(delay);
            if waited > MAX_TOTAL_DELAY {
                return Err(Error::permanent(format!("{error} (try again in {} s)", delay.as_secs())));
            }
            std::thread::sleep(delay);
            attempt += 1;
        }
    }

    fn post_once(&self, body: &[u8]) -> Result<Answer, Error> {
        let mut request = Request::new(body);
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.endpoint.url.clone();
        *request.headers_mut() = self.endpoint.headers.clone();
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(self.protocol.content_type()));
        if self.gzip {
            request.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        let response = self.agent.run(request).map_err(|error| self.connection_error(&error))?;
        self.read_answer(response)
    }

    fn read_answer(&self, mut response: Response<ureq::Body>) -> Result<Answer, Error> {
        let status = response.status();
        let is_web_page = response.body().mime_type() == Some("text/html");
        let mut body = Vec::new();
        // The status has already said whether the spans arrived, so a body that breaks off is used as far as it goes.
        let _ = response.body_mut().as_reader().take(MAX_ANSWER_BYTES).read_to_end(&mut body);
        if status.is_success() {
            if is_web_page && body.trim_ascii_start().starts_with(b"<") {
                let url = self.shown_url();
                return Err(Error::permanent(format!("{url} answered with a web page, so it is no OTLP endpoint")));
            }
            let answer = Answer::decode(&body);
            return Ok(Answer { message: self.printable(&answer.message), ..answer });
        }
        let mut message = format!("{} answered {status}", self.shown_url());
        if !is_web_page && !status.is_redirection() && !body.is_empty() {
            message = format!("{message}: {}", self.printable(&failure_message(&body)));
        }
        let kind = match status.as_u16() {
            429 | 502 | 503 | 504 => {
                ErrorKind::Temporary { retry_after: response.headers().get(RETRY_AFTER).and_then(retry_after) }
            }
            413 => ErrorKind::TooLarge,
            _ => ErrorKind::Permanent,
        };
        Err(Error::new(kind, message + advice(status)))
    }

    fn connection_error(&self, error: &ureq::Error) -> Error {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionRefused, ConnectionReset, UnexpectedEof};

        let mut kind = ErrorKind::Permanent;
        let reason = match error {
            // This is not retried, because the endpoint may have stored the spans, and only be slow to say so.
            ureq::Error::Timeout(_) => "no answer came in time; OTEL_EXPORTER_OTLP_TIMEOUT sets the limit".to_owned(),
            ureq::Error::Protocol(_) => "the answer is not HTTP/1.1; the port may be for gRPC or for HTTPS".to_owned(),
            ureq::Error::Io(error) => {
                let broken = [ConnectionRefused, ConnectionReset, ConnectionAborted, BrokenPipe, UnexpectedEof];
                if broken.contains(&error.kind()) {
                    kind = ErrorKind::Temporary { retry_after: None };
                }
                self.printable(&error.to_string())
            }
            other => self.printable(&other.to_string()),
        };
        let advice = TLS_ADVICE.iter().find(|(cause, _)| reason.contains(cause)).map_or("", |(_, advice)| advice);
        Error::new(kind, format!("cannot send to {}: {reason}{advice}", self.shown_url()))
    }

    /// Makes a text from outside fit for a message: one short line with no secrets.
    fn printable(&self, text: &str) -> String {
        let text = self.endpoint.redact(text);
        text.trim().chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_MESSAGE_LENGTH).collect()
    }
}

fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        300..=399 => "; redirects are not followed, so name the final URL",
        401 | 403 => "; check OTEL_EXPORTER_OTLP_HEADERS",
        404 | 405 => "; check the path, which OTEL_EXPORTER_OTLP_TRACES_ENDPOINT sets exactly",
        415 => "; check OTEL_EXPORTER_OTLP_PROTOCOL",
        _ => "",
    }
}

/// The header has either a number of seconds or a date.
fn retry_after(header: &HeaderValue) -> Option<Duration> {
    let text = header.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
    Some(SystemTime::from(date).duration_since(SystemTime::now()).unwrap_or_default())
}

/// Shortens a delay by up to a half, so that machines that were refused together do not all come back together.
fn with_jitter(delay: Duration) -> Duration {
    let micros = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_micros() % 1000;
    delay * (1000 + micros) / 2000
}
