//! Teaches the bridge a new harness, whose agents each write a file of notes.

use std::path::{Path, PathBuf};

use offshoot_acp_bridge::harness::{Decoder, Harness, Output, is_safe_name};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::event::{Link, TextUpdate};
use offshoot_sdk::{AgentId, Event, Status};

#[derive(Debug)]
struct Notes;

impl Harness for Notes {
    fn name(&self) -> &str {
        "notes"
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(NotesOf(AgentId::root()))
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("NOTES_HOME", ".notes")
    }
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Note {
    Say(String),
    Spawn(String),
    Done(bool),
}

struct NotesOf(AgentId);

impl Decoder for NotesOf {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        match serde_json::from_slice(record)? {
            Note::Say(text) => out.emit(Event::new(&self.0, TextUpdate::assistant(text))),
            Note::Done(well) => out.emit(Event::new(&self.0, if well { Status::Completed } else { Status::Failed })),
            Note::Spawn(child) if is_safe_name(&child) => {
                out.emit(Event::new(&*child, Link::new(&self.0)));
                out.read_lines(out.path().with_file_name(format!("{child}.child")), NotesOf(child.into()));
            }
            Note::Spawn(_) => {}
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("monday.jsonl"), "{\"spawn\":\"scout\"}\n{\"done\":true}\n")?;
    std::fs::write(folder.path().join("scout.child"), "{\"say\":\"Found it.\"}\n{\"done\":true}\n")?;

    let bridge = Bridge::new(Home::at(folder.path()).with_variable("NOTES_HOME", folder.path())).with_harness(Notes);
    for (depth, agent) in bridge.read("mon")?.walk() {
        println!("{}{} {} {:?}", "  ".repeat(depth), agent.id, agent.status_label, agent.report);
    }
    Ok(())
}
