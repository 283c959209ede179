//! A harness that rewrites each session, and each child, as one indented JSON document. The id is inside the document.

use std::io;
use std::path::{Path, PathBuf};

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::harness::{ChangeTracker, Contents, Decoder, Harness, Output, Store, StoredSession};
use offshoot_acp_bridge::{Bridge, Home, Progress, Reader};
use offshoot_sdk::event::{Link, RequestUsage, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Reducer, Scope, Tokens};
use serde_json::{Value, json};

use super::{eventually, output_tokens, texts};
use crate::support::Scratch;

const ROOT: &str = "documents/chat-of-monday.json";
const CHILD: &str = "documents/s1/helper.json";

#[derive(Clone, Copy, Debug)]
struct Documents {
    numbers_its_records: bool,
}

impl Harness for Documents {
    fn name(&self) -> &str {
        "documents"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("DOCUMENTS_HOME", "documents")
    }

    fn store(&self) -> Option<&dyn Store> {
        Some(self)
    }
}

impl Store for Documents {
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        let entries = self.folder(home).unwrap().read_dir()?.flatten();
        Ok(entries.filter_map(|entry| self.session_at(&entry.path(), home)).collect())
    }

    fn open(&self, _: &StoredSession) -> Contents {
        Contents::document(Messages { harness: *self, agent: AgentId::root(), tracker: ChangeTracker::new() })
    }

    fn is_storage(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "json")
    }

    fn session_at(&self, path: &Path, _: &Home) -> Option<StoredSession> {
        let document: Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        Some(StoredSession::new(document["chat"].as_str()?, path))
    }
}

struct Messages {
    harness: Documents,
    agent: AgentId,
    tracker: ChangeTracker,
}

impl Decoder for Messages {
    fn start(&mut self, out: &mut Output<'_>) {
        if self.agent != AgentId::root() {
            out.emit(Event::new(&self.agent, Link::new(AgentId::root())));
            out.emit(Event::new(&self.agent, EventKind::Ready));
            return;
        }
        let harness = self.harness;
        out.read_folder(out.path().with_file_name("s1"), move |path, out| {
            let agent = path.file_stem().unwrap().to_str().unwrap().into();
            out.read_document(path, Messages { harness, agent, tracker: ChangeTracker::new() });
        });
    }

    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let document: Value = serde_json::from_slice(record)?;
        let messages = document["messages"].as_array().unwrap();
        for (number, text) in messages.iter().filter_map(Value::as_str).enumerate() {
            let id = format!("{}-{number}", self.agent);
            if self.tracker.is_new_or_changed(&id, text.as_bytes(), out) {
                if self.harness.numbers_its_records {
                    out.set_sequence(number as u64);
                }
                out.emit(Event::new(&self.agent, TextUpdate::assistant(text).key(&*id)));
                out.emit(Event::new(&self.agent, RequestUsage::new(&*id, Tokens::new(0, 0, 0, 1))));
            }
            if number + 1 < messages.len() {
                self.tracker.freeze(&id);
            }
        }
        self.tracker.finish_pass(out);
        Ok(())
    }
}

fn document(messages: &[&str]) -> String {
    serde_json::to_string_pretty(&json!({"chat": "s1", "messages": messages})).unwrap()
}

fn bridge(home: &Scratch) -> Bridge {
    home.bridge().with_harness(Documents { numbers_its_records: true })
}

#[test]
fn a_document_is_found_by_the_id_inside_it_and_by_its_path_anywhere() {
    let home = Scratch::new();
    let in_folder = home.write(ROOT, document(&["One"]));
    let copy = home.write("downloads/copy.json", document(&["One"]));
    for target in [Path::new("s1"), &in_folder, &copy] {
        let session = bridge(&home).read(target).unwrap();
        assert_eq!((&*session.id, &*session.harness), ("s1", "documents"));
        assert_eq!(texts(&session, "root"), ["One"]);
    }
}

#[test]
fn a_rewrite_adds_only_what_changed_and_a_torn_one_is_waited_for() {
    let home = Scratch::new();
    home.write(ROOT, document(&["One", "Tw"]));
    let mut reader = Reader::new(&bridge(&home).find("s1").unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    let whole = document(&["One", "Two", "Three"]);
    for length in [0, whole.len() / 2, whole.len()] {
        home.write(ROOT, &whole[..length]);
        assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    }
    assert_eq!(texts(&reducer.session(), "root"), ["One", "Two", "Three"]);
    assert_eq!(reducer.session().diagnostics, []);
}

#[test]
fn a_change_to_a_frozen_message_or_a_removed_message_makes_the_reader_stale() {
    for rewritten in [document(&["Changed", "Two"]), document(&["One"])] {
        let home = Scratch::new();
        home.write(ROOT, document(&["One", "Two"]));
        let mut reader = Reader::new(&bridge(&home).find("s1").unwrap(), Scope::full());
        reader.poll(&mut Reducer::new()).unwrap();
        home.write(ROOT, rewritten);
        assert_eq!(reader.poll(&mut Reducer::new()).unwrap(), Progress::Stale);
    }
}

#[test]
fn a_cursor_covers_the_documents_of_the_root_and_its_children() {
    let home = Scratch::new();
    home.write(ROOT, document(&["One", "Two"]));
    home.write(CHILD, document(&["A"]));
    let (first, cursor) = bridge(&home).find("s1").unwrap().checkpoint(None).unwrap();
    home.write(CHILD, document(&["A", "B"]));
    let (second, _) = bridge(&home).find("s1").unwrap().checkpoint(Some(cursor)).unwrap();
    assert_eq!([&first, &second].map(output_tokens), [3, 1]);
    assert_eq!(second.diagnostics, []);
}

#[test]
fn a_cursor_that_cannot_work_says_so() {
    let home = Scratch::new();
    home.write(ROOT, document(&["One"]));
    let file = home.bridge().with_harness(Documents { numbers_its_records: false }).find("s1").unwrap();
    let (_, cursor) = file.checkpoint(None).unwrap();
    let (session, _) = file.checkpoint(Some(cursor)).unwrap();
    assert_eq!((output_tokens(&session), session.diagnostics[0].kind), (1, DiagnosticKind::Limit));
}

#[test]
fn a_monitor_lists_a_new_document_and_follows_its_rewrites_and_children() {
    let home = Scratch::new();
    let monitor = Monitor::new(&bridge(&home));
    assert_eq!(monitor.sessions("", 0, 9).sessions, []);
    home.write(ROOT, document(&["One", "Two"]));
    eventually(|| monitor.sessions("", 0, 9).sessions.len() == 1);
    let follower = monitor.open("s1").unwrap();
    home.write(CHILD, document(&["A"]));
    home.write(ROOT, document(&["Undone"]));
    eventually(|| {
        let session = follower.session(&Scope::full());
        texts(&session, "root") == ["Undone"] && texts(&session, "helper") == ["A"]
    });
    eventually(|| monitor.sessions("", 0, 9).sessions.first().is_some_and(|row| row.summary.subtree.agents == 1));
}
