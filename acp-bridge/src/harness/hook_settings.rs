//! `HookSettings`: how a harness tells the hook installer which file to edit and which events to add.

use std::path::PathBuf;

/// Where a harness keeps its hooks, and which of them to install.
///
/// Unless it is an [`own_file`](Self::own_file), the file has Claude Code's form:
/// `{"hooks": {"Event": [{"hooks": [{"type": "command", "command": "…"}]}]}}`.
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
    pub(crate) timeouts_in_milliseconds: bool,
    pub(crate) allows_comments: bool,
    pub(crate) own_file: Option<OwnFile>,
    /// The file and the name of a setting that keeps the hooks from running.
    pub(crate) disabled_by: Option<(PathBuf, String)>,
}

/// A file that holds one application's hooks and nothing else.
#[derive(Clone, Debug)]
pub(crate) struct OwnFile {
    pub extension: String,
    pub text: fn(&HookInvocation) -> String,
}

// Functions cannot be compared, so the texts that they make from the same input are.
impl PartialEq for OwnFile {
    fn eq(&self, other: &Self) -> bool {
        let sample = HookInvocation::default();
        self.extension == other.extension && (self.text)(&sample) == (other.text)(&sample)
    }
}

impl Eq for OwnFile {}

/// What a file of hooks has to run. See [`HookSettings::own_file`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookInvocation {
    /// The program, its arguments, and the harness's name.
    pub words: Vec<String>,
    /// The same as a line for a POSIX shell, with the marker as a comment at its end.
    pub posix_line: String,
    /// The same as a line for PowerShell, with the marker as a comment at its end.
    pub powershell_line: String,
    /// The marker, such as `my-editor:v1`. The file must contain it after a space, or the installer takes the file for
    /// the user's.
    pub marker: String,
    /// Each event's name, and the seconds that its hook may take.
    pub events: Vec<(String, u32)>,
}

impl HookSettings {
    /// Settings in this JSON file, with no events yet.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            events: Vec::new(),
            trust_file: None,
            powershell: false,
            timeouts_in_milliseconds: false,
            allows_comments: false,
            own_file: None,
            disabled_by: None,
        }
    }

    /// Settings for a harness that loads every file in a folder. Each application gets its own file there. The file is
    /// named after the application and has this extension. The function `text` returns the file's whole content.
    pub fn own_file(folder: impl Into<PathBuf>, extension: &str, text: fn(&HookInvocation) -> String) -> Self {
        Self { own_file: Some(OwnFile { extension: extension.to_owned(), text }), ..Self::new(folder) }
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

    /// Says that the file's `timeout` is in milliseconds. [`events`](Self::events) still takes seconds.
    #[must_use]
    pub fn timeouts_in_milliseconds(self) -> Self {
        Self { timeouts_in_milliseconds: true, ..self }
    }

    /// Says that the harness allows `//` and `/* */` comments in the file. The installer keeps them.
    #[must_use]
    pub fn allows_comments(self) -> Self {
        Self { allows_comments: true, ..self }
    }

    /// Says that this setting in this file keeps the hooks from running, as a company's policy may.
    #[must_use]
    pub fn disabled_by(self, file: impl Into<PathBuf>, setting: impl Into<String>) -> Self {
        Self { disabled_by: Some((file.into(), setting.into())), ..self }
    }

    /// Says whether PowerShell runs the commands, and not a POSIX shell.
    #[must_use]
    pub fn powershell(mut self, powershell: bool) -> Self {
        self.powershell = powershell;
        self
    }
}
