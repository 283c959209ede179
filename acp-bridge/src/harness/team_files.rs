//! Reads the files of an agent team: its configuration, its tasks and its members' inboxes. Claude Code and Qwen Code
//! use the same layout: `teams/<team>/config.json`, `teams/<team>/inboxes/` and `tasks/<team>/`.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{MemberInfo, MessageInfo, TaskInfo, TeamInfo};
use offshoot_sdk::{AgentId, Event, EventKind, Source, Status, Task, Timestamp};

use super::{Decoder, Output, is_safe_name};
use crate::disk::walk_records;

records! {
    TeamConfigFile { description, created_at, lead_agent_id, lead_session_id, members }
    ConfigMember { agent_id, name, agent_type, model, joined_at, backend_type }
    TaskFile { id, subject, description, status, owner, blocked_by, metadata }
    TaskMetadata { #[serde(rename = "_internal")] internal }
    InboxMessage { from, text, summary, timestamp }
    ProtocolMessage { r#type, timestamp, request_id }
}

/// A team's `createdAt` may be this much later than the first mention of the team in a transcript, and still describe
/// the same team.
const CREATION_LAG: Duration = Duration::from_secs(5);

/// The session for which a team's files are read. With the default value, the files are accepted whichever session
/// leads the team.
#[derive(Default)]
pub(crate) struct LeadSession {
    pub session: String,
    /// When the session's transcript first mentioned the team.
    pub since: Option<Timestamp>,
}

/// The state that the decoders of one team's files share.
#[derive(Clone)]
struct TeamHandle {
    name: String,
    /// Another session has since created a team with the same name, so the files belong to that session.
    taken_over: Arc<AtomicBool>,
    /// How many tasks have been read from files that are still there.
    stored_tasks: Arc<AtomicUsize>,
}

/// The folder that has one subfolder for each team. `folder` is the harness's
/// [`team_folder`](super::Harness::team_folder).
pub(crate) fn teams_folder(folder: &Path) -> PathBuf {
    folder.join("teams")
}

/// The folders that have a team's configuration, its inboxes and its tasks, in that order.
pub(crate) fn folders_of_team(folder: &Path, name: &str) -> [PathBuf; 3] {
    let own = teams_folder(folder).join(name);
    let inboxes = own.join("inboxes");
    [own, inboxes, folder.join("tasks").join(name)]
}

/// Whether a transcript has `text` as a whole key or string. Quotes inside a JSON string are escaped, so a conversation
/// that only mentions the text does not count.
pub(crate) fn has_json_string(transcript: &Path, text: &str) -> bool {
    let quoted = format!("\"{text}\"");
    let finder = memchr::memmem::Finder::new(&quoted);
    let found = Cell::new(false);
    let outcome = walk_records(transcript, u64::MAX, &found, |record| {
        found.set(found.get() || record.content.is_ok_and(|record| finder.find(record).is_some()));
        Ok(())
    });
    outcome.is_ok() && found.get()
}

/// A team that has files.
#[cfg(feature = "follow")]
pub(crate) struct StoredTeam {
    pub name: String,
    pub lead_session: Option<String>,
}

/// The teams that have a readable configuration.
#[cfg(feature = "follow")]
pub(crate) fn stored_teams(folder: &Path) -> Vec<StoredTeam> {
    let is_readable =
        |config: std::fs::Metadata| config.is_file() && config.len() <= offshoot_sdk::limits::MAX_LINE_BYTES as u64;
    let mut teams = Vec::new();
    for entry in teams_folder(folder).read_dir().into_iter().flatten().flatten() {
        let path = entry.path().join("config.json");
        if let Ok(name) = entry.file_name().into_string()
            && path.metadata().is_ok_and(is_readable)
        {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            let config: TeamConfigFile<'_> =
                serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
            teams.push(StoredTeam { name, lead_session: config.lead_session_id.filled().map(String::from) });
        }
    }
    teams
}

/// Asks `out` to read the configuration, tasks and inboxes of a team. `folder` is the harness's folder.
pub(crate) fn read_team(folder: &Path, name: &str, lead: LeadSession, out: &mut Output<'_>) {
    if !is_safe_name(name) || !out.scope().wants_tree() {
        return;
    }
    let [files, inboxes, tasks] = folders_of_team(folder, name);
    let team = TeamHandle { name: name.to_owned(), taken_over: Arc::default(), stored_tasks: Arc::default() };
    out.read_document(files.join("config.json"), ConfigDecoder { team: team.clone(), lead });
    let inbox_team = team.clone();
    out.read_folder(inboxes, move |path, out| {
        if let Some(owner) = json_stem(path) {
            out.read_document(path, InboxDecoder { team: inbox_team.clone(), owner: owner.to_owned() });
        }
    });
    out.read_folder(tasks, move |path, out| {
        if json_stem(path).is_some() {
            out.read_document(path, TaskDecoder { team: team.clone(), id: None });
        }
    });
}

/// The type of a protocol message, such as `idle_notification`, or `None` for ordinary text. A protocol message is JSON
/// that the harness sends in a member's name.
pub(crate) fn protocol_kind(text: &str) -> Option<Cow<'_, str>> {
    let message = serde_json::from_str::<ProtocolMessage<'_>>(text).ok()?;
    let is_protocol = text.starts_with('{') && (message.timestamp.is_some() || message.request_id.is_some());
    if is_protocol { message.r#type.filled() } else { None }
}

impl TeamHandle {
    /// The team's name, or `None` if the files belong to another session's team.
    fn name_if_owned(&self) -> Option<&str> {
        if self.taken_over.load(Ordering::Relaxed) { None } else { Some(&self.name) }
    }
}

fn json_stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".json").filter(|stem| !stem.starts_with('.'))
}

