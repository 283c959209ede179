//! Performs the demo's actions: fills in each record's time, id and token counts, and writes it to the temporary home
//! directory as a harness would.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use super::script::{DemoAction, TimedAction};
use super::template::fill;

/// The demo derives token counts from the size of the records written, plus a fixed system prompt.
const BYTES_PER_TOKEN: usize = 3;
const SYSTEM_PROMPT_TOKENS: usize = 9_000;

pub struct DemoWriter {
    home: PathBuf,
    transcripts: HashMap<String, TranscriptState>,
}

#[derive(Default)]
struct TranscriptState {
    last_record: Option<String>,
    tokens: usize,
}

/// A hook's payload, which the caller must deliver to the host.
pub struct HookCall {
    pub harness: String,
    pub payload: String,
}

impl DemoWriter {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), transcripts: HashMap::new() }
    }

    /// Writes the action's file, or returns its payload if the action is a hook call.
    pub fn apply(&mut self, timed: TimedAction, time: SystemTime) -> Result<Option<HookCall>> {
        let (DemoAction::Append { path: name } | DemoAction::Write { path: name } | DemoAction::Hook { harness: name }) =
            &timed.action;
        let transcript = self.transcripts.entry(name.clone()).or_default();
        let text = transcript.render_record(&timed.data, &self.home, time);
        let path = self.home.join(name);
        let directory = path.parent().unwrap_or(&self.home);
        match timed.action {
            DemoAction::Hook { harness } => return Ok(Some(HookCall { harness, payload: text })),
            DemoAction::Append { .. } => {
                fs::create_dir_all(directory)?;
                write(&File::options().create(true).append(true).open(&path)?, &text, time)?;
            }
            DemoAction::Write { .. } => {
                fs::create_dir_all(directory)?;
                let temporary = tempfile::NamedTempFile::new_in(&self.home)?;
                write(temporary.as_file(), &text, time)?;
                temporary.persist(&path)?;
            }
        }
        Ok(None)
    }
}

impl TranscriptState {
    /// Fills in a record's template and returns one line of JSON. Only a record that uses `{{uuid}}` becomes the
    /// `{{previous}}` of the next such record.
    fn render_record(&mut self, template: &Value, home: &Path, time: SystemTime) -> String {
        let uuid = uuid::Uuid::new_v4().to_string();
        let new_tokens = template.to_string().len() / BYTES_PER_TOKEN;
        self.tokens += new_tokens;
        let is_chained = template.to_string().contains("{{uuid}}");
        let previous = if is_chained { self.last_record.replace(uuid.clone()) } else { None };
        let variables = [
            ("home", json!(home.to_string_lossy())),
            ("now", json!(Timestamp::from(time).to_string())),
            ("previous", json!(previous)),
            ("uuid", json!(uuid)),
            ("fresh", json!(new_tokens)),
            ("context", json!(SYSTEM_PROMPT_TOKENS + self.tokens)),
        ];
        format!("{}\n", fill(template, &variables.into_iter().map(|(name, value)| (name.into(), value)).collect()))
    }
}

fn write(mut file: &File, text: &str, time: SystemTime) -> std::io::Result<()> {
    file.write_all(text.as_bytes())?;
    file.set_modified(time)
}
