//! Finds the URL and the headers of the requests, and keeps the secrets in them out of messages.

use std::cmp::Reverse;
use std::fmt;
use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::header::AUTHORIZATION;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use super::error::Error;
use crate::variables::{Variables, key_value_list};

const TRACES_PATH: &str = "/v1/traces";

/// A shorter value, such as `1`, is no secret, and hiding it would make messages unreadable.
const MIN_SECRET_BYTES: usize = 4;

pub(super) struct Endpoint {
    /// The URL without its user and password, which are in `headers`.
    pub url: Uri,
    pub headers: HeaderMap,
    /// The URL for messages. Some services put a token in the path or the query, so those are left out.
    pub shown_url: String,
    /// The texts that must not be shown, longest first.
    secrets: Vec<String>,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown_url)
    }
}

impl Endpoint {
    pub fn new(named: Option<&str>, variables: &Variables) -> Result<Self, Error> {
        let (source, text) = match named {
            Some(text) => ("the endpoint", text.trim()),
            None => variables.exporter_setting("ENDPOINT").ok_or_else(|| {
                Error::permanent("no endpoint is named; set OTEL_EXPORTER_OTLP_ENDPOINT to the collector's URL")
            })?,
        };
        let invalid = || Error::permanent(format!("{source} is not a URL such as http://localhost:4318"));
        let given: Uri = text.parse().map_err(|_| invalid())?;
        let scheme = given.scheme_str().filter(|scheme| ["http", "https"].contains(scheme)).ok_or_else(invalid)?;
        let authority = given.authority().ok_or_else(invalid)?.as_str();
        let (credentials, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        // An invalid port would otherwise be taken for no port, and the trace would go to one that nobody named.
        let host = given.host().unwrap_or_default();
        if host.is_empty() || (address != host && given.port_u16().is_none()) {
            return Err(invalid());
        }
        let base = given.path().trim_end_matches('/');
        let path = match named {
            Some(_) if base.ends_with(TRACES_PATH) => base.to_owned(),
            None if source.contains("_TRACES_") => given.path().to_owned(),
            _ => format!("{base}{TRACES_PATH}"),
        };
        let query = given.query().map(|query| format!("?{query}")).unwrap_or_default();
        let url = format!("{scheme}://{address}{path}{query}").parse().map_err(|_| invalid())?;
        let mut headers = headers(variables)?;
        if !credentials.is_empty() && !headers.contains_key(AUTHORIZATION) {
            headers.insert(AUTHORIZATION, basic_authorization(credentials).ok_or_else(invalid)?);
        }
        let secrets = secrets(credentials, &given, &headers);
        Ok(Self { url, headers, shown_url: format!("{scheme}://{address}{}", shown_path(&path)), secrets })
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }

    /// Hides the secrets in a text from outside. For example, a server may quote the key that it refuses.
    pub fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }
}

fn shown_path(path: &str) -> &str {
    match path {
        "/" | TRACES_PATH => path,
        _ if path.ends_with(TRACES_PATH) => "/…/v1/traces",
        _ => "/…",
    }
}

/// Unlike other invalid variables, this one is an error: without its headers a trace may go to the wrong account.
fn headers(variables: &Variables) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::new();
    let Some((variable, list)) = variables.exporter_setting("HEADERS") else { return Ok(headers) };
    let invalid = || Error::permanent(format!("{variable} is not a list of headers such as api-key=KEY,team=NAME"));
    for (name, value) in key_value_list(list).ok_or_else(invalid)? {
        let name = HeaderName::try_from(name).map_err(|_| invalid())?;
        headers.try_insert(name, HeaderValue::try_from(value).map_err(|_| invalid())?).map_err(|_| invalid())?;
    }
    Ok(headers)
}

fn basic_authorization(credentials: &str) -> Option<HeaderValue> {
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let decoded: Vec<u8> = percent_decode_str(user).chain([b':']).chain(percent_decode_str(password)).collect();
    format!("Basic {}", BASE64_STANDARD.encode(decoded)).try_into().ok()
}

fn secrets(credentials: &str, url: &Uri, headers: &HeaderMap) -> Vec<String> {
    let segments = url.path().split('/').filter(|segment| *segment != "traces");
    let parameters = url.query().unwrap_or_default().split('&');
    let values = parameters.map(|parameter| parameter.split_once('=').map_or(parameter, |(_, value)| value));
    let mut secrets = Vec::new();
    for part in credentials.split(':').chain(segments).chain(values) {
        secrets.extend([part.to_owned(), percent_decode_str(part).decode_utf8_lossy().into_owned()]);
    }
    for value in headers.values() {
        // A token may be quoted without the word before it, such as `Bearer`.
        secrets.extend(String::from_utf8_lossy(value.as_bytes()).split_whitespace().map(str::to_owned));
    }
    secrets.retain(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets
}