fn emit(out: &mut Output<'_>, at: Option<Timestamp>, kind: impl Into<EventKind>) {
    out.emit(Event::new(AgentId::root(), kind).source(Source::Sidecar).at(at));
}

/// Decodes `config.json`, and decides whether the team's files belong to the session.
///
/// Team names can be used again. If session A used the team `docs` on Monday and session B created `docs` on Tuesday,
/// the files are B's. For A, the team is then shown as disbanded and the files are ignored.
struct ConfigDecoder {
    team: TeamHandle,
    lead: LeadSession,
}

impl Decoder for ConfigDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let config: TeamConfigFile<'_> = serde_json::from_slice(record)?;
        // A different session id is not enough to decide, because a resumed session keeps its team.
        let is_later = config
            .created_at
            .time()
            .zip(self.lead.since)
            .is_some_and(|(created, since)| created > since.plus(CREATION_LAG));
        self.team.taken_over.store(is_later && !config.lead_session_id.is(&self.lead.session), Ordering::Relaxed);
        let Some(team) = self.team.name_if_owned() else {
            self.missing(out);
            return Ok(());
        };
        let lead = config.lead_agent_id.filled().and_then(|id| Some(id.split('@').next()?.to_owned()));
        let mut member_names = Vec::new();
        for member in config.members.items().into_iter().map(Lazy::object::<ConfigMember<'_>>) {
            let Some(name) = member.name.filled() else { continue };
            let info = MemberInfo::new(team, &*name).agent_id(member.agent_id.filled());
            let info = info
                .agent_type(member.agent_type.filled())
                .model(member.model.filled())
                .backend(member.backend_type.filled());
            emit(out, member.joined_at.time(), info);
            member_names.push(name.into_owned());
        }
        emit(
            out,
            None,
            TeamInfo::new(team)
                .description(config.description.filled())
                .lead(lead)
                .roster(member_names)
                .disbanded(false),
        );
        Ok(())
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        emit(out, None, TeamInfo::new(&self.team.name).disbanded(true));
    }
}

struct TaskDecoder {
    team: TeamHandle,
    /// The task that was read from the file, for as long as the file is there.
    id: Option<String>,
}

impl Decoder for TaskDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let Some(team) = self.team.name_if_owned() else { return Ok(()) };
        let file: TaskFile<'_> = serde_json::from_slice(record)?;
        let id_of = |id: Lazy<'_>| id.filled().map(String::from).or_else(|| Some(id.u64()?.to_string()));
        if let Some(id) = id_of(file.id)
            && file.metadata.object::<TaskMetadata<'_>>().internal.bool() != Some(true)
        {
            if self.id.replace(id.clone()).is_none() {
                self.team.stored_tasks.fetch_add(1, Ordering::Relaxed);
            }
            let task =
                Task::new(id, file.subject.str().unwrap_or_default(), file.status.str().unwrap_or("pending".into()));
            let mut task = task.description(file.description.filled()).owner(file.owner.filled());
            task.blocked_by = file.blocked_by.items().into_iter().filter_map(id_of).collect();
            emit(out, None, TaskInfo::new(team, task));
        }
        Ok(())
    }

    /// A harness deletes a task by removing its file. But it also removes all files when the work is done or the team
    /// ends, and those tasks stay on the board as the transcripts have them. So when the last file goes, the session is
    /// read again, which forgets all that the files said.
    fn missing(&mut self, out: &mut Output<'_>) {
        let Some(id) = self.id.take() else { return };
        let was_last = self.team.stored_tasks.fetch_sub(1, Ordering::Relaxed) == 1;
        if was_last {
            out.read_again();
        } else {
            emit(out, None, TaskInfo::new(&self.team.name, Task::new(id, "", "deleted")));
        }
    }
}

struct InboxDecoder {
    team: TeamHandle,
    owner: String,
}

impl Decoder for InboxDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let Some(team) = self.team.name_if_owned() else { return Ok(()) };
        for message in
            serde_json::from_slice::<Vec<Lazy<'_>>>(record)?.into_iter().map(Lazy::object::<InboxMessage<'_>>)
        {
            let (Some(from), Some(text)) = (message.from.filled(), message.text.str()) else { continue };
            let at = message.timestamp.time();
            // In Qwen Code, this message is the only record that a teammate's turn has ended.
            if message.summary.str().is_some_and(|summary| summary == format!("{from} completed a turn")) {
                out.emit(Event::new(format!("{from}@{team}"), Status::Completed).source(Source::Sidecar).at(at));
            }
            if protocol_kind(&text).is_none() {
                emit(out, at, MessageInfo::new(team, from, &self.owner, text));
            }
        }
        Ok(())
    }
}
