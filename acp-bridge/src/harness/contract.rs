//! The `Harness` and `Decoder` traits, which each supported coding agent implements.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use super::{HookSettings, Output, transcripts_under};
use crate::Home;

/// One coding agent's formats. Only [`name`](Self::name) and [`decoder`](Self::decoder) are required.
///
/// A file is read as its own if it lies in its [`folder`](Self::folder) and ends in `.jsonl`, or if
/// [`recognize`](Self::recognize) knows one of its first records. If children's files end in `.jsonl` too, implement
/// [`sessions`](Self::sessions) or [`root_of`](Self::root_of), or each is listed as a session.
///
/// ```
/// use offshoot_acp_bridge::harness::{Decoder, Format, Harness, Output};
/// use offshoot_acp_bridge::{Bridge, Home, Log};
/// use offshoot_sdk::event::{Event, Link, RequestUsage, ToolUpdate};
/// use offshoot_sdk::{AgentId, Launch, Reducer, Scope, Tokens};
///
/// #[derive(serde::Deserialize)]
/// enum Record {
///     Launch { call: String },
///     Child { call: String, id: String },
///     Cost { id: String, request: String, output: u64 },
/// }
///
/// #[derive(Debug)]
/// struct Hive;
///
/// impl Decoder for Hive {
///     fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
///         match serde_json::from_slice(record)? {
///             // The launch says "Creating…" until its child is ready.
///             Record::Launch { call } => {
///                 out.emit(Event::new(AgentId::root(), ToolUpdate::new(call).launch(Launch::new()).ready(false)));
///             }
///             Record::Child { call, id } => {
///                 out.emit(Event::new(&*id, Link::new(AgentId::root()).call(&*call)));
///                 out.emit(Event::new(id, offshoot_sdk::EventKind::Ready));
///             }
///             Record::Cost { id, request, output } => {
///                 out.emit(Event::new(id, RequestUsage::new(request, Tokens::new(0, 0, 0, output))));
///             }
///         }
///         Ok(())
///     }
/// }
///
/// impl Harness for Hive {
///     fn name(&self) -> &str {
///         "hive"
///     }
///
///     fn decoder(&self, _: &std::path::Path) -> Box<dyn Decoder> {
///         Box::new(Hive)
///     }
///
///     fn recognize(&self, record: &[u8]) -> Option<Format> {
///         serde_json::from_slice::<Record>(record).ok().map(|_| Format::Transcript)
///     }
/// }
///
/// let bridge = Bridge::new(Home::at("nowhere")).with_harness(Hive);
/// let (mut log, mut reducer) = (Log::new(&bridge, Scope::tree()), Reducer::new());
/// log.feed(b"{\"Launch\": {\"call\": \"c1\"}}\n", None, &mut reducer);
/// assert_eq!(reducer.session().root().launches[0].detail.label, "Creating…");
/// log.feed(b"{\"Child\": {\"call\": \"c1\", \"id\": \"bee\"}}\n", None, &mut reducer);
/// assert!(reducer.session().open("bee").is_some());
/// ```
pub trait Harness: Debug + Send + Sync {
    /// A short lower-case name, such as `claude`.
    fn name(&self) -> &str;

    /// The name that people are shown, such as `Claude Code`. By default, [`name`](Self::name).
    fn title(&self) -> &str {
        self.name()
    }

    /// A decoder for this transcript as the root of a session. It asks its [`Output`] for the session's other files.
    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder>;

    /// A decoder for the hook payloads of one session, if the harness has hooks.
    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        None
    }

    /// Where its hooks are installed, if it has any.
    fn hook_settings(&self, _home: &Home) -> Option<HookSettings> {
        None
    }

    /// A decoder for its headless output, if it has any.
    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        None
    }

    /// Which of its formats this record is in, if it is surely one of its own. This finds files outside its folder.
    fn recognize(&self, _record: &[u8]) -> Option<Format> {
        None
    }

    /// The folder that it keeps its sessions in. Without one, it has no sessions to list.
    fn folder(&self, _home: &Home) -> Option<PathBuf> {
        None
    }

    /// Every transcript in its folder, children's too. By default, all files that end in `.jsonl` or `.jsonl.zst`.
    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        transcripts_under(folder, usize::MAX)
    }

    /// The transcripts that may be roots, going by their paths alone. By default, all.
    fn sessions(&self, folder: &Path) -> Vec<PathBuf> {
        self.transcripts(folder)
    }

    /// The id of a root transcript's session, going by its path alone. By default, its name without the ending.
    fn session_id(&self, transcript: &Path) -> String {
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".zst").trim_end_matches(".jsonl").to_owned()
    }

    /// The root's transcript, if this one is a child's and that still exists. It may read the start of the file.
    fn root_of(&self, _transcript: &Path, _home: &Home) -> Option<PathBuf> {
        None
    }
}

/// The formats that a harness writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A session's transcript.
    Transcript,
    /// Hook payloads.
    Hooks,
    /// Headless output.
    Stream,
}

/// Turns the records of one file into events. It does no reading of its own, and may keep state between records.
pub trait Decoder: Send {
    /// Called once, when the file is first found to exist.
    fn start(&mut self, _out: &mut Output<'_>) {}

    /// Decodes one line, or the whole of a document.
    ///
    /// Return a parse error before changing anything: the record is then offered once more with its text repaired,
    /// if it had half a surrogate pair or invalid UTF-8, and otherwise becomes a diagnostic with its file and line.
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()>;

    /// Called each time that reading has reached the end of the file, which may yet grow.
    fn caught_up(&mut self, _out: &mut Output<'_>) {}

    /// Called once when a final read finds no transcript, and each time that a document turns out to be absent.
    fn missing(&mut self, _out: &mut Output<'_>) {}
}
