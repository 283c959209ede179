//! Carries cues out in a scratch home, as a harness would.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use super::script::{Action, Cue};
use super::template::fill;

/// Token counts follow the size of what was written, on top of a system prompt.
const BYTES_PER_TOKEN: usize = 3;
const SYSTEM_PROMPT_TOKENS: usize = 9_000;

pub struct Stage {
    home: PathBuf,
    transcripts: HashMap<String, Transcript>,
}

#[derive(Default)]
struct Transcript {
    last_record: Option<String>,
    tokens: usize,
}

/// A hook's payload, which the caller delivers.
pub struct HookCall {
    pub harness: String,
    pub payload: String,
}

impl Stage {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), transcripts: HashMap::new() }
    }

    pub fn perform(&mut self, cue: Cue, time: SystemTime) -> Result<Option<HookCall>> {
        let (Action::Append { path: name } | Action::Write { path: name } | Action::Hook { harness: name }) =
            &cue.action;
        let transcript = self.transcripts.entry(name.clone()).or_default();
        let text = transcript.record(&cue.data, &self.home, time);
        let path = self.home.join(name);
        let folder = path.parent().unwrap_or(&self.home);
        match cue.action {
            Action::Hook { harness } => return Ok(Some(HookCall { harness, payload: text })),
            Action::Append { .. } => {
                fs::create_dir_all(folder)?;
                write(&File::options().create(true).append(true).open(&path)?, &text, time)?;
            }
            Action::Write { .. } => {
                fs::create_dir_all(folder)?;
                let draft = tempfile::NamedTempFile::new_in(&self.home)?;
                write(draft.as_file(), &text, time)?;
                draft.persist(&path)?;
            }
        }
        Ok(None)
    }
}

impl Transcript {
    fn record(&mut self, template: &Value, home: &Path, time: SystemTime) -> String {
        let (uuid, fresh) = (uuid::Uuid::new_v4().to_string(), template.to_string().len() / BYTES_PER_TOKEN);
        self.tokens += fresh;
        let is_chained = template.to_string().contains("{{uuid}}");
        let previous = is_chained.then(|| self.last_record.replace(uuid.clone())).flatten();
        let variables = [
            ("home", json!(home.to_string_lossy())),
            ("now", json!(Timestamp::from(time).to_string())),
            ("previous", json!(previous)),
            ("uuid", json!(uuid)),
            ("fresh", json!(fresh)),
            ("context", json!(SYSTEM_PROMPT_TOKENS + self.tokens)),
        ];
        format!("{}\n", fill(template, &variables.into_iter().map(|(name, value)| (name.into(), value)).collect()))
    }
}

fn write(mut file: &File, text: &str, time: SystemTime) -> std::io::Result<()> {
    file.write_all(text.as_bytes())?;
    file.set_modified(time)
}
