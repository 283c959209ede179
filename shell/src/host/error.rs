//! The JSON error that the HTTP API returns for every failed request, and its mapping to HTTP status codes.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use offshoot_acp_bridge::Error;
use offshoot_sdk::Detail;
use schemars::JsonSchema;
use serde::Serialize;

pub type HostResult<T> = Result<T, HostError>;

/// The body of an error response.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HostError {
    /// The kind of error, for programs to match on.
    error: HostErrorKind,
    /// A description of the error, in English.
    message: String,
    /// Why the agent cannot be opened. Present only for a `notReady` error.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Detail>,
}

/// The kind of an error response.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HostErrorKind {
    /// A parameter or the request body is invalid.
    BadRequest,
    /// The token is missing or wrong.
    Unauthorized,
    /// The `Host` or `Origin` header is not allowed.
    Forbidden,
    /// The requested resource does not exist.
    NotFound,
    /// The route does not accept this HTTP method.
    WrongMethod,
    /// The id prefix matches several sessions.
    Ambiguous,
    /// The agent cannot be opened.
    NotReady,
    /// The request body exceeds the size limit.
    TooLarge,
    /// Too many event streams are open.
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

/// Converts axum's own error responses, which are plain text, to the JSON of [`HostError`].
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

/// Runs slow work, such as reading files, on a blocking thread so that it does not delay other requests.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> HostResult<T> + Send + 'static) -> HostResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| HostErrorKind::Unreadable.because(error))?
}
