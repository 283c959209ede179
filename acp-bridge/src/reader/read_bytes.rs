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
    count: u64,
    /// The last bytes.
    tail: Vec<u8>,
    /// The end of the last whole line.
    line_end: Option<EndMark>,
    /// Kept only while following, because a single read has no use for it.
    checksum: Option<crc32fast::Hasher>,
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
            self.add_to_tail(lines);
            self.line_end = Some(self.end());
        }
        self.add_to_tail(rest);
    }

    fn add_to_tail(&mut self, bytes: &[u8]) {
        let kept = &bytes[bytes.len().saturating_sub(TAIL_BYTES)..];
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES - kept.len()));
        self.tail.extend_from_slice(kept);
        self.count += bytes.len() as u64;
    }

    pub fn tail(&self) -> &[u8] {
        &self.tail
    }

    fn end(&self) -> EndMark {
        EndMark { offset: self.count, hash: stable_hash(&self.tail) }
    }

    /// The mark for a cursor at `offset`. It leaves out a half-written last line, which a harness may yet remove.
    pub fn mark(&self, offset: u64) -> Option<EndMark> {
        let has_record_without_newline = offset > self.line_end.map_or(0, |mark| mark.offset);
        if has_record_without_newline { Some(self.end()) } else { self.line_end }
    }

    /// Whether a plain file still has the bytes that were read. This reads all of it. True if no checksum was kept.
    pub fn are_still_in(&self, path: &Path, stamp: FileStamp) -> io::Result<bool> {
        let Some(checksum) = &self.checksum else { return Ok(true) };
        let mut input = open(path, stamp, 0)?.take(self.count);
        let mut current = crc32fast::Hasher::new();
        let mut buffer = vec![0; self.count.min(CHUNK_BYTES as u64) as usize];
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
