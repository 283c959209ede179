//! Finds the sessions of the Claude desktop app's agent mode (Cowork). The app gives each task a configuration
//! directory of its own: `local-agent-mode-sessions/<organization>/<account>/local_<id>/.claude`.

use std::path::{Path, PathBuf};

use crate::Home;

const SESSIONS: &str = "local-agent-mode-sessions";
/// Most tasks are three levels below [`SESSIONS`]. Those that the app starts itself are one level deeper.
const MAX_TASK_DEPTH: usize = 4;

/// The app's directories of tasks that exist. The places of all systems are tried, because a home may have been copied
/// from another one.
pub(super) fn task_roots(home: &Home) -> Vec<PathBuf> {
    let local = home.folder("LOCALAPPDATA", "AppData/Local");
    let mut app_data: Vec<_> = [
        home.folder("XDG_CONFIG_HOME", ".config"),
        home.dir().map(|home| home.join("Library/Application Support")),
        home.folder("APPDATA", "AppData/Roaming"),
    ]
    .into_iter()
    .flatten()
    .collect();
    // Windows redirects the files of an app that was installed as a package. The name ends in the publisher's hash.
    app_data.extend(local.map(|local| local.join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming")));
    // `Claude-3p` is the same app, set up for another provider.
    let roots = app_data.iter().flat_map(|folder| ["Claude", "Claude-3p"].map(|app| folder.join(app).join(SESSIONS)));
    roots.filter(|root| root.is_dir()).collect()
}

/// The configuration directories in one of the harness's folders. Any folder but the app's is one itself.
pub(super) fn config_folders(folder: &Path) -> Vec<PathBuf> {
    if !folder.ends_with(SESSIONS) {
        return vec![folder.to_owned()];
    }
    let mut found = Vec::new();
    let mut level = vec![folder.to_owned()];
    for _ in 0..MAX_TASK_DEPTH {
        let entries = level.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
        // A task's other files are the user's own work, so the search does not go into a task.
        let (tasks, others): (Vec<_>, _) =
            folders.map(|entry| entry.path()).partition(|folder| folder.join(".claude").is_dir());
        found.extend(tasks.into_iter().map(|task| task.join(".claude")));
        level = others;
    }
    found
}
