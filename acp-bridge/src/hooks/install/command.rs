//! The command line that is installed, and how it is recognised again.

/// The form of the entries. Those of any version count as ours.
const MARKER_VERSION: u32 = 1;

/// What a harness is to run for each hook: a program, its arguments, and then the harness's name.
///
/// The line ends in a comment with the owner's name. That marks the entry as the owner's even after the program has
/// moved, and keeps one application from removing another's hooks.
///
/// ```
/// use offshoot_acp_bridge::hooks::HookCommand;
///
/// let command = HookCommand::new("my-editor", r"C:\Users\A B\editor.exe").arg("hook");
/// assert_eq!(command.line("claude", false), "'C:/Users/A B/editor.exe' hook claude # my-editor:v1");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookCommand {
    owner: String,
    program: String,
    args: Vec<String>,
}

impl HookCommand {
    /// `owner` names the application. In it, anything but ASCII letters, digits and `-` becomes `_`.
    pub fn new(owner: &str, program: &str) -> Self {
        let owner = owner.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        // Bash drops bare backslashes, and Windows takes either slash.
        let is_windows_path = matches!(program.as_bytes(), [_, b':', b'\\', ..] | [b'\\', b'\\', ..]);
        let program = if is_windows_path { program.replace('\\', "/") } else { program.to_owned() };
        Self { owner, program, args: Vec::new() }
    }

    /// Adds an argument.
    #[must_use]
    pub fn arg(mut self, arg: impl Into<String>) -> Self {
        self.args.push(arg.into());
        self
    }

    /// The line for this harness, quoted for PowerShell or else for a POSIX shell.
    pub fn line(&self, harness: &str, powershell: bool) -> String {
        let words = [&*self.program].into_iter().chain(self.args.iter().map(String::as_str)).chain([harness]);
        let line = words.map(|word| quote(word, powershell)).collect::<Vec<_>>().join(" ");
        // To PowerShell a quoted word is a string to print, unless it is called.
        let call_operator = if powershell && line.starts_with('\'') { "& " } else { "" };
        format!("{call_operator}{line} # {}:v{MARKER_VERSION}", self.owner)
    }

    pub(super) fn owns(&self, line: &str) -> bool {
        let marker = line.rsplit_once(" # ").and_then(|(_, marker)| marker.split_once(":v"));
        marker.is_some_and(|(owner, version)| owner == self.owner && version.parse::<u32>().is_ok())
    }
}

fn quote(word: &str, powershell: bool) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c)) {
        return word.to_owned();
    }
    let escape = |c: char| match c {
        '\'' | '‘'..='‛' if powershell => format!("{c}{c}"),
        '\'' => r"'\''".to_owned(),
        _ => c.to_string(),
    };
    format!("'{}'", word.chars().map(escape).collect::<String>())
}
