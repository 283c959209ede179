//! Builds the shell command line that is installed as a hook. The line ends in a marker comment, by which it is
//! recognised later.

use crate::harness::HookInvocation;

/// The version written in the marker. A marker with any version is recognised.
const MARKER_VERSION: u32 = 1;

/// The command that a harness runs for each hook: a program, its arguments, and then the harness's name.
///
/// The line ends in a shell comment with the owner's name. This marker identifies the hook even after the program has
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
    /// Creates a command that runs `program`. `owner` is the application's name, in which every character other than an
    /// ASCII letter, a digit or `-` is replaced by `_`.
    pub fn new(owner: &str, program: &str) -> Self {
        let owner = owner.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        // Use forward slashes, because Bash drops unquoted backslashes and Windows accepts both kinds.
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

    /// Returns the command line for this harness, quoted for PowerShell if `powershell` is set, and otherwise for a
    /// POSIX shell.
    pub fn line(&self, harness: &str, powershell: bool) -> String {
        let line = self.words(harness).map(|word| quote(word, powershell)).collect::<Vec<_>>().join(" ");
        // PowerShell treats a quoted word as a string to print, unless the call operator `&` comes before it.
        let call_operator = if powershell && line.starts_with('\'') { "& " } else { "" };
        format!("{call_operator}{line} # {}", self.marker())
    }

    fn words<'a>(&'a self, harness: &'a str) -> impl Iterator<Item = &'a str> {
        [&*self.program].into_iter().chain(self.args.iter().map(String::as_str)).chain([harness])
    }

    fn marker(&self) -> String {
        format!("{}:v{MARKER_VERSION}", self.owner)
    }

    /// The name of the application's own file of hooks.
    pub(super) fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.owner)
    }

    /// What the application's own file of hooks has to run.
    pub(super) fn invocation(&self, harness: &str, events: &[(String, u32)]) -> HookInvocation {
        HookInvocation {
            words: self.words(harness).map(str::to_owned).collect(),
            posix_line: self.line(harness, false),
            powershell_line: self.line(harness, true),
            marker: self.marker(),
            events: events.to_vec(),
        }
    }

    /// The program that the first of this owner's command lines in a file runs. Such a line is always a JSON string.
    pub(super) fn installed_program(&self, text: &str) -> Option<String> {
        let end = text.find(&format!(" # {}:v", self.owner))?;
        let start = text[..end].rmatch_indices('"').find(|(at, _)| !text[..*at].ends_with('\\'))?.0;
        let line: String = serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok()?;
        let program = match line.trim_start_matches("& ").strip_prefix('\'') {
            Some(quoted) => quoted.split_once("' ")?.0.replace(r"'\''", "'").replace("''", "'"),
            None => line.split(' ').next()?.to_owned(),
        };
        Some(program)
    }

    /// Whether a file's text has this owner's marker anywhere.
    pub(super) fn owns_file(&self, text: &str) -> bool {
        text.split(&format!(" {}:v", self.owner)).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Whether a command line ends in this owner's marker, such as `# my-editor:v1`.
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
