//! The `Harness` and `Decoder` traits, which each supported coding agent implements.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use offshoot_sdk::DiagnosticKind;

use super::{HookEnvelope, HookSettings, Output, SessionDate, Store, StoredText, transcripts_under};
use crate::Home;
use crate::disk::first_record;
use crate::disk::inputs::Queries;

/// Everything that Offshoot knows about one coding agent. Register it with
/// [`Bridge::with_harness`](crate::Bridge::with_harness).
///
/// Implement [`name`](Self::name), and one of these two:
///
/// - [`decoder`](Self::decoder), if each session is a JSON Lines file that is named by its id. A file is read with it if
///   the file lies in the harness's [`folder`](Self::folder) and ends in `.jsonl`, or if [`recognize`](Self::recognize)
///   knows one of its first records. If children's files end in `.jsonl` too, also implement
///   [`sessions`](Self::sessions) or [`root_of`](Self::root_of), or each child is listed as a session.
/// - [`store`](Self::store), for any other storage, such as a database or a document that is rewritten whole.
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
/// let mut log = Log::new(&bridge, Scope::tree());
/// let mut reducer = Reducer::new();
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

    /// The folder that the harness keeps its sessions in. A live list watches it. Without a folder, the default store
    /// has no sessions.
    fn folder(&self, _home: &Home) -> Option<PathBuf> {
        None
    }

    /// All folders that may hold the harness's sessions, if a setting or another app of the same vendor puts some
    /// outside [`folder`](Self::folder). By default, only that one. Each is searched and watched in the same way.
    fn folders(&self, home: &Home) -> Vec<PathBuf> {
        self.folder(home).into_iter().collect()
    }

    /// The harness's own way to list and read its sessions.
    ///
    /// The default, `None`, selects the store of JSON Lines files. That store is made of [`decoder`](Self::decoder),
    /// [`transcripts`](Self::transcripts), [`sessions`](Self::sessions), [`session_id`](Self::session_id),
    /// [`root_of`](Self::root_of), [`project_of`](Self::project_of) and [`date_of`](Self::date_of).
    fn store(&self) -> Option<&dyn Store> {
        None
    }

    /// Says which of the harness's formats a record is in, or returns `None` unless the record is surely its own. This
    /// identifies standard input, and files outside the harness's folder.
    fn recognize(&self, _record: &[u8]) -> Option<Format> {
        None
    }

    /// A decoder for this JSON Lines transcript as the root of a session. The decoder asks its [`Output`] for the
    /// session's other files. The default decoder only reports that the harness has none.
    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder> {
        let _ = transcript;
        Box::new(NoDecoder)
    }

    /// Every transcript in the harness's folder, children's too. By default, all files that end in `.jsonl` or
    /// `.jsonl.zst`.
    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        transcripts_under(folder, usize::MAX)
    }

    /// The transcripts that may be roots, judged by their paths alone. By default, all transcripts.
    fn sessions(&self, folder: &Path) -> Vec<PathBuf> {
        self.transcripts(folder)
    }

    /// The id of a root transcript's session, from its path alone. By default, the file's name without its extension.
    fn session_id(&self, transcript: &Path) -> String {
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".zst").trim_end_matches(".jsonl").to_owned()
    }

    /// The root's transcript, if this transcript is a child's and the root's still exists.
    ///
    /// This is called for each session in a list, so it should normally read no more than the start of the file. It may
    /// read more for a file that is known to be a child's and does not name its root.
    fn root_of(&self, _transcript: &Path, _home: &Home) -> Option<PathBuf> {
        None
    }

    /// The working folder of a transcript's session. By default, the first field called `cwd` in the file's first
    /// records, at their top level or one level below.
    fn project_of(&self, transcript: &Path) -> Option<String> {
        first_cwd(transcript)
    }

    /// When the conversation of a root transcript last went on. See [`Store::date`].
    fn date_of(&self, _transcript: &Path) -> SessionDate {
        SessionDate::Unknown
    }

    /// The release of the harness that a transcript's record names. A [`Checkup`](crate::Checkup) reports it beside
    /// the unknown record types that follow.
    fn release_of(&self, _record: &[u8]) -> Option<String> {
        None
    }

    /// Lets a search skip the sessions whose stored bytes lack a word. With the default, `None`, every session is
    /// decoded, which is slower but finds the same. Keep the default if blocks get text from a file that is not listed
    /// as a transcript.
    fn stored_text(&self) -> Option<StoredText> {
        None
    }

    /// A decoder for the harness's headless output, if it has any.
    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        None
    }

    /// A decoder for the hook payloads of one session, if the harness has hooks.
    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        None
    }

    /// Says which session a hook's payload is about, or returns `None` if it names none. The default is
    /// [`HookEnvelope::from_common_form`].
    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        HookEnvelope::from_common_form(payload)
    }

    /// Where the harness's hooks are installed, if it has any.
    fn hook_settings(&self, _home: &Home) -> Option<HookSettings> {
        None
    }

    /// The folder that contains `teams/NAME/config.json` and `tasks/NAME/`, if the harness keeps its teams in that
    /// layout. With it, a team whose lead's session is gone is still listed.
    fn team_folder(&self, _home: &Home) -> Option<PathBuf> {
        None
    }

    /// Whether the session of this root transcript may have a team. A list of teams asks this of every session and
    /// decodes only those that may, so search the bytes and do not parse them. With the default, `false`, a team that
    /// has no files is listed only while its session is among the 20 newest.
    fn may_have_team(&self, _transcript: &Path) -> bool {
        false
    }

    /// Only the built-in harnesses can implement this. It lets their results be cached, which is safe only for a
    /// harness that notes every file it looks at.
    #[doc(hidden)]
    fn queries(&self) -> Option<&dyn Queries> {
        None
    }
}

