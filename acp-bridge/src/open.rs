//! Opens transcripts, plain or compressed, and reads their first records. It refuses what would block or exhaust
//! memory: a file that is not regular, such as a FIFO, and a compressed file that expands without limit.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::SystemTime;

use offshoot_sdk::decode::{Line, LineSplitter, repair};
use offshoot_sdk::limits::{MAX_EXPANSION, MAX_LINE_BYTES};

/// The metadata that shows whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileStamp {
    pub length: u64,
    pub modified: Option<SystemTime>,
    /// The inode, or the creation time where there are no inodes. It differs when another file replaces this one.
    pub identity: u64,
}

impl FileStamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(Some(Self::from(&metadata))),
            Ok(_) => Err(io::Error::other("it is not a regular file")),
            Err(error) if is_absence(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

pub(crate) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let identity = metadata.created().map_or(0, |time| offshoot_sdk::Timestamp::from(time).millis() as u64);
        Self { length: metadata.len(), modified: metadata.modified().ok(), identity }
    }
}

pub(crate) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// The bytes of a regular file from `offset` to the length in `stamp`, or all of a compressed one.
pub(crate) fn open(path: &Path, stamp: FileStamp, offset: u64) -> io::Result<Box<dyn Read>> {
    let mut file = File::open(path)?;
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

/// Calls `pick` for the records at the start of a file, and returns the first result that is not `None`.
pub(crate) fn first_record<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
    // Bookkeeping and banners come first in some files, but never this many lines of them.
    const LINES: u64 = 1000;
    let picked = walk_lines(path, 4 * MAX_LINE_BYTES as u64, |line| match line.record.ok().and_then(&mut pick) {
        None if line.number < LINES => ControlFlow::Continue(()),
        picked => ControlFlow::Break(picked),
    });
    picked.map(Option::flatten)
}

/// Calls `read` for each record of a file. If that fails, the record's text is repaired and tried once more.
/// A record that fails again is skipped.
pub(crate) fn each_record(path: &Path, mut read: impl FnMut(&[u8]) -> serde_json::Result<()>) -> io::Result<()> {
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
