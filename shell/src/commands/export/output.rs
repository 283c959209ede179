//! Where an export is written: standard output, or a file that appears only when it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use offshoot_acp_bridge::Bridge;
use tempfile::NamedTempFile;

use super::format_of_extension;
use crate::export::Format;

/// Fails if `path` is a transcript, a log of a session, or any other file that a harness keeps beside its transcripts.
pub fn refuse_transcript(bridge: &Bridge, path: &Path) -> Result<()> {
    let Some(path) = path.canonicalize().ok().filter(|path| path.is_file()) else { return Ok(()) };
    let mut folders = bridge.folders().into_iter().filter_map(|folder| folder.canonicalize().ok());
    // A harness may also keep its configuration beside its folder, in a file of the same name.
    let is_harness_file = folders.any(|folder| path.starts_with(&folder) || path == folder.with_extension("json"));
    // An earlier page or document may quote a transcript's records, and would then be taken for a transcript.
    let is_document = matches!(format_of_extension(&path), Some(Format::Html | Format::Markdown));
    let is_protected = match bridge.find(&path) {
        Ok(file) if !is_document => !file.is_export(),
        _ => is_harness_file,
    };
    if is_protected {
        bail!("{} is a session's record or a harness's file, so it is not overwritten", path.display());
    }
    Ok(())
}

pub enum Output {
    /// Standard output, a pipe or a device, which cannot be replaced as a whole.
    Stream(BufWriter<Box<dyn Write>>),
    /// A temporary file beside `path`, which is deleted unless [`Output::finish`] renames it.
    File { temporary: BufWriter<NamedTempFile>, path: PathBuf },
}

impl Output {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        match path {
            Some(path) => Self::open_file(path).map_err(|error| anyhow!("{}: {error}", path.display())),
            None => Ok(Self::Stream(BufWriter::new(Box::new(io::stdout().lock())))),
        }
    }

    fn open_file(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self::Stream(BufWriter::new(Box::new(File::options().write(true).open(path)?))));
        }
        // A link stays, and the file that it points to is replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        // Unlike an ordinary temporary file, this one gets the permissions of any new file.
        let temporary =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self::File { temporary: BufWriter::new(temporary), path })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(out) => out,
            Self::File { temporary, .. } => temporary,
        }
    }

    /// Gives the file its name. If nothing was written, as when a trace is sent, no file is made.
    pub fn finish(mut self) -> Result<()> {
        self.writer().flush()?;
        if let Self::File { temporary, path } = self {
            let temporary = temporary.into_inner().map_err(io::IntoInnerError::into_error)?;
            if temporary.as_file().metadata()?.len() > 0 {
                temporary.persist(&path).map_err(|error| anyhow!("{}: {}", path.display(), error.error))?;
            }
        }
        Ok(())
    }
}
