//! A harness for tests, whose transcripts and hooks hold ready-made events, and a home with a manual clock for it.
//!
//! Its decoder counts what it reads. On command it panics, or it blocks until the test releases it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use offshoot_acp_bridge::follow::{Monitor, SessionRow};
use offshoot_acp_bridge::harness::{Decoder, Harness, Output};
use offshoot_acp_bridge::hooks::Delivery;
use offshoot_acp_bridge::{Bridge, Home, ManualClock};
use offshoot_sdk::event::{Link, ProcessInfo, RequestUsage, TextUpdate};
use offshoot_sdk::{AgentId, Event, EventKind, Scope, Session, Source, Status, Timestamp, Tokens};
use serde_json::{Value, json};

use super::eventually;
use crate::support::{Scratch, jsonl};

/// The record at which the decoder panics.
pub const PANIC: &str = "panic";
/// The record at which the decoder waits for [`Script::release`].
pub const BLOCK: &str = "block";
/// The record that has the session read again, if the decoder had reached the end of the file before it.
pub const READ_AGAIN: &str = "read again";

pub fn events<const N: usize>(events: [Event; N]) -> Value {
    json!({"events": events.as_slice()})
}

pub fn prompt(text: &str) -> Value {
    events([Event::new(AgentId::root(), TextUpdate::user(text)), Event::new(AgentId::root(), Status::Running)])
}

pub fn root(status: Status) -> Value {
    events([Event::new(AgentId::root(), status)])
}

pub fn child(id: &str, status: Status) -> Value {
    events([Event::new(id, Link::new(AgentId::root())), Event::new(id, status)])
}

pub fn request(id: &str) -> Value {
    events([Event::new(AgentId::root(), RequestUsage::new(id, Tokens::new(1, 0, 0, 1)))])
}

/// Says that the session's process is alive, so that its agents are never `lost`.
pub fn alive() -> Value {
    events([Event::new(AgentId::root(), ProcessInfo::new(true))])
}

/// Has the decoder also read the file that [`ScriptedHome::write`] writes under this name.
pub fn include(name: &str) -> Value {
    json!({"include": name})
}

/// What the harness and all of its decoders share with the test.
#[derive(Debug, Default)]
pub struct Script {
    records_read: AtomicUsize,
    loaded: AtomicUsize,
    loaded_with_blocks: AtomicUsize,
    fails_next_hook_decoder: AtomicBool,
    blocked: AtomicUsize,
    is_released: Mutex<bool>,
    released: Condvar,
}

impl Script {
    /// How many records of transcripts have been decoded.
    pub fn records_read(&self) -> usize {
        self.records_read.load(Ordering::SeqCst)
    }

    /// How many transcripts have a decoder in memory.
    pub fn loaded(&self) -> usize {
        self.loaded.load(Ordering::SeqCst)
    }

    /// How many of those are read with their conversation, as an open session is.
    pub fn loaded_with_blocks(&self) -> usize {
        self.loaded_with_blocks.load(Ordering::SeqCst)
    }

    pub fn fail_next_hook_decoder(&self) {
        self.fails_next_hook_decoder.store(true, Ordering::SeqCst);
    }

    pub fn is_blocked(&self) -> bool {
        self.blocked.load(Ordering::SeqCst) > 0
    }

    pub fn release(&self) {
        *self.is_released.lock().unwrap() = true;
        self.released.notify_all();
    }

    /// The timeout only ends a failing test.
    fn block(&self) {
        self.blocked.fetch_add(1, Ordering::SeqCst);
        let is_released = self.is_released.lock().unwrap();
        drop(self.released.wait_timeout_while(is_released, Duration::from_secs(60), |is_released| !*is_released));
        self.blocked.fetch_sub(1, Ordering::SeqCst);
    }
}

#[derive(Debug)]
struct ScriptedHarness(Arc<Script>);

impl Harness for ScriptedHarness {
    fn name(&self) -> &str {
        "scripted"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        Some(home.dir()?.join("scripted"))
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(TranscriptDecoder::new(&self.0))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        assert!(!self.0.fails_next_hook_decoder.swap(false, Ordering::SeqCst), "the script says so");
        Some(Box::new(HookDecoder))
    }

    /// The transcript `s1+a` is a child of `s1`.
    fn root_of(&self, transcript: &Path, _: &Home) -> Option<PathBuf> {
        let (root, _) = transcript.file_stem()?.to_str()?.split_once('+')?;
        Some(transcript.with_file_name(format!("{root}.jsonl")))
    }
}

fn emit(record: &Value, at: Option<Timestamp>, source: Source, out: &mut Output<'_>) {
    assert!(*record != PANIC, "the script says so");
    for event in record["events"].as_array().into_iter().flatten() {
        let mut event: Event = serde_json::from_value(event.clone()).unwrap();
        event.at = at;
        out.emit(event.source(source));
    }
}

struct TranscriptDecoder {
    script: Arc<Script>,
    has_blocks: bool,
    has_caught_up: bool,
}

impl TranscriptDecoder {
    fn new(script: &Arc<Script>) -> Self {
        script.loaded.fetch_add(1, Ordering::SeqCst);
        Self { script: script.clone(), has_blocks: false, has_caught_up: false }
    }
}

