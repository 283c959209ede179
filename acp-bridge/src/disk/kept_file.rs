//! Lets several reads of one file share one `stat` and one open handle.
//!
//! A scan reads the first and the last records of thousands of files. Opening a file costs more than such a short read.
//! The reads are made by a harness, which is given only the path, so the handle is kept in a thread-local variable.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use super::FileStamp;

struct KeptFile {
    path: OsString,
    stamp: FileStamp,
    /// `None` until the file is first read.
    handle: Option<Rc<File>>,
}

thread_local! {
    static KEPT: RefCell<Option<KeptFile>> = const { RefCell::new(None) };
}

/// Puts back the file that was kept before, also after a panic.
struct Restore(Option<KeptFile>);

impl Drop for Restore {
    fn drop(&mut self) {
        KEPT.set(self.0.take());
    }
}

/// Runs `work`, during which the regular file at `path` counts as having this stamp, and is opened at most once.
pub(crate) fn keep_open<T>(path: &Path, stamp: FileStamp, work: impl FnOnce() -> T) -> T {
    let _outer = Restore(KEPT.replace(Some(KeptFile { path: path.into(), stamp, handle: None })));
    work()
}

fn with_kept<T>(path: &Path, work: impl FnOnce(&mut KeptFile) -> T) -> Option<T> {
    KEPT.with_borrow_mut(|kept| kept.as_mut().filter(|kept| kept.path == path.as_os_str()).map(work))
}

/// `None` if the file is not being kept.
pub(super) fn stamp(path: &Path) -> Option<FileStamp> {
    with_kept(path, |kept| kept.stamp)
}

/// The file's bytes from `offset` on. `None` if the file is not being kept.
pub(super) fn open(path: &Path, offset: u64) -> Option<io::Result<impl Read + use<>>> {
    with_kept(path, |kept| {
        let handle = kept.handle.take().map_or_else(|| File::open(path).map(Rc::new), Ok)?;
        kept.handle = Some(handle.clone());
        Ok(SharedReader { handle, offset })
    })
}

/// Has a position of its own, because a decoder may look at the start of the file that it is in the middle of.
struct SharedReader {
    handle: Rc<File>,
    offset: u64,
}

impl Read for SharedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.handle;
        file.seek(SeekFrom::Start(self.offset))?;
        let count = file.read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk;

    #[test]
    fn readers_of_a_kept_file_do_not_disturb_each_other_and_see_it_as_it_was_found() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        std::fs::write(&path, "abcd").unwrap();
        let found = FileStamp::of(&path).unwrap().unwrap();
        std::fs::write(&path, "abcdef").unwrap();
        let open_at = |offset| disk::open(&path, FileStamp::of(&path).unwrap().unwrap(), offset).unwrap();
        let text_of = |reader| io::read_to_string(reader).unwrap();
        keep_open(&path, found, || {
            let mut outer = open_at(0);
            outer.read_exact(&mut [0]).unwrap();
            assert_eq!([text_of(open_at(2)), text_of(outer)], ["cd", "bcd"]);
            assert_eq!(FileStamp::of(&folder.path().join("other")).unwrap(), None);
        });
        assert_eq!(text_of(open_at(0)), "abcdef");
    }
}
