//! Access control for the HTTP server. It checks each request's `Host`, `Origin` and token, and adds the CORS and
//! security headers to each response.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::error::{HostErrorKind, HostResult};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const COMMON_HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The page's URL contains the token, so it must not be sent as a referrer.
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (header::VARY, "Origin"),
];

const PREFLIGHT_HEADERS: [(HeaderName, &str); 4] = [
    (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
    (header::ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Content-Type, Last-Event-ID, Cache-Control"),
    (header::ACCESS_CONTROL_MAX_AGE, "600"),
    (HeaderName::from_static("access-control-allow-private-network"), "true"),
];

pub struct AccessGuard {
    pub token: String,
    allowed_origins: Vec<String>,
}

impl AccessGuard {
    pub fn new(allowed_origins: Vec<String>) -> Self {
        Self { token: uuid::Uuid::new_v4().simple().to_string(), allowed_origins }
    }

    /// Checks the `Host` and `Origin` headers, and returns the `Origin` if the request has one.
    ///
    /// The request must have exactly one `Host`, which must be a loopback name. An `Origin` must be the server's own or
    /// one given with `--allow-origin`. For example, with `Host: localhost:7433`, the origin `http://localhost:7433` is
    /// accepted, but `http://localhost:5173` needs the flag.
    fn checked_origin(&self, request: &Request) -> HostResult<Option<HeaderValue>> {
        let mut hosts = request.headers().get_all(header::HOST).iter().map(|host| host.to_str().unwrap_or_default());
        let target_is_local = request.uri().authority().is_none_or(|target| is_loopback(target.as_str()));
        let first_host = hosts.next();
        let has_second_host = hosts.next().is_some();
        let host = match first_host {
            Some(host) if is_loopback(host) && target_is_local && !has_second_host => host,
            _ => return Err(HostErrorKind::Forbidden.because("Host must be 127.0.0.1, localhost or [::1]")),
        };
        let Some(origin) = request.headers().get(header::ORIGIN) else { return Ok(None) };
        let matches_origin = |known: &String| known.as_bytes().eq_ignore_ascii_case(origin.as_bytes());
        if matches_origin(&format!("http://{host}")) || self.allowed_origins.iter().any(matches_origin) {
            Ok(Some(origin.clone()))
        } else {
            Err(HostErrorKind::Forbidden.because("this Origin is not allowed; start the host with --allow-origin"))
        }
    }

    /// Whether the request has the right token. Only the first that it gives counts: the bearer token, a WebSocket's
    /// subprotocol, or the `token` query parameter.
    fn has_token(&self, request: &Request) -> bool {
        let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let bearer =
            header.and_then(|value| value.split_once(' ')).filter(|(kind, _)| kind.eq_ignore_ascii_case("bearer"));
        let in_headers = bearer.map(|(_, token)| token.trim()).or_else(|| subprotocol_token(request));
        let given = in_headers.map(str::to_owned).or_else(|| query_values(request.uri(), "token").next());
        given.is_some_and(|given| given.as_bytes().ct_eq(self.token.as_bytes()).into())
    }
}

/// A browser cannot add headers to a WebSocket's handshake. It offers the subprotocol `offshoot.token.TOKEN` instead,
/// which keeps the token out of the URL.
fn subprotocol_token(request: &Request) -> Option<&str> {
    let lists = request.headers().get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).find_map(|protocol| protocol.trim().strip_prefix("offshoot.token."))
}

/// Returns every value of the query parameter `name`.
pub fn query_values<'a>(uri: &'a Uri, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// Whether `host` is a loopback name, with any port. A forwarded port differs from the server's own, and the name alone
/// is enough to stop DNS rebinding.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Parses a value of `--allow-origin` into the form that browsers send: no trailing slash and no default port.
pub fn parse_origin(text: &str) -> Result<String, &'static str> {
    let (scheme, host) = text.split_once("://").unwrap_or_default();
    let host = host.strip_suffix('/').unwrap_or(host);
    let is_plain = |part: &str| part.chars().all(|c| c.is_ascii_alphanumeric() || "-._+:[]".contains(c));
    let default_port = match scheme {
        "http" => ":80",
        "https" => ":443",
        _ => "",
    };
    if !scheme.is_empty() && is_plain(scheme) && is_plain(host) && (!host.is_empty() || scheme == "file") {
        Ok(format!("{scheme}://{}", host.strip_suffix(default_port).unwrap_or(host)))
    } else {
        Err("expected one origin with no path or wildcard, such as http://localhost:5173 or tauri://localhost")
    }
}

/// Middleware for every request: checks `Host` and `Origin`, answers CORS preflights and adds the security headers.
pub async fn check_host_and_origin(State(guard): State<Arc<AccessGuard>>, request: Request, next: Next) -> Response {
    let (mut response, origin) = match guard.checked_origin(&request) {
        Err(error) => (error.into_response(), None),
        Ok(Some(origin)) if request.method() == Method::OPTIONS => {
            ((StatusCode::NO_CONTENT, PREFLIGHT_HEADERS).into_response(), Some(origin))
        }
        Ok(origin) => (next.run(request).await, origin),
    };
    if let Some(origin) = origin {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    }
    (COMMON_HEADERS, response).into_response()
}

/// Middleware for the API routes: rejects a request that does not have the token.
pub async fn check_token(State(guard): State<Arc<AccessGuard>>, request: Request, next: Next) -> Response {
    if guard.has_token(&request) {
        return next.run(request).await;
    }
    let error =
        HostErrorKind::Unauthorized.because("send the token that the host printed, as Authorization: Bearer TOKEN");
    ([(header::WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
