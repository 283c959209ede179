//! Detects the format of a file from its first records: a harness's transcript, hook payloads, headless output, ACP
//! messages, a proxy recording or an export. It also explains why a file of no known format was refused.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use offshoot_sdk::Scope;
use offshoot_sdk::decode::{Lazy, parse, repair};

use super::acp_log::{AcpLog, WantedSession};
use super::export::is_export;
use super::recording::{Playback, version_of};
use crate::Error;
use crate::disk::first_record;
use crate::harness::{Decoder, Format, Harness};

/// The format of a file, which decides the decoder for it.
#[derive(Clone, Debug)]
pub(crate) enum FileFormat {
    Harness(Arc<dyn Harness>, Format),
    Acp,
    Recording,
    /// The JSON of `offshoot export`, which is one document and has no records.
    Export,
}

impl FileFormat {
    pub fn of(harnesses: &[Arc<dyn Harness>], record: &[u8]) -> Option<Self> {
        let of = |record: &[u8]| {
            if version_of(record).is_some() {
                return Some(Self::Recording);
            }
            let mut harnesses = harnesses.iter();
            let own = harnesses.find_map(|harness| Some(Self::Harness(harness.clone(), harness.recognize(record)?)));
            own.or_else(|| is_acp(record).then_some(Self::Acp))
        };
        if record.starts_with(b"{") {
            of(record).or_else(|| of(repair(record)?.as_bytes()))
        } else {
            is_acp_batch(record).then_some(Self::Acp)
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Harness(harness, _) => harness.name(),
            Self::Acp | Self::Recording => "acp",
            Self::Export => "export",
        }
    }

    pub fn is_acp_log(&self) -> bool {
        matches!(self, Self::Acp | Self::Recording)
    }

    /// `wanted` chooses among the sessions of an ACP log.
    pub fn decoder(&self, path: &Path, scope: &Scope, wanted: Option<WantedSession>) -> Box<dyn Decoder> {
        match self {
            Self::Recording => Box::new(Playback(AcpLog::new(scope.clone(), wanted))),
            // An export is read by a feed, so this is never called for one.
            Self::Acp | Self::Export => Box::new(AcpLog::new(scope.clone(), wanted)),
            Self::Harness(harness, format) => match format {
                Format::Hooks => harness.hook_decoder(),
                Format::Stream => harness.stream_decoder(),
                Format::Transcript => None,
            }
            .unwrap_or_else(|| harness.decoder(path)),
        }
    }
}

fn is_acp(record: &[u8]) -> bool {
    records! { Shape { jsonrpc, method, session_update, session_id, update, r#type } }
    let shape: Shape<'_> = serde_json::from_slice(record).unwrap_or_default();
    shape.jsonrpc.is_some()
        || shape.method.is("session/update")
        || shape.session_update.is_some()
        || (shape.session_id.is_some() && shape.update.is_some())
        || shape.r#type.is("session_update")
}

fn is_acp_batch(record: &[u8]) -> bool {
    let first = || parse::<Vec<Lazy<'_>>>(record).ok()?.first().copied();
    record.starts_with(b"[")
        && first().is_some_and(|first| first.json().starts_with('{') && is_acp(first.json().as_bytes()))
}

pub(crate) fn detect_format(harnesses: &[Arc<dyn Harness>], path: &Path) -> Result<FileFormat, Error> {
    if is_export(path) {
        return Ok(FileFormat::Export);
    }
    let unrecognized = |problem| refusal(harnesses, path, problem);
    match first_record(path, |record| FileFormat::of(harnesses, record)) {
        Ok(Some(kind)) => Ok(kind),
        Ok(None) => {
            let mut start = Vec::new();
            std::fs::File::open(path)
                .and_then(|file| file.take(1 << 20).read_to_end(&mut start))
                .map_err(Error::io(path))?;
            Err(unrecognized(describe(&start)))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(unrecognized("does not exist")),
        Err(_) if path.is_dir() => Err(unrecognized("is a folder")),
        Err(error) => Err(Error::io(path)(error)),
    }
}

/// The error for input that none of these harnesses recognizes.
pub(crate) fn refusal(harnesses: &[Arc<dyn Harness>], path: &Path, problem: &'static str) -> Error {
    let mut harnesses: Vec<_> = harnesses.iter().map(|harness| harness.title().to_owned()).collect();
    harnesses.sort();
    Error::Unrecognized { path: path.to_owned(), problem, harnesses }
}

/// Explains why input that begins with these bytes has no known record, as the end of a sentence about the input.
pub(crate) fn describe(start: &[u8]) -> &'static str {
    match start {
        [] => "is empty",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => "is UTF-16 and must be saved as UTF-8",
        _ => "has no known record",
    }
}
