//! Reads a transcript, plain or compressed, as runs of whole lines.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;

use offshoot_sdk::limits::MAX_LINE_BYTES;

use crate::disk::{FileStamp, open};

/// Large enough that reading costs few system calls, and small enough to stay in the processor's cache.
const CHUNK_BYTES: usize = 128 << 10;

thread_local! {
    /// Most transcripts are so small that filling a new buffer with zeros would take as long as searching them.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Whether `is_wanted` is true for any run of the file's lines. Reading stops at the first.
///
/// The answer is also true for a file that only its decoder can judge: one in UTF-16, or with a line past the limit.
pub(super) fn any_lines(path: &Path, is_wanted: impl Fn(&[u8]) -> bool) -> io::Result<bool> {
    let stamp = FileStamp::of(path)?.ok_or(io::ErrorKind::NotFound)?;
    let mut input = open(path, stamp, 0)?;
    let mut buffer = BUFFER.take();
    buffer.resize(CHUNK_BYTES, 0);
    let found = search(&mut input, &mut buffer, is_wanted);
    buffer.truncate(CHUNK_BYTES);
    buffer.shrink_to(8 * CHUNK_BYTES);
    BUFFER.set(buffer);
    found
}

fn search(input: &mut dyn Read, buffer: &mut Vec<u8>, is_wanted: impl Fn(&[u8]) -> bool) -> io::Result<bool> {
    // The length of the unfinished line at the start of the buffer.
    let mut held = 0;
    while held <= MAX_LINE_BYTES {
        if buffer.len() < held + CHUNK_BYTES / 2 {
            buffer.resize(held + CHUNK_BYTES, 0);
        }
        let room = buffer.len().min(held + CHUNK_BYTES);
        let end = held + input.read(&mut buffer[held..room])?;
        if end == held {
            return Ok(is_wanted(&buffer[..held]));
        }
        if matches!(buffer[..end], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            break;
        }
        let lines_end = memchr::memrchr(b'\n', &buffer[held..end]).map_or(0, |last| held + last + 1);
        if lines_end > 0 {
            if is_wanted(&buffer[..lines_end]) {
                break;
            }
            buffer.copy_within(lines_end..end, 0);
        }
        held = end - lines_end;
    }
    Ok(true)
}
