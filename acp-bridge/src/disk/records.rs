//! Reads the records of a JSON Lines file once, outside any session, for example to find out whose file it is.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use offshoot_sdk::decode::{Line, LineSplitter, repair};
use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::open::open;
use super::stamp::FileStamp;

/// Calls `pick` for the records at the start of a JSON Lines file, and returns the first result that is not `None`.
///
/// It gives up after about a thousand lines, so it is cheap enough to call for every file of a listing. A file whose
/// name ends in `.zst` is decompressed. A file that is absent or not a regular file gives an error.
pub fn first_record<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
    // Bookkeeping and banners come first in some files, but never this many lines of them.
    const LINES: u64 = 1000;
    let picked = walk_lines(path, 4 * MAX_LINE_BYTES as u64, |line| match line.record.ok().and_then(&mut pick) {
        None if line.number < LINES => ControlFlow::Continue(()),
        picked => ControlFlow::Break(picked),
    });
    picked.map(Option::flatten)
}

/// Calls `read` for each record of a JSON Lines file, which is opened as in [`first_record`].
///
/// If `read` fails for a record that has half a surrogate pair or invalid UTF-8, it is called once more with the text
/// repaired. A record that still fails is skipped.
///
/// The file is read once and is not followed. A decoder asks for its session's files with
/// [`Output::read_lines`](crate::harness::Output::read_lines) instead.
pub fn each_record(path: &Path, mut read: impl FnMut(&[u8]) -> serde_json::Result<()>) -> io::Result<()> {
    let each = |line: Line<'_>| {
        if let Ok(record) = line.record
            && read(record).is_err()
            && let Some(repaired) = repair(record)
        {
            read(repaired.as_bytes()).ok();
        }
        ControlFlow::<()>::Continue(())
    };
    walk_lines(path, u64::MAX, each).map(drop)
}

fn walk_lines<T>(
    path: &Path,
    most_bytes: u64,
    mut visit: impl FnMut(Line<'_>) -> ControlFlow<T>,
) -> io::Result<Option<T>> {
    let stamp = FileStamp::of(path)?.ok_or(io::ErrorKind::NotFound)?;
    let mut input = open(path, stamp, 0)?.take(most_bytes);
    let mut splitter = LineSplitter::new();
    let mut buffer = [0; 16 << 10];
    loop {
        let count = input.read(&mut buffer)?;
        let mut flow = ControlFlow::Continue(());
        let each = |line: Line<'_>| {
            if flow.is_continue() {
                flow = visit(line);
            }
        };
        if count == 0 {
            splitter.finish(each)
        } else {
            splitter.feed(&buffer[..count], each)
        }
        if count == 0 || flow.is_break() {
            return Ok(flow.break_value());
        }
    }
}
