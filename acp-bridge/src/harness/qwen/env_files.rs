//! Reads the variables that move Qwen Code's folders from the user's `.env` files, as Qwen Code does when it starts.
//! These files also hold API keys, so only the value that is asked for is kept.

use std::path::{Path, PathBuf};

use crate::harness::kit::read_small_file;

/// Larger files are ignored.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The value that the `.env` file in this folder gives to a variable. An empty value counts as unset.
pub(super) fn variable_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let bytes = read_small_file(&folder.join(".env"), MAX_FILE_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    let value = text.trim_start_matches('\u{feff}').lines().rev().find_map(|line| value_of(line, name))?;
    (!value.is_empty()).then(|| value.into())
}

/// Reads a line such as `export NAME="value" # comment`. Qwen Code expands no variables in it.
fn value_of<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let line = line.trim_start();
    let after_name = line.strip_prefix("export ").unwrap_or(line).trim_start().strip_prefix(name)?;
    let value = after_name.trim_start().strip_prefix('=').or_else(|| after_name.strip_prefix(": "))?.trim_start();
    let quoted = |quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0);
    ['"', '\'', '`'].into_iter().find_map(quoted).or_else(|| value.split('#').next().map(str::trim_end))
}
