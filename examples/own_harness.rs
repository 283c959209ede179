//! Shows how to add support for another harness, by implementing `Harness` and `Decoder`. In this made-up harness, each
//! agent writes one file with one JSON note on each line.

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
        Box::new(NotesDecoder(AgentId::root()))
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

/// Decodes the file of the agent that has this id.
struct NotesDecoder(AgentId);

impl Decoder for NotesDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        match serde_json::from_slice(record)? {
            Note::Say(text) => out.emit(Event::new(&self.0, TextUpdate::assistant(text))),
            Note::Done(succeeded) => {
                out.emit(Event::new(&self.0, if succeeded { Status::Completed } else { Status::Failed }))
            }
            Note::Spawn(child) if is_safe_name(&child) => {
                out.emit(Event::new(&*child, Link::new(&self.0)));
                out.read_lines(out.path().with_file_name(format!("{child}.child")), NotesDecoder(child.into()));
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
