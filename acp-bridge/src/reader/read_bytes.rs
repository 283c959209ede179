//! `ReadBytes`: what a reader remembers of the bytes that it has read from a file, to notice that they have changed.
//!
//! | change | noticed by |
//! | --- | --- |
//! | a followed file was cut, and has grown past its old length | its last bytes, which each read compares |
//! | a followed file was rewritten with the same length | a checksum of all its bytes |
//! | a file was cut after a cursor was taken | the cursor's [`EndMark`] |

use std::io::{self, Read};
use std::path::Path;

use super::CHUNK_BYTES;
use crate::disk::{FileStamp, is_compressed, open};
use crate::harness::kit::stable_hash;
use crate::session::cursor::EndMark;

/// Many records end with the same fields, and this many bytes reach past those to an id or a time. Stored cursors
/// depend on this number, so it must never change.
const TAIL_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct ReadBytes {
    end: Tail,
    /// The end of the last whole line, if an unfinished line follows it.
    line_end: Option<Tail>,
    /// Kept only while following, because a single read has no use for it.
    checksum: Option<crc32fast::Hasher>,
}

/// The last bytes before an offset. They are hashed only for a cursor, because that costs more than keeping them.
#[derive(Clone, Default)]
struct Tail {
    offset: u64,
    bytes: Vec<u8>,
}

impl Tail {
    fn add(&mut self, bytes: &[u8]) {
        let kept = &bytes[bytes.len().saturating_sub(TAIL_BYTES)..];
        self.bytes.drain(..self.bytes.len().saturating_sub(TAIL_BYTES - kept.len()));
        self.bytes.extend_from_slice(kept);
        self.offset += bytes.len() as u64;
    }

    fn ends_line(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }
}

impl ReadBytes {
    /// Call this before the first bytes are added.
    pub fn keep_checksum(&mut self) {
        self.checksum = Some(crc32fast::Hasher::new());
    }

    pub fn add(&mut self, bytes: &[u8]) {
        if let Some(checksum) = &mut self.checksum {
            checksum.update(bytes);
        }
        let (lines, rest) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |newline| newline + 1));
        if !lines.is_empty() {
            self.end.add(lines);
            self.line_end = None;
        }
        if !rest.is_empty() && self.end.ends_line() {
            self.line_end = Some(self.end.clone());
        }
        self.end.add(rest);
    }

    pub fn tail(&self) -> &[u8] {
        &self.end.bytes
    }

    /// The mark for a cursor at `offset`. It leaves out a half-written last line, which a harness may yet remove.
    pub fn mark(&self, offset: u64) -> Option<EndMark> {
        let line_end = if self.end.ends_line() { Some(&self.end) } else { self.line_end.as_ref() };
        let has_record_without_newline = offset > line_end.map_or(0, |tail| tail.offset);
        let tail = if has_record_without_newline { &self.end } else { line_end? };
        Some(EndMark { offset: tail.offset, hash: stable_hash(&tail.bytes) })
    }

    /// Whether a plain file still has the bytes that were read. This reads all of it. True if no checksum was kept.
    pub fn are_still_in(&self, path: &Path, stamp: FileStamp) -> io::Result<bool> {
        let Some(checksum) = &self.checksum else { return Ok(true) };
        let mut input = open(path, stamp, 0)?.take(self.end.offset);
        let mut current = crc32fast::Hasher::new();
        let mut buffer = vec![0; self.end.offset.min(CHUNK_BYTES as u64) as usize];
        while let count @ 1.. = input.read(&mut buffer)? {
            current.update(&buffer[..count]);
        }
        Ok(current.finalize() == checksum.clone().finalize())
    }
}

/// Whether a file, plain or compressed, still has the bytes that it had before this mark.
pub(super) fn has_mark(path: &Path, stamp: FileStamp, mark: EndMark) -> io::Result<bool> {
    let start = mark.offset.saturating_sub(TAIL_BYTES as u64);
    if !is_compressed(path) && stamp.length < mark.offset {
        return Ok(false);
    }
    let mut input = open(path, stamp, start)?;
    if is_compressed(path) {
        io::copy(&mut input.by_ref().take(start), &mut io::sink())?;
    }
    let mut tail = Vec::new();
    input.take(mark.offset - start).read_to_end(&mut tail)?;
    Ok(stable_hash(&tail) == mark.hash)
}
