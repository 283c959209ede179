//! Decides which agent a transcript belongs to, from its first prompt or reply. For a session, that gives the session's
//! id and its other files. For a child, it gives the kind of agent and, if still unknown, the launch that started it.

use offshoot_sdk::event::{AgentInfo, Link, Rank, SessionInfo, WakeFact};
use offshoot_sdk::{AgentId, AgentKind, EventKind};

use super::conversation::MessageDecoder;
use super::{TranscriptDecoder, TranscriptKind};
use crate::harness::Output;
use crate::harness::claude::agent_decoder::LEAD;
use crate::harness::claude::layout;
use crate::harness::claude::process::ProcessWatcher;
use crate::harness::claude::records::{TranscriptRecord, agent_id, id_hash};
use crate::harness::claude::session_state::{PendingLaunch, TeammateName, text_hash};
use crate::harness::claude::user_text::{UserText, classify};

impl TranscriptDecoder {
    /// Emits what the first prompt or reply shows about the agent, and marks a child as ready. A file that is not named
    /// like a session and starts with a child's record is treated as an orphan.
    pub(super) fn identify(&mut self, record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        self.messages.decoder.context.at = record.timestamp.time();
        let named_id = layout::agent_of(out.path()).map(AgentId::from);
        if self.is_inline(record) && record.agent_id.is_some() && layout::session_of(out.path()).is_none() {
            self.kind = TranscriptKind::Orphan;
        }
        if self.kind == TranscriptKind::Session {
            self.identify_session(record, out);
        } else {
            self.join_turn(record, out);
            let id = named_id.or_else(|| agent_id(record.agent_id)).unwrap_or_else(AgentId::root);
            self.is_turn_file |= self.messages.find_launch(&id, record, out);
        }
        let decoder = &self.messages.decoder;
        out.emit(decoder.context.event(AgentInfo::new().cwd(record.cwd.filled())));
        if decoder.context.agent != AgentId::root() {
            out.emit(decoder.context.event(EventKind::Ready));
        }
        if self.kind == TranscriptKind::Child && self.files.owner != AgentId::root() {
            out.emit(decoder.context.event(Link::new(&self.files.owner)).rank(Rank::Weak));
        }
    }

    /// Emits the root session's id, requests its children if the layout is flat, and starts to watch its process.
    /// Nothing is done for a teammate's session that is read as a child of its lead.
    fn identify_session(&mut self, record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.messages.decoder;
        let session =
            layout::session_of(out.path()).map(String::from).or_else(|| record.session_id.filled().map(String::from));
        let Some(session) = session else { return };
        if decoder.context.agent != AgentId::root() {
            return;
        }
        out.emit(decoder.context.event(SessionInfo::new().id(&*session)));
        out.emit(decoder.context.event(WakeFact::ResultsWakeParents).copied(false));
        // A teammate's session is read as a root when its lead's transcript is missing.
        if let Some((team, name)) =
            record.team_name.filled().zip(record.agent_name.filled().filter(|name| name != LEAD))
        {
            out.emit(decoder.context.event(AgentInfo::new().kind(AgentKind::Teammate).name(name.clone())));
            self.files
                .shared
                .lock()
                .members
                .insert(AgentId::root(), TeammateName { team: team.into(), name: name.into() });
        }
        self.files.flat = record.version.str().is_some_and(|version| layout::is_flat(&version));
        if self.files.flat && !out.path().as_os_str().is_empty() {
            self.files.read_flat_children(session.clone(), decoder.context.at, out);
        }
        if let Some(config) = layout::config_folder(&self.files.transcript)
            && out.scope().wants_tree()
        {
            ProcessWatcher::start(config, &session, &self.files.shared, out);
        }
    }

    /// Assigns this file to a known teammate if the parent of its first record is one of that teammate's records. In
    /// release 2.1.50, each later turn of a teammate is a new file that continues the previous turn in this way.
    fn join_turn(&mut self, record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let teammate = id_hash(record.parent_uuid)
            .and_then(|parent| self.files.shared.lock().teammate_by_record.get(&parent).cloned());
        if let Some(teammate) = teammate
            && layout::housekeeping_type(&self.messages.decoder.context.agent).is_none()
        {
            self.messages.become_teammate(teammate, out);
            self.is_turn_file = true;
        }
    }
}

