//! Remembers which spans of a trace an endpoint has received, in a file with one span id on each line.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub(super) struct History {
    file: File,
    span_ids: HashSet<u64>,
}

impl History {
    /// Opens and locks the file. A second process that sends the same trace waits here, and then finds its spans sent.
    pub fn open(folder: &Path, destination: u128, trace_id: u128) -> io::Result<Self> {
        let folder = folder.join(format!("{destination:032x}"));
        let read = || {
            fs::create_dir_all(&folder)?;
            let path = folder.join(format!("{trace_id:032x}"));
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            file.lock()?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            let text = String::from_utf8_lossy(&bytes);
            Ok(Self { file, span_ids: text.lines().filter_map(|line| u64::from_str_radix(line, 16).ok()).collect() })
        };
        read().map_err(|error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display())))
    }

    pub fn contains(&self, span_id: u64) -> bool {
        self.span_ids.contains(&span_id)
    }

    pub fn add(&mut self, span_ids: impl Iterator<Item = u64>) -> io::Result<()> {
        // The line break comes first, so that a line that a crash cut short does not spoil the next one.
        let lines: String = span_ids.filter(|id| self.span_ids.insert(*id)).map(|id| format!("\n{id:016x}")).collect();
        self.file.write_all(lines.as_bytes())
    }
}
