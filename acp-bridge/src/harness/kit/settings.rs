//! Reads a harness's JSON settings, for the few that decide where its sessions are or whether its hooks run.

use std::io::Read;
use std::path::Path;

use offshoot_sdk::limits::MAX_SETTINGS_BYTES;
use serde_json::Value;

use crate::disk::{FileStamp, open};

/// The contents of a JSON settings file, which may have a byte order mark and comments.
///
/// The result is `Null` if the file is absent, damaged or larger than 4 MiB, so every key can be looked up with `[]`.
pub fn read_settings(path: &Path) -> Value {
    let read = || {
        let stamp = FileStamp::of(path).ok()?.filter(|stamp| stamp.length <= MAX_SETTINGS_BYTES as u64)?;
        let mut text = String::new();
        open(path, stamp, 0).ok()?.read_to_string(&mut text).ok()?;
        json_strip_comments::strip(&mut text).ok()?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
    };
    read().unwrap_or_default()
}
