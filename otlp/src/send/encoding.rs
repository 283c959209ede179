//! Encodes a request and decodes its answer, in either of OTLP/HTTP's two encodings.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use opentelemetry_proto::tonic::trace::v1::TracesData;
use prost::Message;
use serde_json::Value;

use super::error::Error;
use crate::variables::{Variables, exporter_names};

#[derive(Clone, Copy, Debug)]
pub(super) enum Protocol {
    Protobuf,
    Json,
}

impl Protocol {
    pub fn from_variables(variables: &mut Variables) -> Result<Self, Error> {
        if let Some((name, value)) = variables.exporter_setting("PROTOCOL")
            && value.eq_ignore_ascii_case("grpc")
        {
            return Err(Error::permanent(format!(
                "{name} is grpc, but traces are only sent over HTTP; set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to \
                 http/protobuf, and use the collector's HTTP port, which is usually 4318"
            )));
        }
        let parse = |value: &str| match value.to_ascii_lowercase().as_str() {
            "http/protobuf" => Some(Self::Protobuf),
            "http/json" => Some(Self::Json),
            _ => None,
        };
        Ok(variables.parse(&exporter_names("PROTOCOL"), "http/protobuf or http/json", parse).unwrap_or(Self::Protobuf))
    }

    pub fn content_type(self) -> &'static str {
        match self {
            Self::Protobuf => "application/x-protobuf",
            Self::Json => "application/json",
        }
    }

    pub fn encode(self, message: &TracesData) -> Vec<u8> {
        match self {
            Self::Protobuf => message.encode_to_vec(),
            Self::Json => serde_json::to_vec(message).expect("OTLP's messages can always be written as JSON"),
        }
    }
}

/// The body of a successful answer.
#[derive(Default)]
pub(super) struct Answer {
    pub rejected: usize,
    pub message: String,
}

impl Answer {
    /// A body that cannot be read counts as full success, because many back ends answer with one of their own.
    pub fn decode(body: &[u8]) -> Self {
        if let Ok(json) = serde_json::from_slice::<Value>(body) {
            let partial = &json["partialSuccess"];
            // A 64-bit number may be written as a number or as a string.
            let rejected = partial["rejectedSpans"].to_string().trim_matches('"').parse().unwrap_or(0);
            return Self { rejected, message: partial["errorMessage"].as_str().unwrap_or_default().to_owned() };
        }
        let partial = ExportTraceServiceResponse::decode(body).ok().and_then(|response| response.partial_success);
        let partial = partial.unwrap_or_default();
        Self { rejected: partial.rejected_spans.try_into().unwrap_or(0), message: partial.error_message }
    }
}

/// The reason in the body of a failure. OTLP asks for a `google.rpc.Status`, but proxies answer with plain text.
pub(super) fn failure_message(body: &[u8]) -> String {
    /// The one field of that message which is needed here.
    #[derive(Message)]
    struct Status {
        #[prost(string, tag = "2")]
        message: String,
    }

    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let of_json = json["message"].as_str().map(str::to_owned);
    let of_protobuf = || Status::decode(body).ok().map(|status| status.message).filter(|message| !message.is_empty());
    of_json.or_else(of_protobuf).unwrap_or_else(|| String::from_utf8_lossy(body).into_owned())
}
