use std::path::PathBuf;

/// Where a harness keeps its hooks, and which of them to install.
///
/// The file has Claude Code's form: `{"hooks": {"Event": [{"hooks": [{"type": "command", "command": "…"}]}]}}`.
///
/// ```
/// use offshoot_acp_bridge::harness::HookSettings;
///
/// let settings = HookSettings::new("/home/me/.mine/settings.json").events(["SubagentStart", "SubagentStop"], 10);
/// assert_eq!(settings.events.len(), 2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookSettings {
    /// The JSON file with the hooks.
    pub file: PathBuf,
    /// Each event's name, and the seconds that its hook may take.
    pub events: Vec<(String, u32)>,
    /// The TOML file in which each hook must be trusted, in Codex's form, before it runs.
    pub trust_file: Option<PathBuf>,
    /// Whether PowerShell runs the commands, and not a POSIX shell.
    pub powershell: bool,
}

impl HookSettings {
    /// Settings in this file, with no events yet.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), events: Vec::new(), trust_file: None, powershell: false }
    }

    /// Adds to [`events`](#structfield.events).
    #[must_use]
    pub fn events(mut self, names: impl IntoIterator<Item = impl Into<String>>, timeout_seconds: u32) -> Self {
        self.events.extend(names.into_iter().map(|name| (name.into(), timeout_seconds)));
        self
    }

    /// Sets [`trust_file`](#structfield.trust_file).
    #[must_use]
    pub fn trust_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.trust_file = Some(file.into());
        self
    }

    /// Sets [`powershell`](#structfield.powershell).
    #[must_use]
    pub fn powershell(mut self, powershell: bool) -> Self {
        self.powershell = powershell;
        self
    }
}
