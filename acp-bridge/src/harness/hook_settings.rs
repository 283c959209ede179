//! `HookSettings`: how a harness tells the hook installer which file to edit and which events to add.

use std::path::PathBuf;

/// Where a harness keeps its hooks, and which of them to install.
///
/// The file has Claude Code's form: `{"hooks": {"Event": [{"hooks": [{"type": "command", "command": "…"}]}]}}`.
///
/// ```
/// use offshoot_acp_bridge::harness::HookSettings;
///
/// let settings = HookSettings::new("/home/me/.mine/settings.json").events(["SubagentStart", "SubagentStop"], 10);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookSettings {
    pub(crate) file: PathBuf,
    /// Each event's name, and the seconds that its hook may take.
    pub(crate) events: Vec<(String, u32)>,
    pub(crate) trust_file: Option<PathBuf>,
    pub(crate) powershell: bool,
}

impl HookSettings {
    /// Settings in this JSON file, with no events yet.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), events: Vec::new(), trust_file: None, powershell: false }
    }

    /// Adds events by name, with the seconds that the hook of each may take.
    #[must_use]
    pub fn events(mut self, names: impl IntoIterator<Item = impl Into<String>>, timeout_seconds: u32) -> Self {
        self.events.extend(names.into_iter().map(|name| (name.into(), timeout_seconds)));
        self
    }

    /// Names the TOML file in which each hook must be trusted, in Codex's form, before it runs.
    #[must_use]
    pub fn trust_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.trust_file = Some(file.into());
        self
    }

    /// Says whether PowerShell runs the commands, and not a POSIX shell.
    #[must_use]
    pub fn powershell(mut self, powershell: bool) -> Self {
        self.powershell = powershell;
        self
    }
}