impl MessageDecoder {
    /// Infers a child's kind and launch from its first record, unless they are already known. Returns whether the file
    /// is a teammate's first turn.
    ///
    /// The child gets the first pending launch that has the same prompt and was open at the time. For example, a file
    /// that starts with "Find the bug" is linked to the `Task` call with that prompt. In the flat layout, a file
    /// without a prompt is linked only if exactly one launch was open. A child without a launch is a housekeeping agent
    /// if its id says so or it is a warm-up, and otherwise a subagent.
    pub(super) fn find_launch(&mut self, id: &str, record: &TranscriptRecord<'_>, out: &mut Output<'_>) -> bool {
        let decoder = &self.decoder;
        let message = record.message.object();
        let (is_member, is_linked) = {
            let facts = decoder.shared.lock();
            (facts.members.contains_key(&decoder.context.agent), facts.linked.contains(&decoder.context.agent))
        };
        self.infers_turn_end |= is_member;
        if is_member || is_linked {
            return false;
        }
        let prompt = match message {
            Some(message) if record.r#type.is("user") => Some(message.texts().join("\n")),
            _ => None,
        };
        let (launch, is_warm_up) = match prompt.as_deref() {
            Some(prompt) => {
                let teammate_message = if let UserText::TeammateMessages(mail) = classify(prompt) {
                    mail.first().map(|&(_, text)| text)
                } else {
                    None
                };
                let prompt_hash = text_hash(teammate_message.unwrap_or(prompt));
                let mut launch = decoder.shared.lock().take_matching_launch(prompt_hash, decoder.context.at);
                if teammate_message.is_some() {
                    self.infers_turn_end = true;
                } else if let Some(launch) = &mut launch {
                    // A teammate gets its prompt as a message, so a child with a plain prompt is not a teammate.
                    launch.member = None;
                }
                (launch, prompt == "Warmup")
            }
            // Later 2.0 releases leave out the prompt, even for a warm-up. A warm-up is then recognized because no
            // launch is open, or because its turn ends on its first line.
            None if record.version.str().is_some_and(|version| layout::is_flat(&version)) => {
                let mut open = decoder.shared.lock().launches_open_at(decoder.context.at);
                let is_warm_up = open.is_empty() || message.is_some_and(|message| message.stop_reason.is("end_turn"));
                let launch = if open.len() == 1 && !is_warm_up { open.pop() } else { None };
                (launch, is_warm_up)
            }
            None => (None, false),
        };
        let Some(PendingLaunch { parent, call, member, .. }) = launch else {
            let purpose = layout::housekeeping_type(id).or(is_warm_up.then_some("warmup"));
            let kind = if purpose.is_some() { AgentKind::Housekeeping } else { AgentKind::Subagent };
            self.infers_turn_end |= purpose.is_some();
            // Use `Weak`, so that the launch's own description of the child wins if it is read later.
            out.emit(decoder.context.event(AgentInfo::new().kind(kind).agent_type(purpose)).rank(Rank::Weak));
            return false;
        };
        if let Some(member) = &member {
            self.become_teammate(member.id(), out);
            self.decoder.shared.lock().members.insert(member.id(), member.clone());
        }
        out.emit(self.decoder.context.event(Link::new(parent).call(call)).rank(Rank::Weak));
        member.is_some()
    }

    /// Switches this decoder to the teammate's `id`. The id from the file's name becomes an alias.
    fn become_teammate(&mut self, id: AgentId, out: &mut Output<'_>) {
        let alias = std::mem::replace(&mut self.decoder.context.agent, id);
        out.emit(self.decoder.context.event(EventKind::Alias { alias }));
        out.emit(self.decoder.context.event(AgentInfo::new().kind(AgentKind::Teammate)));
    }
}
