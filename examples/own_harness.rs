//! Shows how to add support for another harness, by implementing `Harness` and `Decoder` with the helpers in
//! `harness::kit`. In this made-up harness, each agent writes one file with one JSON note on each line.

use std::path::{Path, PathBuf};

use offshoot_acp_bridge::harness::kit::{EventContext, call_update, is_safe_name, records, transcripts_under};
use offshoot_acp_bridge::harness::{Decoder, Harness, Output};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::event::{Link, TextUpdate, ToolUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, Source, Status, ToolCallId, ToolStatus, decode};

#[derive(Debug)]
struct Notes;

impl Harness for Notes {
    fn name(&self) -> &str {
        "notes"
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(NotesDecoder::new(AgentId::root()))
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("NOTES_HOME", ".notes")
    }

    /// The files that are directly in the folder are sessions. Children's files are one level deeper.
    fn sessions(&self, folder: &Path) -> Vec<PathBuf> {
        transcripts_under(folder, 1)
    }
}

records! {
    /// One line of a file. Its `type` says which of the other fields it has.
    Note { r#type, time, text, call_id, input, child_id, succeeded }
}

/// Decodes the file of one agent.
struct NotesDecoder {
    context: EventContext,
}

impl NotesDecoder {
    fn new(agent: AgentId) -> Self {
        Self { context: EventContext::new(agent, Source::Transcript) }
    }

    /// Links a child to this agent, and asks for its file: `monday.jsonl` has its child `scout` in
    /// `monday/scout.jsonl`.
    fn spawn(&self, child: &str, out: &mut Output<'_>) {
        if !is_safe_name(child) {
            return out.report(DiagnosticKind::Damaged, "a child's id cannot be the name of a file");
        }
        out.emit(self.context.event_about(child, Link::new(&self.context.agent)));
        let file = out.path().with_extension("").join(format!("{child}.jsonl"));
        out.read_lines(file, Self::new(child.into()));
    }
}

impl Decoder for NotesDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let note: Note<'_> = decode::parse(record)?;
        self.context.at = note.time.time();
        let context = &self.context;
        let call = ToolCallId::from(note.call_id.str().unwrap_or_default());
        let succeeded = note.succeeded.bool() == Some(true);
        match &*note.r#type.str().unwrap_or_default() {
            "say" => out.emit(context.event(TextUpdate::assistant(note.text.str().unwrap_or_default()))),
            "run" => {
                let update = call_update(&call, "shell", "execute", note.input, &context.agent, out.scope());
                out.emit(context.event(update));
            }
            "result" => {
                let status = if succeeded { ToolStatus::Completed } else { ToolStatus::Failed };
                out.emit(context.event(ToolUpdate::new(call).status(status)));
            }
            "spawn" => self.spawn(&note.child_id.str().unwrap_or_default(), out),
            "done" => out.emit(context.event(if succeeded { Status::Completed } else { Status::Failed })),
            other => out.report(DiagnosticKind::Newer, format!("unknown note type `{other}`")),
        }
        Ok(())
    }
}

const MONDAY: &str = r#"{"type":"spawn","time":"2026-01-05T09:00:00Z","childId":"scout"}
{"type":"done","time":"2026-01-05T09:00:09Z","succeeded":true}
"#;

const SCOUT: &str = r#"{"type":"run","time":"2026-01-05T09:00:01Z","callId":"c1","input":{"command":"grep -r TODO"}}
{"type":"result","time":"2026-01-05T09:00:02Z","callId":"c1","succeeded":true}
{"type":"say","time":"2026-01-05T09:00:03Z","text":"Found it."}
{"type":"done","time":"2026-01-05T09:00:04Z","succeeded":true}
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("monday.jsonl"), MONDAY)?;
    std::fs::create_dir(folder.path().join("monday"))?;
    std::fs::write(folder.path().join("monday/scout.jsonl"), SCOUT)?;

    let bridge = Bridge::new(Home::at(folder.path()).with_variable("NOTES_HOME", folder.path())).with_harness(Notes);
    for (depth, agent) in bridge.read("mon")?.walk() {
        println!("{}{} {} {:?}", "  ".repeat(depth), agent.id, agent.status_label, agent.report);
    }
    Ok(())
}