/// The first `cwd` field in the first records of a JSON Lines file, at their top level or one level below.
pub(crate) fn first_cwd(path: &Path) -> Option<String> {
    let cwd = |record: &[u8]| {
        let record: serde_json::Map<_, _> = serde_json::from_slice(record).ok()?;
        let nested = record.values().filter_map(|value| value.get("cwd"));
        let mut folders = record.get("cwd").into_iter().chain(nested).filter_map(|value| value.as_str());
        folders.find(|folder| !folder.is_empty()).map(str::to_owned)
    };
    first_record(path, cwd).ok().flatten()
}

/// The decoder of a harness that has given none.
struct NoDecoder;

impl Decoder for NoDecoder {
    fn record(&mut self, _: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        out.report(DiagnosticKind::Newer, "the harness has no decoder for JSON Lines transcripts");
        Ok(())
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

/// Turns the records of one file into events. It may keep state between records.
///
/// A decoder asks its [`Output`] for every file that has events, so that the reader follows the file and a cursor
/// covers it. It may look at the disk itself to find such files, or in a [probe](Output::probe). It takes the time from
/// [`Home::now`].
pub trait Decoder: Send {
    /// Called once, when the file is first found to exist.
    fn start(&mut self, _out: &mut Output<'_>) {}

    /// Decodes one line, or the whole of a document.
    ///
    /// Return a parse error before changing anything: the record is then offered once more with its text repaired,
    /// if it had half a surrogate pair or invalid UTF-8, and otherwise becomes a diagnostic with its file and line.
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()>;

    /// Called with what is left of a record that cannot be read, such as one that is cut short. The diagnostic has been
    /// given already. If the record had a request's tokens, emit `UsageGap`, so that tokens and cost are lower bounds.
    fn damaged(&mut self, _remains: &[u8], _out: &mut Output<'_>) {}

    /// Called each time that reading has reached the end of the file, which may yet grow.
    fn caught_up(&mut self, _out: &mut Output<'_>) {}

    /// Called once when a final read finds no transcript, and each time that a document turns out to be absent.
    fn missing(&mut self, _out: &mut Output<'_>) {}
}
