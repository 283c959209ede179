//! Reads the records of a JSON Lines file from its end, for facts that the last records state.

use std::io::{self, Read};
use std::path::Path;

use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::inputs;
use super::open::{is_compressed, open};
use super::splitter::{Record, RecordSplitter};
use super::stamp::FileStamp;

/// The size of the first piece that is read from the end. Each further piece is four times as large.
const FIRST_PIECE_BYTES: u64 = 8 << 10;

/// Returns the result of `pick` for the last record of a JSON Lines file for which it is not `None`.
///
/// The file is read from its end, so the cost depends on how far back that record is. A file whose name ends in `.zst`
/// has to be read whole, and so has one whose records are indented. `pick` may also see earlier records, and in any
/// order. A file that is absent or not a regular file gives an error, and so does one whose last 128 MiB have no such
/// record.
pub fn last_record<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
    let stamp = FileStamp::of(path)?.ok_or(io::ErrorKind::NotFound)?;
    if is_compressed(path) {
        return last_from_start(path, pick);
    }
    let mut end = stamp.length;
    let mut piece_length = FIRST_PIECE_BYTES;
    while end > 0 {
        if stamp.length - end + piece_length > 4 * MAX_LINE_BYTES as u64 {
            return Err(io::Error::other("the record is too far from the file's end"));
        }
        let start = end.saturating_sub(piece_length);
        let mut piece = Vec::with_capacity((end - start) as usize);
        inputs::note_outcome(open(path, FileStamp { length: end, ..stamp }, start)?.read_to_end(&mut piece))?;
        // Unless the piece begins the file, its first line may lack its start, and is left for the next piece.
        let first_whole = if start == 0 { 0 } else { memchr::memchr(b'\n', &piece).map_or(piece.len(), |at| at + 1) };
        let lines = &piece[first_whole..];
        let mut line_end = lines.len();
        for line_start in memchr::memrchr_iter(b'\n', lines).map(|at| at + 1).chain([0]) {
            let line = &lines[line_start..line_end];
            line_end = line_start;
            if is_inside_record(line) {
                return last_from_start(path, pick);
            }
            if let Some(picked) = last_in(line, &mut pick) {
                return Ok(Some(picked));
            }
        }
        end = if start == 0 { 0 } else { start + first_whole as u64 };
        piece_length *= 4;
    }
    Ok(None)
}

/// Whether a line looks like a part of an indented record or array. Those cannot be taken apart from their end.
fn is_inside_record(line: &[u8]) -> bool {
    matches!(line, [b' ' | b'\t' | b'"' | b'}' | b']', ..]) && !line.trim_ascii().is_empty()
}

fn last_from_start<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
    let mut last = None;
    super::each_record(path, |record| {
        last = pick(record).or(last.take());
        Ok(())
    })?;
    Ok(last)
}

/// Passes one line through the splitter, which knows what to remove from it and whether it holds several records.
fn last_in<T>(line: &[u8], pick: &mut impl FnMut(&[u8]) -> Option<T>) -> Option<T> {
    let mut last = None;
    let mut visit = |record: Record<'_>| {
        last = record.content.ok().and_then(&mut *pick).or(last.take());
        Ok(())
    };
    let mut splitter = RecordSplitter::default();
    splitter.feed(line, &mut visit);
    if !line.ends_with(b"\n") {
        splitter.feed(b"\n", &mut visit);
    }
    last
}
