//! Reads a session's `workspace.yaml`, which has its title. The file is a flat list of keys with strings and numbers.

use std::io::Read;
use std::path::Path;

use offshoot_sdk::event::SessionInfo;
use offshoot_sdk::{AgentId, Event, Source};

use crate::harness::{Decoder, Output};

pub(super) const FILE_NAME: &str = "workspace.yaml";
/// The working folder is among the first keys.
const START_BYTES: u64 = 16 << 10;

pub(super) struct TitleDecoder;

impl Decoder for TitleDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let text = String::from_utf8_lossy(record);
        // Until the session has a better name, it is the first prompt, with a marker in place of any pasted text.
        let has_marker = |title: &String| title.contains("[Paste #") || title.contains("<pasted_content");
        let title = value_of(&text, "name").or_else(|| value_of(&text, "summary")).filter(|title| !has_marker(title));
        out.emit(Event::new(AgentId::root(), SessionInfo::new().title(title)).source(Source::Sidecar));
        Ok(())
    }
}

pub(super) fn cwd(session_folder: &Path) -> Option<String> {
    let path = Some(session_folder.join(FILE_NAME)).filter(|path| path.is_file())?;
    let mut start = Vec::new();
    std::fs::File::open(path).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
    value_of(&String::from_utf8_lossy(&start), "cwd")
}

/// The value of a key, on one line. A value may be plain, quoted or a block, and continues on the indented lines that
/// follow its key.
fn value_of(yaml: &str, key: &str) -> Option<String> {
    let mut lines = yaml.trim_start_matches('\u{feff}').lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let is_block = first.starts_with(['|', '>']);
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim);
    let parts = [first].into_iter().chain(rest).skip(usize::from(is_block));
    let value = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    let value = match (inside('\''), inside('"')) {
        _ if is_block => value,
        (Some(text), _) => text.replace("''", "'"),
        (_, Some(text)) => serde_json::from_str(&value).unwrap_or_else(|_| text.to_owned()),
        _ if value == "null" || value == "~" => return None,
        _ => value,
    };
    Some(value).filter(|value| !value.is_empty())
}
