//! The JSON-RPC layer of the replay agent: error codes, validation of requests, and the writer that all threads share
//! for output.

use std::io::{self, BufWriter, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::acp::json::without_nulls;

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const METHOD_NOT_FOUND: i32 = -32601;
pub(super) const INVALID_PARAMS: i32 = -32602;
pub(super) const RESOURCE_NOT_FOUND: i32 = -32002;
pub(super) const UNSUPPORTED_VERSION: i32 = -32022;

pub(super) struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Value,
}

impl RpcError {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), data: Value::Null }
    }
}

pub(super) fn response(id: &Value, outcome: Result<Value, RpcError>) -> Value {
    match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(RpcError { code, message, data }) => {
            json!({"jsonrpc": "2.0", "id": id, "error": without_nulls(json!({"code": code, "message": message, "data": data}))})
        }
    }
}

/// Calls `handle` with a request's method and parameters, and returns the response. Returns `None` for a notification
/// or a response, and an error response for an invalid message.
pub(super) fn dispatch(message: &Value, handle: impl FnOnce(&str, &Value) -> Result<Value, RpcError>) -> Option<Value> {
    let usable_id = message.get("id").filter(|id| id.is_string() || id.is_number() || id.is_null());
    let method = if message["jsonrpc"] == "2.0" { message["method"].as_str() } else { None };
    match (method, usable_id) {
        (Some(method), Some(id)) => Some(response(id, handle(method, &message["params"]))),
        (Some(_), None) if message.get("id").is_none() => None,
        _ if message.get("method").is_none() && message.get("result").or(message.get("error")).is_some() => None,
        _ => {
            let error = RpcError::new(INVALID_REQUEST, "Invalid request: expected a JSON-RPC 2.0 object with a method");
            Some(response(usable_id.unwrap_or(&Value::Null), Err(error)))
        }
    }
}

/// Returns a string parameter, or `None` if it is absent or null.
pub(super) fn optional_string<'a>(params: &'a Value, name: &str) -> Result<Option<&'a str>, RpcError> {
    match &params[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        _ => Err(RpcError::new(INVALID_PARAMS, format!("Invalid params: `{name}` must be a string"))),
    }
}

pub(super) fn required_string<'a>(params: &'a Value, name: &str) -> Result<&'a str, RpcError> {
    optional_string(params, name)?
        .ok_or_else(|| RpcError::new(INVALID_PARAMS, format!("Invalid params: `{name}` is missing")))
}

/// Writes each message as one whole line, from any thread. After a failure it keeps the error and writes nothing more.
pub(super) struct MessageWriter<W: Write>(Mutex<io::Result<BufWriter<W>>>);

impl<W: Write> MessageWriter<W> {
    pub fn new(output: W) -> Self {
        Self(Mutex::new(Ok(BufWriter::with_capacity(64 << 10, output))))
    }

    pub fn send(&self, message: &Value) {
        drop(self.write(|output| {
            serde_json::to_writer(&mut *output, message)?;
            output.write_all(b"\n")
        }));
    }

    /// Flushes the output. Also returns the error of any earlier write.
    pub fn flush(&self) -> io::Result<()> {
        let outcome = self.write(BufWriter::flush);
        outcome.as_ref().map(drop).map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    fn write(
        &self,
        work: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>,
    ) -> MutexGuard<'_, io::Result<BufWriter<W>>> {
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(Err(error)) = output.as_mut().map(work) {
            *output = Err(error);
        }
        output
    }
}
