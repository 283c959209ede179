//! The one shape of every refusal.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use offshoot_acp_bridge::Error;
use offshoot_sdk::Detail;
use schemars::JsonSchema;
use serde::Serialize;

pub type HostResult<T> = Result<T, HostError>;

/// Why the host refused a request.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HostError {
    /// What went wrong, for programs.
    error: HostErrorKind,
    /// What went wrong, in English.
    message: String,
    /// Why the agent cannot be opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Detail>,
}

/// The kinds of refusal.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HostErrorKind {
    /// A parameter or body is wrong.
    BadRequest,
    /// The token is missing or wrong.
    Unauthorized,
    /// `Host` or `Origin` is foreign.
    Forbidden,
    /// There is no such thing.
    NotFound,
    /// The route takes another method.
    WrongMethod,
    /// The prefix fits several sessions.
    Ambiguous,
    /// The agent cannot be opened.
    NotReady,
    /// The body is over the limit.
    TooLarge,
    /// The limit of open streams is reached.
    TooManyStreams,
    /// The session cannot be read.
    Unreadable,
}

impl HostErrorKind {
    pub fn because(self, message: impl ToString) -> HostError {
        HostError { error: self, message: message.to_string(), detail: None }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::BadRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::Ambiguous | Self::NotReady => StatusCode::CONFLICT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooManyStreams => StatusCode::TOO_MANY_REQUESTS,
            Self::Unreadable => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl HostError {
    pub fn no_such(thing: &str, name: &str) -> Self {
        HostErrorKind::NotFound.because(format!("there is no {thing} `{name}`"))
    }

    pub fn not_ready(detail: &Detail) -> Self {
        Self { detail: Some(detail.clone()), ..HostErrorKind::NotReady.because("the agent cannot be opened") }
    }
}

impl From<Error> for HostError {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::NotFound { .. } => HostErrorKind::NotFound,
            Error::Io { source, .. } if source.kind() == std::io::ErrorKind::NotFound => HostErrorKind::NotFound,
            Error::Ambiguous { .. } => HostErrorKind::Ambiguous,
            _ => HostErrorKind::Unreadable,
        };
        kind.because(error)
    }
}

impl IntoResponse for HostError {
    fn into_response(self) -> Response {
        (self.error.status(), Json(self)).into_response()
    }
}

/// Gives axum's own refusals, which are plain text, the same shape.
pub async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get("content-type").is_some_and(|kind| kind == "application/json");
    let kind = match response.status() {
        status if is_json || !status.is_client_error() => return response,
        StatusCode::PAYLOAD_TOO_LARGE => HostErrorKind::TooLarge,
        StatusCode::METHOD_NOT_ALLOWED => HostErrorKind::WrongMethod,
        _ => HostErrorKind::BadRequest,
    };
    let text = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let message =
        if text.is_empty() { "the route does not take this method".into() } else { String::from_utf8_lossy(&text) };
    kind.because(message).into_response()
}

/// Runs work that reads files or walks a whole session, without holding up other requests.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> HostResult<T> + Send + 'static) -> HostResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| HostErrorKind::Unreadable.because(error))?
}
