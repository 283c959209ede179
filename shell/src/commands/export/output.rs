//! Where an export is written: standard output, or a file that appears only when it is complete.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tempfile::NamedTempFile;

pub enum Output {
    Stdout(BufWriter<StdoutLock<'static>>),
    /// A temporary file beside `path`, which is deleted unless [`Output::finish`] renames it.
    File {
        temporary: BufWriter<NamedTempFile>,
        path: PathBuf,
    },
}

impl Output {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::Stdout(BufWriter::new(io::stdout().lock()))) };
        let path = std::path::absolute(path)?;
        let temporary = NamedTempFile::new_in(path.parent().unwrap_or(&path));
        let temporary = temporary.map_err(|error| anyhow!("{}: {}", path.display(), error.kind()))?;
        Ok(Self::File { temporary: BufWriter::new(temporary), path })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(out) => out,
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
