//! Asks for a session's other files.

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
use crate::harness::team_files::{Lead, read_team};

/// Asks for an agent's transcript. If it is that of the session's `owner`, it has children of its own.
pub(super) type ReadAgent = fn(SessionFiles, AgentId, PathBuf, &mut Output<'_>);

/// The files of the session, or of a teammate that has a session of its own.
#[derive(Clone)]
pub(super) struct SessionFiles {
    pub transcript: Arc<Path>,
    /// The agent whose transcript that is.
    pub owner: AgentId,
    /// Its children lie beside it.
    pub flat: bool,
    pub shared: SharedSessionState,
    pub siblings: SiblingIndex,
    pub read_agent: ReadAgent,
}

impl SessionFiles {
    fn folder(&self) -> PathBuf {
        self.transcript.with_file_name(layout::stem(&self.transcript).unwrap_or_default())
    }

    fn read(&self, agent: AgentId, path: PathBuf, out: &mut Output<'_>) {
        self.shared.lock().read_requests += 1;
        (self.read_agent)(self.clone(), agent, path, out);
    }

    pub fn sidecar(&self, agent: AgentId) -> SidecarDecoder {
        SidecarDecoder { agent, owner: self.owner.clone(), shared: self.shared.clone() }
    }

    /// Asks for all that is in `subagents`, whether or not a record names it.
    pub fn read_children(&self, out: &mut Output<'_>) {
        self.read_agents_in(self.folder().join("subagents"), out);
    }

    fn read_agents_in(&self, folder: PathBuf, out: &mut Output<'_>) {
        self.shared.lock().read_requests += 1;
        let (files, found) = (self.clone(), Arc::new(Mutex::new(Vec::new())));
        out.read_folder(folder, move |path, out| {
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
                files.shared.lock().read_requests += 1;
                out.read_folder(path, move |run, out| files.read_agents_in(run.to_owned(), out));
            }
        });
    }

    /// Transcripts wait for the end of the listing, so that they follow their sidecars and can be put in order.
    fn read_after_listing(&self, found: Arc<Mutex<Vec<PathBuf>>>, out: &mut Output<'_>) {
        let files = self.clone();
        files.shared.lock().read_requests += 1;
        out.probe(move |out| {
            let mut paths = std::mem::take(&mut *found.lock().unwrap_or_else(PoisonError::into_inner));
            if files.shared.lock().has_turn_files {
                paths.sort_by_cached_key(|path| FirstRecord::of(path).map(|first| first.at).ok_or(()));
            }
            paths.into_iter().for_each(|path| files.read_agent_file(path, out));
            false
        });
    }

    fn read_agent_file(&self, path: PathBuf, out: &mut Output<'_>) {
        if let Some(agent) = layout::agent_of(&path).map(AgentId::from).filter(|agent| *agent != AgentId::root()) {
            self.read(agent, path, out);
        }
    }

    /// Asks for the children that lie beside the transcript, warm-ups and unfinished ones among them.
    pub fn read_flat_children(&self, session: String, since: Option<Timestamp>, out: &mut Output<'_>) {
        let (files, mut seen) = (self.clone(), HashSet::new());
        files.shared.lock().read_requests += 1;
        out.probe(move |out| {
            let mut first_records =
                files.siblings.flat_children(&files.transcript, &session, since, out.is_following());
            first_records.sort_by(|a, b| (a.at, &a.path).cmp(&(b.at, &b.path)));
            first_records
                .into_iter()
                .filter(|first| seen.insert(first.path.clone()))
                .for_each(|first| files.read_agent_file(first.path, out));
            true
        });
    }

    /// Asks for the files in which a background child that stopped in mid-turn here goes on.
    pub fn read_continuations(&self, agent: AgentId, since: Option<Timestamp>, out: &mut Output<'_>) {
        let (files, own, mut seen) = (self.clone(), out.path().to_owned(), HashSet::new());
        files.shared.lock().read_requests += 1;
        out.probe(move |out| {
            let same_agent_files = files.siblings.continuations.same_agent_files(&own, since).into_iter();
            let mut found: Vec<_> = same_agent_files
                .filter(|path| !seen.contains(path))
                .filter_map(|path| Some((continuation_order(&path)?, path)))
                .collect();
            found.sort();
            let own_order = found.first().and_then(|_| continuation_order(&own));
            for (order, path) in found {
                let Some(transcript) = layout::root_above(&path) else { continue };
                // A copy that is as long as ours may yet grow.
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

    /// Follows up what `finder`'s record at this time has shown.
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
                    read_team(folder, &team, Lead { session, since: at }, out);
                }
            }
            Discovery::Pane { member, launched_at } => self.read_pane(member, launched_at, out),
            Discovery::Ended(_) => {}
        }
    }

    /// Asks for a child by name, so that its absence is noticed.
    fn read_child(&self, agent: AgentId, out: &mut Output<'_>) {
        let nested = layout::agent_file(&self.folder().join("subagents"), &agent);
        let beside = layout::agent_file(self.transcript.parent().unwrap_or(Path::new("")), &agent);
        let is_beside = !nested.exists() && (self.flat || beside.exists());
        self.read(agent, if is_beside { beside } else { nested }, out);
    }

    fn read_workflow(&self, run: &str, link: Link, at: Option<Timestamp>, out: &mut Output<'_>) {
        let (folder, record) = (self.folder(), WorkflowRunDecoder { link: link.clone(), at });
        out.read_folder(folder.join("subagents").join("workflows").join(run), move |path, out| {
            if let Some(agent) = layout::agent_of(path).or_else(|| layout::agent_of_sidecar(path)) {
                out.emit(Event::new(agent, link.clone()).source(Source::Parent).at(at));
            }
        });
        out.read_document(folder.join("workflows").join(format!("{run}.json")), record);
    }

    fn read_pane(&self, member: TeammateName, launched_at: Option<Timestamp>, out: &mut Output<'_>) {
        let lead = self.clone();
        lead.shared.lock().read_requests += 1;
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
