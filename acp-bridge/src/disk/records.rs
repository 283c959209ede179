//! Reads the records of a JSON Lines file once, outside any session, for example to find out whose file it is. As in a
//! session's files, records may also share a line, be indented, or be the items of an array.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::Path;

use offshoot_sdk::decode::repair;
use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::inputs;
use super::open::open;
use super::splitter::{Record, RecordSplitter};
use super::stamp::FileStamp;

const MAX_CHUNK_BYTES: usize = 64 << 10;

/// Calls `pick` for the records at the start of a JSON Lines file, and returns the first result that is not `None`.
///
/// It gives up after about a thousand records, so it is cheap enough to call for every file of a listing. A file whose
/// name ends in `.zst` is decompressed. A file that is absent or not a regular file gives an error.
pub fn first_record<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
    // Bookkeeping and banners come first in some files, but never this many lines of them.
    const MAX_RECORDS: usize = 1000;
    let mut picked = None;
    let mut seen = 0;
    let stop = Cell::new(false);
    walk_records(path, 4 * MAX_LINE_BYTES as u64, &stop, |record| {
        if !stop.get() {
            picked = record.content.ok().and_then(&mut pick);
            seen += 1;
            stop.set(picked.is_some() || seen == MAX_RECORDS);
        }
        Ok(())
    })?;
    Ok(picked)
}

/// Calls `read` for each record of a JSON Lines file, which is opened as in [`first_record`].
///
/// If `read` fails for a record that has half a surrogate pair or invalid UTF-8, it is called once more with the text
/// repaired. A record that still fails is skipped.
///
/// The file is read once and is not followed. A decoder asks for its session's files with
/// [`Output::read_lines`](crate::harness::Output::read_lines) instead.
pub fn each_record(path: &Path, mut read: impl FnMut(&[u8]) -> serde_json::Result<()>) -> io::Result<()> {
    walk_records(path, u64::MAX, &Cell::new(false), |record| {
        let Ok(record) = record.content else { return Ok(()) };
        read(record).or_else(|error| repair(record).map_or(Err(error), |repaired| read(repaired.as_bytes())))
    })
}

/// Visits the records in the first `most_bytes` of a file. No further chunk is read once `stop` is set.
pub(crate) fn walk_records(
    path: &Path,
    most_bytes: u64,
    stop: &Cell<bool>,
    mut visit: impl FnMut(Record<'_>) -> serde_json::Result<()>,
) -> io::Result<()> {
    let stamp = FileStamp::of(path)?.ok_or(io::ErrorKind::NotFound)?;
    let mut input = open(path, stamp, 0)?.take(most_bytes);
    let mut splitter = RecordSplitter::default();
    // The first record is usually short, and is all that a listing wants from each of thousands of files.
    let mut buffer = vec![0; 4 << 10];
    while !stop.get() {
        let count = inputs::note_outcome(input.read(&mut buffer))?;
        if count == 0 {
            splitter.flush(true, &mut visit);
            break;
        }
        // One line at a time, so that the rest of the chunk is not searched after the record that was wanted.
        let mut rest = &buffer[..count];
        while !rest.is_empty() && !stop.get() {
            let (line, after) = rest.split_at(memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1));
            splitter.feed(line, &mut visit);
            rest = after;
        }
        if !stop.get() && buffer.len() < MAX_CHUNK_BYTES {
            buffer.resize(buffer.len() * 2, 0);
        }
    }
    Ok(())
}
