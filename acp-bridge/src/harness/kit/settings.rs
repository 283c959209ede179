//! Reads a harness's JSON settings, for the few that decide where its sessions are or whether its hooks run.

use std::path::Path;

use offshoot_sdk::limits::MAX_SETTINGS_BYTES;
use serde_json::Value;

use super::read_small_file;

/// The contents of a JSON settings file, which may have a byte order mark and comments.
///
/// The result is `Null` if the file is absent, damaged or larger than 4 MiB, so every key can be looked up with `[]`.
pub fn read_settings(path: &Path) -> Value {
    let read = || {
        let mut text = String::from_utf8(read_small_file(path, MAX_SETTINGS_BYTES as u64)?).ok()?;
        json_strip_comments::strip(&mut text).ok()?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
    };
    read().unwrap_or_default()
}
