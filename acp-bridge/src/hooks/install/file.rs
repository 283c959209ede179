//! Reads a settings file, and replaces it atomically by writing a temporary file beside it and renaming that.
//! Permissions and symbolic links are preserved. A file with several hard links is written in place instead.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use offshoot_sdk::limits::MAX_SETTINGS_BYTES;
use tempfile::NamedTempFile;

use super::InstallError;
use super::editor::too_large_message;

const TEMP_FILE_PREFIX: &str = ".offshoot-draft-";

/// A temporary file older than this was left by a process that died, so it can be removed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// The limit on a chain of symbolic links. Linux uses the same number.
const MAX_LINKS: usize = 40;

/// Returns the file's text, or an empty string if the file does not exist.
pub fn read(path: &Path) -> Result<String, InstallError> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Ok(metadata) if !metadata.is_file() => Err(InstallError::refused(path, "is not a file")),
        Ok(metadata) if metadata.len() > MAX_SETTINGS_BYTES as u64 => {
            Err(InstallError::refused(path, too_large_message()))
        }
        _ => String::from_utf8(fs::read(path).map_err(InstallError::io(path))?)
            .map_err(|_| InstallError::refused(path, "is not UTF-8")),
    }
}

/// Removes an application's own file, and the folder of hooks if nothing else is in it.
pub fn remove(path: &Path) -> Result<(), InstallError> {
    refuse_read_only(path)?;
    fs::remove_file(path).map_err(InstallError::io(path))?;
    // This fails for a folder that is not empty, which is then meant to stay.
    let _ = path.parent().map(fs::remove_dir);
    Ok(())
}

fn refuse_read_only(path: &Path) -> Result<(), InstallError> {
    let is_read_only = path.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
    if is_read_only { Err(InstallError::refused(path, "is read-only")) } else { Ok(()) }
}

/// A file's new text in a temporary file beside it. [`commit`](Self::commit) renames it over the target.
pub struct StagedFile {
    file: NamedTempFile,
    target: PathBuf,
}

impl StagedFile {
    pub fn write(path: &Path, text: &str) -> Result<Self, InstallError> {
        refuse_read_only(path)?;
        // Replace a symbolic link's target and not the link itself, even if the target does not exist yet.
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let target = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
        Ok(Self { file: write_temp_file(&target, text).map_err(InstallError::io(path))?, target })
    }

    pub fn commit(self) -> Result<(), InstallError> {
        // After a rename, the file's other names would keep the old text.
        if link_count(&self.target).is_ok_and(|count| count > 1) {
            let text = fs::read(self.file.path());
            // Removing the temporary file frees the space that the new text needs.
            drop(self.file);
            return text.and_then(|text| write_in_place(&self.target, text)).map_err(InstallError::io(&self.target));
        }
        self.file.persist(&self.target).map(drop).map_err(|error| InstallError::io(&self.target)(error.error))
    }
}

#[cfg(unix)]
fn link_count(path: &Path) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&path.metadata()?))
}

#[cfg(windows)]
fn link_count(path: &Path) -> io::Result<u64> {
    Ok(winapi_util::file::information(File::open(path)?)?.number_of_links())
}

/// Overwrites a file in one write. A shorter text is padded with spaces until the file is cut, so that a harness never
/// reads an empty file or the end of the old text.
fn write_in_place(path: &Path, mut text: Vec<u8>) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let length = text.len();
    let old_length = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
    text.resize(length.max(old_length), b' ');
    file.write_all(&text)?;
    file.set_len(length as u64)?;
    file.sync_all()
}

fn write_temp_file(target: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = target.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    remove_abandoned_temp_files(folder);
    let mut temp_file = tempfile::Builder::new().prefix(TEMP_FILE_PREFIX).tempfile_in(folder)?;
    temp_file.write_all(text.as_bytes())?;
    if let Ok(original) = target.metadata() {
        copy_owner_and_permissions(&original, temp_file.as_file())?;
    }
    temp_file.as_file().sync_all()?;
    Ok(temp_file)
}

fn copy_owner_and_permissions(original: &fs::Metadata, temp_file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Failure is ignored. Only root may change a file's owner, and the change is needed only under `sudo`.
        let _ = fchown(temp_file, Some(original.uid()), Some(original.gid()));
    }
    temp_file.set_permissions(original.permissions())
}

fn remove_abandoned_temp_files(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(TEMP_FILE_PREFIX) && age() > Some(ABANDONED_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
