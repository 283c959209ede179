//! Opens a transcript, plain or compressed. A compressed file that expands past a limit gives an error.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use offshoot_sdk::limits::{MAX_EXPANSION, MAX_LINE_BYTES};

use super::stamp::FileStamp;
use super::{inputs, kept_file};

pub(crate) fn is_compressed(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".zst")
}

/// The bytes of a regular file from `offset` to the length in `stamp`, or all of a compressed one.
pub(crate) fn open(path: &Path, stamp: FileStamp, offset: u64) -> io::Result<Box<dyn Read>> {
    if is_compressed(path) {
        let file = inputs::note_outcome(File::open(path))?;
        let allowance = stamp.length.saturating_mul(MAX_EXPANSION).saturating_add(MAX_LINE_BYTES as u64);
        return Ok(Box::new(SizeLimited { inner: zstd::Decoder::new(file)?, allowance }));
    }
    let length = stamp.length.saturating_sub(offset);
    if let Some(kept) = kept_file::open(path, offset) {
        return Ok(Box::new(inputs::note_outcome(kept)?.take(length)));
    }
    let mut file = inputs::note_outcome(File::open(path))?;
    if offset > 0 {
        file.seek(SeekFrom::Start(offset))?;
    }
    Ok(Box::new(file.take(length)))
}

struct SizeLimited<R> {
    inner: R,
    allowance: u64,
}

impl<R: Read> Read for SizeLimited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let exceeded = || io::Error::other(format!("it unpacks to more than {MAX_EXPANSION} times its size"));
        self.allowance = self.allowance.checked_sub(count as u64).ok_or_else(exceeded)?;
        Ok(count)
    }
}
