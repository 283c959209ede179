//! Opens a transcript, plain or compressed. A compressed file that expands past a limit gives an error.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use offshoot_sdk::limits::{MAX_EXPANSION, MAX_LINE_BYTES};

use super::inputs;
use super::stamp::FileStamp;

pub(crate) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// The bytes of a regular file from `offset` to the length in `stamp`, or all of a compressed one.
pub(crate) fn open(path: &Path, stamp: FileStamp, offset: u64) -> io::Result<Box<dyn Read>> {
    let mut file = inputs::note_outcome(File::open(path))?;
    if is_compressed(path) {
        let allowance = stamp.length.saturating_mul(MAX_EXPANSION).saturating_add(MAX_LINE_BYTES as u64);
        return Ok(Box::new(SizeLimited { inner: zstd::Decoder::new(file)?, allowance }));
    }
    if offset > 0 {
        file.seek(SeekFrom::Start(offset))?;
    }
    Ok(Box::new(file.take(stamp.length.saturating_sub(offset))))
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
