//! Recognizes and reads the JSON of `offshoot export`, from a file or from a pipe. The output of `show --json` and of
//! `tree --json` is read too, because it is an export with some fields missing.
//!
//! An export is one document that can be far longer than a record, so it does not pass through the record splitter.

mod parse;

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use offshoot_sdk::{AgentId, Event, Export};

use crate::disk::{FileStamp, open};
use crate::harness::{Feed, Output};

/// An export is held in memory while it is parsed. This is several times the largest known session.
const MAX_EXPORT_BYTES: usize = 1 << 30;
/// How far into the input an export may begin, after a banner or blank lines.
const MAX_START_BYTES: usize = 4 << 10;
/// How an export may begin, without white space. The first two are what `export` and `show --json` write. The others
/// are for a file whose keys were reordered. Common keys such as `id` are not listed, because a transcript's record may
/// begin with them too.
const BEGINNINGS: [&[u8]; 7] = [
    br#"{"format":"offshoot-export""#,
    br#"{"schemaVersion":1,"id":"#,
    br#"{"agents":[{"#,
    br#"{"asOf":"#,
    br#"{"attachments":{"#,
    br#"{"hasContent":"#,
    br#"{"requests":["#,
];

enum Start {
    /// The document begins at this offset.
    Export(usize),
    Other,
    /// More bytes are needed to tell.
    Undecided,
}

impl Start {
    fn of(input: &[u8]) -> Self {
        let start = &input[..input.len().min(MAX_START_BYTES)];
        let undecided = if start.len() < MAX_START_BYTES { Self::Undecided } else { Self::Other };
        let Some(offset) = memchr::memchr(b'{', start) else { return undecided };
        let compact: Vec<u8> = start[offset..].iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        if BEGINNINGS.iter().any(|beginning| compact.starts_with(beginning)) {
            Self::Export(offset)
        } else if BEGINNINGS.iter().any(|beginning| beginning.starts_with(&compact)) {
            undecided
        } else {
            Self::Other
        }
    }
}

/// Whether the file begins like an export. A file that cannot be read is none.
pub(crate) fn is_export(path: &Path) -> bool {
    read_up_to(path, MAX_START_BYTES).is_ok_and(|start| matches!(Start::of(&start), Start::Export(_)))
}

fn read_up_to(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let stamp = FileStamp::of(path)?.ok_or(io::ErrorKind::NotFound)?;
    let mut bytes = Vec::new();
    open(path, stamp, 0)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn too_large() -> io::Error {
    io::Error::other(format!("an export of more than {} GiB cannot be opened", MAX_EXPORT_BYTES >> 30))
}

fn decode(mut input: Vec<u8>) -> io::Result<Export> {
    if input.len() > MAX_EXPORT_BYTES {
        return Err(too_large());
    }
    if let Start::Export(offset) = Start::of(&input) {
        // The line breaks stay, so that an error names the right line.
        input[..offset].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    parse::export(input).map_err(|problem| io::Error::new(io::ErrorKind::InvalidData, problem))
}

/// Reads an export's file once. It is not expected to change.
#[derive(Default)]
pub(crate) struct ExportFeed {
    has_read: bool,
}

impl Feed for ExportFeed {
    fn poll(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        if !self.has_read {
            if out.path.metadata()?.len() > MAX_EXPORT_BYTES as u64 {
                return Err(too_large());
            }
            out.emit(Event::new(AgentId::root(), decode(read_up_to(out.path, MAX_EXPORT_BYTES + 1)?)?));
            self.has_read = true;
        }
        Ok(())
    }
}

/// Stands in front of the decoder of a pipe. It collects the input if that is an export, and passes any other on.
#[derive(Default)]
pub(crate) struct ExportCollector {
    held: Vec<u8>,
    is_other_input: bool,
}

impl ExportCollector {
    /// Takes the next bytes, and returns those that the decoder should get now.
    pub fn pass<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if self.is_other_input {
            return bytes.into();
        }
        if self.held.len() <= MAX_EXPORT_BYTES {
            self.held.extend_from_slice(bytes);
        }
        self.is_other_input = matches!(Start::of(&self.held), Start::Other);
        if self.is_other_input { std::mem::take(&mut self.held).into() } else { Cow::default() }
    }

    /// Ends the input, and returns the export if it was one. Any other input that is still held back has no record.
    pub fn finish(&mut self) -> Option<io::Result<Export>> {
        matches!(Start::of(&self.held), Start::Export(_)).then(|| decode(std::mem::take(&mut self.held)))
    }
}
