//! A team's own files, which Claude Code and Qwen Code lay out alike.

use std::path::Path;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{MemberInfo, MessageInfo, TaskInfo, TeamInfo};
use offshoot_sdk::{AgentId, Event, EventKind, Source, Status, Task, Timestamp};

use super::{Decoder, Output, is_safe_name};

records! {
    Config { description, lead_agent_id, members }
    ConfigMember { agent_id, name, agent_type, model, joined_at, backend_type }
    TaskFile { id, subject, description, status, owner, blocked_by, metadata }
    TaskMetadata { #[serde(rename = "_internal")] internal }
    Mail { from, text, summary, timestamp }
}

/// Asks for the configuration, tasks and inboxes of a team, under a harness's folder.
pub(crate) fn read_team(folder: &Path, team: &str, out: &mut Output<'_>) {
    if !is_safe_name(team) || !out.scope().wants_tree() {
        return;
    }
    let (files, tasks) = (folder.join("teams").join(team), folder.join("tasks").join(team));
    out.read_document(files.join("config.json"), ConfigDecoder(team.to_owned()));
    let name = team.to_owned();
    out.read_folder(files.join("inboxes"), move |path, out| {
        if let Some(owner) = json_stem(path) {
            out.read_document(path, InboxDecoder { team: name.clone(), owner: owner.to_owned() });
        }
    });
    let name = team.to_owned();
    out.read_folder(tasks, move |path, out| {
        if json_stem(path).is_some() {
            out.read_document(path, TaskDecoder(name.clone()));
        }
    });
}

fn json_stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".json").filter(|stem| !stem.starts_with('.'))
}

fn emit(out: &mut Output<'_>, at: Option<Timestamp>, kind: impl Into<EventKind>) {
    out.emit(Event::new(AgentId::root(), kind).source(Source::Sidecar).at(at));
}

struct ConfigDecoder(String);

impl Decoder for ConfigDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let config: Config<'_> = serde_json::from_slice(record)?;
        let lead = config.lead_agent_id.filled().and_then(|id| Some(id.split('@').next()?.to_owned()));
        let mut roster = Vec::new();
        for member in config.members.items().into_iter().map(Lazy::object::<ConfigMember<'_>>) {
            let Some(name) = member.name.filled() else { continue };
            let info = MemberInfo::new(&self.0, &*name).agent_id(member.agent_id.filled());
            let info = info
                .agent_type(member.agent_type.filled())
                .model(member.model.filled())
                .backend(member.backend_type.filled());
            emit(out, member.joined_at.time(), info);
            roster.push(name.into_owned());
        }
        emit(
            out,
            None,
            TeamInfo::new(&self.0).description(config.description.filled()).lead(lead).roster(roster).disbanded(false),
        );
        Ok(())
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        emit(out, None, TeamInfo::new(&self.0).disbanded(true));
    }
}

struct TaskDecoder(String);

impl Decoder for TaskDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let file: TaskFile<'_> = serde_json::from_slice(record)?;
        let id_of = |id: Lazy<'_>| id.filled().map(String::from).or_else(|| Some(id.u64()?.to_string()));
        if let Some(id) =
            id_of(file.id).filter(|_| file.metadata.object::<TaskMetadata<'_>>().internal.bool() != Some(true))
        {
            let task =
                Task::new(id, file.subject.str().unwrap_or_default(), file.status.str().unwrap_or("pending".into()));
            let mut task = task.description(file.description.filled()).owner(file.owner.filled());
            task.blocked_by = file.blocked_by.items().into_iter().filter_map(id_of).collect();
            emit(out, None, TaskInfo::new(&self.0, task));
        }
        Ok(())
    }
}

struct InboxDecoder {
    team: String,
    owner: String,
}

impl Decoder for InboxDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        for mail in serde_json::from_slice::<Vec<Lazy<'_>>>(record)?.into_iter().map(Lazy::object::<Mail<'_>>) {
            let (Some(from), Some(text), at) = (mail.from.filled(), mail.text.str(), mail.timestamp.time()) else {
                continue;
            };
            // This is the only record of the end of a turn of a teammate in Qwen Code.
            if mail.summary.str().is_some_and(|summary| summary == format!("{from} completed a turn")) {
                out.emit(Event::new(format!("{from}@{}", self.team), Status::Completed).source(Source::Sidecar).at(at));
            }
            emit(out, at, MessageInfo::new(&self.team, from, &self.owner, text));
        }
        Ok(())
    }
}