impl Decoder for TranscriptDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        self.has_blocks = out.scope().wants_blocks(&AgentId::root());
        self.script.loaded_with_blocks.fetch_add(usize::from(self.has_blocks), Ordering::SeqCst);
    }

    fn record(&mut self, line: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let (at, record): (Timestamp, Value) = serde_json::from_slice(line)?;
        self.script.records_read.fetch_add(1, Ordering::SeqCst);
        if record == BLOCK {
            self.script.block();
        } else if record == READ_AGAIN && self.has_caught_up {
            out.read_again();
        } else if let Some(name) = record["include"].as_str() {
            out.read_lines(out.path().with_file_name(format!("{name}.jsonl")), Self::new(&self.script));
        }
        emit(&record, Some(at), Source::Transcript, out);
        Ok(())
    }

    fn caught_up(&mut self, _: &mut Output<'_>) {
        self.has_caught_up = true;
    }
}

impl Drop for TranscriptDecoder {
    fn drop(&mut self) {
        self.script.loaded.fetch_sub(1, Ordering::SeqCst);
        self.script.loaded_with_blocks.fetch_sub(usize::from(self.has_blocks), Ordering::SeqCst);
    }
}

struct HookDecoder;

impl Decoder for HookDecoder {
    fn record(&mut self, payload: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let payload: Value = serde_json::from_slice(payload)?;
        for record in payload["records"].as_array().into_iter().flatten() {
            emit(record, None, Source::Hook, out);
        }
        Ok(())
    }
}

/// A home with the scripted harness. Its records and files get their times from its clock.
pub struct ScriptedHome {
    pub scratch: Scratch,
    pub bridge: Bridge,
    pub script: Arc<Script>,
    clock: ManualClock,
}

impl ScriptedHome {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        std::fs::create_dir(scratch.path().join("scripted")).unwrap();
        // A file has the system's time for a moment after each append, and that must not be later than the clock's.
        let clock = ManualClock::new((SystemTime::now() + Duration::from_secs(600)).into());
        let script = Arc::<Script>::default();
        let home = Home::at(scratch.path()).with_clock(&clock);
        let bridge = Bridge::new(home).with_harness(ScriptedHarness(script.clone()));
        Self { scratch, bridge, script, clock }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn advance(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }

    /// A monitor that has scanned the home.
    pub fn monitor(&self) -> Monitor {
        let monitor = Monitor::new(&self.bridge);
        monitor.sessions("", 0, 0);
        monitor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(format!("scripted/{name}.jsonl"))
    }

    /// Creates a transcript, or replaces it with another file.
    pub fn write(&self, name: &str, records: &[Value]) {
        self.replace(name, &self.lines(records));
    }

    /// Replaces a transcript with a copy that lacks the lines which contain `word`.
    pub fn rewrite_without(&self, name: &str, word: &str) {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        self.replace(name, &text.split_inclusive('\n').filter(|line| !line.contains(word)).collect::<String>());
    }

    pub fn append(&self, name: &str, records: &[Value]) {
        self.append_text(&self.path(name), &self.lines(records));
    }

    pub fn delete(&self, name: &str) {
        std::fs::remove_file(self.path(name)).unwrap();
    }

    pub fn hook(&self, session: &str, records: &[Value]) -> Delivery {
        Delivery::hook("scripted", json!({"session_id": session, "records": records}).to_string())
    }

    fn lines(&self, records: &[Value]) -> String {
        jsonl(&records.iter().map(|record| json!([self.now(), record])).collect::<Vec<_>>())
    }

    fn replace(&self, name: &str, text: &str) {
        let copy = self.scratch.path().join("copy");
        self.append_text(&copy, text);
        std::fs::rename(copy, self.path(name)).unwrap();
    }

    fn append_text(&self, path: &Path, text: &str) {
        let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_millis(self.now().millis() as u64)).unwrap();
    }
}

pub fn rows(monitor: &Monitor) -> Vec<SessionRow> {
    monitor.sessions("", 0, usize::MAX).sessions
}

pub fn row(monitor: &Monitor, id: &str) -> Option<SessionRow> {
    rows(monitor).into_iter().find(|row| row.summary.id == id)
}

/// Waits until the session is listed with a row for which `holds` is true.
#[track_caller]
pub fn until_row(monitor: &Monitor, id: &str, holds: impl Fn(&SessionRow) -> bool) {
    eventually(|| row(monitor, id).is_some_and(|row| holds(&row)));
}

/// The row's working children, such as `a running, b waiting`.
pub fn working(row: &SessionRow) -> String {
    let children: Vec<_> = row.running.iter().map(|child| format!("{} {}", child.id, child.status.as_str())).collect();
    children.join(", ")
}

/// Opens a session, and returns its tree.
#[track_caller]
pub fn opened(monitor: &Monitor, id: &str) -> Session {
    monitor.open(id).unwrap().session(&Scope::tree())
}

/// An event that changes nothing but the time of the root's last activity.
pub fn activity() -> Value {
    events([Event::new(AgentId::root(), EventKind::Activity)])
}
