//! Writes the proxied traffic to a recording file, as one JSON line for each message. After a write error it warns once
//! and stops recording, and the connection continues.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use offshoot_sdk::{Connection, Scope, Side, Timestamp};
use serde_json::value::RawValue;

use super::observer::Observer;
use super::recording_file;
use crate::session::recording::RecordedLine;

pub(super) struct Recorder {
    path: PathBuf,
    /// `None` once opening or writing the file has failed.
    file: Option<BufWriter<File>>,
    /// Finds the session of each message. Its events are not used.
    connection: Connection,
}

impl Recorder {
    pub fn create(path: PathBuf) -> Self {
        let (file, used_path) = open(&path).unzip();
        let path = used_path.unwrap_or(path);
        let mut recorder =
            Self { path, file: file.map(BufWriter::new), connection: Connection::for_log(Scope::usage()) };
        // Write a first line at once, so that readers can recognise the file's format before any message arrives.
        recorder.write(&RecordedLine {
            event: Some("start".into()),
            ..RecordedLine::new(std::time::SystemTime::now().into())
        });
        recorder.caught_up();
        recorder
    }

    fn write(&mut self, entry: &RecordedLine<'_>) {
        self.try_write(|file| {
            serde_json::to_writer(&mut *file, entry)?;
            file.write_all(b"\n")
        });
    }

    fn try_write(&mut self, work: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(work) {
            warn(&self.path, &error);
            self.file = None;
        }
    }
}

impl Observer for Recorder {
    fn line(&mut self, from: Side, at: Timestamp, line: &[u8]) {
        let text = String::from_utf8_lossy(line);
        let message = serde_json::from_str::<&RawValue>(&text).ok();
        let session = match &self.connection.push(from, line, None)[..] {
            [only] if !only.closed && !only.session_id.is_empty() => Some(only.session_id.clone().into()),
            _ => None,
        };
        let text = message.is_none().then(|| text.as_ref().into());
        self.write(&RecordedLine { from: Some(from), session, message, text, ..RecordedLine::new(at) });
    }

    fn gap(&mut self, from: Side, at: Timestamp) {
        self.write(&RecordedLine { from: Some(from), event: Some("gap".into()), ..RecordedLine::new(at) });
    }

    fn caught_up(&mut self) {
        self.try_write(BufWriter::flush);
    }

    fn exit(&mut self, status: ExitStatus, at: Timestamp) {
        self.write(&RecordedLine { event: Some("exit".into()), code: status.code(), ..RecordedLine::new(at) });
        self.caught_up();
    }
}

fn open(path: &Path) -> Option<(File, PathBuf)> {
    let (file, other) = recording_file::create(path).inspect_err(|error| warn(path, error)).ok()?;
    if let Some(other) = &other {
        let _ = writeln!(io::stderr(), "offshoot: another proxy records to {path:?}, so this one records to {other:?}");
    }
    Some((file, other.unwrap_or_else(|| path.to_owned())))
}

fn warn(path: &Path, error: &io::Error) {
    let _ = writeln!(io::stderr(), "offshoot: cannot record to {path:?}, so the connection goes on without: {error}");
}
