//! Finds the files that belong to a Claude Code session, and asks the reader to read them. These are the children's
//! transcripts and sidecars, and the files of workflows and teams.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use offshoot_sdk::event::Link;
use offshoot_sdk::{AgentId, Event, EventKind, Source, Timestamp};

use super::agent_decoder::Discovery;
use super::continuations::continuation_order;
use super::first_record::FirstRecord;
use super::layout;
use super::session_state::{SharedSessionState, TeammateName};
use super::sibling_index::SiblingIndex;
use super::sidecar::{SidecarDecoder, WorkflowRunDecoder};
use crate::harness::Output;
use crate::harness::inputs::exists;
use crate::harness::team_files::{LeadSession, read_team};

/// A function that requests an agent's transcript. If the agent is the `owner` of the [`SessionFiles`], the transcript
/// is a session's, and can have children of its own.
pub(super) type ReadAgent = fn(SessionFiles, AgentId, PathBuf, &mut Output<'_>);

/// Locates the files of the root session, or of a teammate that has a session of its own.
#[derive(Clone)]
pub(super) struct SessionFiles {
    /// The path of the session's transcript.
    pub transcript: Arc<Path>,
    /// The agent that writes `transcript`.
    pub owner: AgentId,
    /// Whether the children's files are in the same directory as `transcript`, and not under `subagents`.
    pub flat: bool,
    pub shared: SharedSessionState,
    pub siblings: SiblingIndex,
    pub read_agent: ReadAgent,
}

impl SessionFiles {
    fn read(&self, agent: AgentId, path: PathBuf, out: &mut Output<'_>) {
        (self.read_agent)(self.clone(), agent, path, out);
    }

    pub fn sidecar(&self, agent: AgentId) -> SidecarDecoder {
        SidecarDecoder { agent, owner: self.owner.clone(), shared: self.shared.clone() }
    }

    pub fn read_agents_in(&self, folder: PathBuf, out: &mut Output<'_>) {
        let files = self.clone();
        let found = Arc::new(Mutex::new(Vec::new()));
        out.read_folder(folder, move |path, out| {
            if files.is_link_to_origin(path) {
                return;
            }
            if let Some(agent) = layout::agent_of_sidecar(path) {
                out.read_document(path, files.sidecar(agent.into()));
            } else if layout::agent_of(path).is_some() {
                let mut paths = found.lock().unwrap_or_else(PoisonError::into_inner);
                if paths.is_empty() {
                    files.read_after_listing(found.clone(), out);
                }
                paths.push(path.to_owned());
            } else if path.ends_with("subagents/workflows") {
                let files = files.clone();
                out.read_folder(path, move |run, out| files.read_agents_in(run.to_owned(), out));
            }
        });
    }

    /// Requests the transcripts in `found` once the whole directory has been listed. The delay lets the sidecars be
    /// read first. It also allows sorting by start time, which is needed when a teammate has one file for each turn.
    fn read_after_listing(&self, found: Arc<Mutex<Vec<PathBuf>>>, out: &mut Output<'_>) {
        let files = self.clone();
        out.probe(move |out| {
            let mut paths = std::mem::take(&mut *found.lock().unwrap_or_else(PoisonError::into_inner));
            if files.shared.lock().has_turn_files {
                paths.sort_by_cached_key(|path| FirstRecord::of(path).map(|first| first.at).ok_or(()));
            }
            for path in paths {
                files.read_agent_file(path, out);
            }
            false
        });
    }

    fn read_agent_file(&self, path: PathBuf, out: &mut Output<'_>) {
        if let Some(agent) = layout::agent_of(&path).map(AgentId::from).filter(|agent| *agent != AgentId::root()) {
            self.read(agent, path, out);
        }
    }

    /// Requests the children's files that are beside the transcript, in order of start time. They include warm-up
    /// agents and unfinished children, which no launch result mentions.
    pub fn read_flat_children(&self, session: String, since: Option<Timestamp>, out: &mut Output<'_>) {
        let files = self.clone();
        let mut seen = HashSet::new();
        out.probe(move |out| {
            for first in files.siblings.flat_children(&files.transcript, &session, since, out.is_following()) {
                let is_new = seen.insert(first.path.clone());
                if is_new {
                    files.read_agent_file(first.path, out);
                }
            }
            true
        });
    }

    /// Requests the files in which a background child continues, after its current file ended in the middle of a turn.
    ///
    /// A file of the same name in another session's directory is a continuation if [`continuation_order`] puts it after
    /// the current file. For example, after `/clear`, `<old>/subagents/agent-a1.jsonl` continues in
    /// `<new>/subagents/agent-a1.jsonl`. The search is repeated on every read until the child's turn ends.
    pub fn read_continuations(&self, agent: AgentId, since: Option<Timestamp>, out: &mut Output<'_>) {
        let files = self.clone();
        let own = out.path().to_owned();
        let mut seen = HashSet::new();
        out.probe(move |out| {
            let same_agent_files = files.siblings.continuations.same_agent_files(&own, since).into_iter();
            let mut found: Vec<_> = same_agent_files
                .filter(|path| !seen.contains(path))
                .filter_map(|path| Some((continuation_order(&path)?, path)))
                .collect();
            found.sort();
            let own_order = if found.is_empty() { None } else { continuation_order(&own) };
            for (order, path) in found {
                let Some(transcript) = layout::root_above(&path) else { continue };
                // A copy of the same length as the current file may still grow, so check it again later.
                if Some(order) != own_order {
                    seen.insert(path.clone());
                }
                if Some(order) > own_order {
                    Self { transcript: transcript.into(), ..files.clone() }.read(agent.clone(), path, out);
                }
            }
            files.shared.lock().unfinished.contains(&agent)
        });
    }

    /// Requests the files that a [`Discovery`] points to. It was made in a record that `discoverer` wrote at time `at`.
    pub fn read_discovered(
        &self,
        discovery: Discovery,
        discoverer: &AgentId,
        at: Option<Timestamp>,
        out: &mut Output<'_>,
    ) {
        match discovery {
            Discovery::Child { id, .. } => self.read_child(id, out),
            Discovery::Workflow { run, call } => self.read_workflow(&run, Link::new(discoverer).call(call), at, out),
            Discovery::Team(team) => {
                if let Some(folder) = layout::config_folder(&self.transcript) {
                    let session = layout::stem(&self.transcript).unwrap_or_default().to_owned();
                    read_team(folder, &team, LeadSession { session, since: at }, out);
                }
            }
            Discovery::Pane { member, launched_at } => self.read_pane(member, launched_at, out),
            Discovery::Ended(_) => {}
        }
    }

    /// Requests a child's transcript by its expected path, so that a missing file causes a diagnostic.
    fn read_child(&self, agent: AgentId, out: &mut Output<'_>) {
        let beside = layout::agent_file(self.transcript.parent().unwrap_or(Path::new("")), &agent);
        let nested = |folder: &Path| layout::agent_file(&folder.join("subagents"), &agent);
        let own = nested(&layout::session_folder(&self.transcript));
        // The sidecar of a background child is written before its transcript.
        let has_child = |folder: &Path| exists(&nested(folder)) || exists(&nested(folder).with_extension("meta.json"));
        let is_nested = own.symlink_metadata().is_ok_and(|file| file.is_file());
        let path = if is_nested {
            own
        } else if !exists(&own) && (self.flat || exists(&beside)) {
            beside
        } else {
            let folder = self.folder_with(has_child, out);
            self.shared.lock().missing_children += usize::from(folder.is_none());
            folder.map_or(own, |folder| nested(&folder))
        };
        self.read(agent, path, out);
    }

    /// Links each agent of a workflow run to the call that started the run. The agents are found both in the run's
    /// directory and in the run's JSON file.
    fn read_workflow(&self, run: &str, link: Link, at: Option<Timestamp>, out: &mut Output<'_>) {
        let agents = Path::new("subagents").join("workflows").join(run);
        let folder = self.folder_with(|folder| exists(&folder.join(&agents)), out);
        let folder = folder.unwrap_or_else(|| layout::session_folder(&self.transcript));
        let record = WorkflowRunDecoder { link: link.clone(), at };
        out.read_folder(folder.join(agents), move |path, out| {
            if let Some(agent) = layout::agent_of(path).or_else(|| layout::agent_of_sidecar(path)) {
                out.emit(Event::new(agent, link.clone()).source(Source::Parent).at(at));
            }
        });
        out.read_document(folder.join("workflows").join(format!("{run}.json")), record);
    }

    /// Looks for the session of a teammate that runs in a tmux pane on every read, and requests it once it is found.
    fn read_pane(&self, member: TeammateName, launched_at: Option<Timestamp>, out: &mut Output<'_>) {
        let lead = self.clone();
        out.probe(move |out| {
            let Some(first) = lead.siblings.pane_session(&lead.transcript, &member, launched_at) else { return true };
            if let Some(session) = first.session {
                out.emit(Event::new(member.id(), EventKind::Alias { alias: session.into() }));
            }
            let own = Self { transcript: first.path.as_path().into(), owner: member.id(), flat: false, ..lead.clone() };
            own.read(member.id(), first.path, out);
            false
        });
    }
}
