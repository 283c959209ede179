//! Where OpenCode keeps its data and its configuration. It follows the XDG rules on macOS and Windows too.

use std::path::{Path, PathBuf};

use crate::Home;

pub(super) const DATABASE: &str = "opencode.db";

pub(super) fn data_folder(home: &Home) -> Option<PathBuf> {
    Some(home.folder("XDG_DATA_HOME", ".local/share")?.join("opencode"))
}

pub(super) fn config_folder(home: &Home) -> Option<PathBuf> {
    Some(home.folder("XDG_CONFIG_HOME", ".config")?.join("opencode"))
}

/// The database that `OPENCODE_DB` names, by an absolute path or by one that is relative to the data folder.
pub(super) fn named_database(home: &Home) -> Option<PathBuf> {
    let name = home.variable("OPENCODE_DB").filter(|name| name != Path::new(":memory:"))?;
    Some(data_folder(home).unwrap_or_default().join(name))
}

/// The databases that exist: the named one, the usual one, and that of each other release channel.
pub(super) fn databases(home: &Home) -> Vec<PathBuf> {
    let entries = data_folder(home).and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let is_database = |name: &str| name == DATABASE || (name.starts_with("opencode-") && name.ends_with(".db"));
    let entries = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_database));
    let mut databases: Vec<_> = entries.map(|entry| entry.path()).chain(named_database(home)).collect();
    databases.retain(|path| path.is_file());
    databases.sort();
    databases.dedup();
    databases
}

/// The `storage` folder above `storage/session/<project>/<session>.json`, or `None` for any other path.
pub(super) fn storage_above(session_file: &Path) -> Option<&Path> {
    let sessions = session_file.parent()?.parent()?;
    let is_session = session_file.extension()? == "json" && sessions.ends_with("storage/session");
    sessions.parent().filter(|_| is_session)
}
