//! Whose a file is, from its first prompt or reply.

use offshoot_sdk::event::{AgentInfo, Link, Rank, SessionInfo};
use offshoot_sdk::{AgentId, AgentKind, EventKind};

use super::conversation::Voice;
use super::{Place, Transcript};
use crate::harness::Output;
use crate::harness::claude::layout;
use crate::harness::claude::process::Watch;
use crate::harness::claude::records::{Record, agent_id, key};
use crate::harness::claude::shared::{Member, Unclaimed, prompt_key};
use crate::harness::claude::speaker::LEAD;
use crate::harness::claude::words::{Words, classify};

impl Transcript {
    pub(super) fn introduce(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        self.voice.speaker.at = record.timestamp.time();
        let named_id = layout::agent_of(out.path()).map(AgentId::from);
        if self.is_inline(record) && record.agent_id.is_some() && layout::session_of(out.path()).is_none() {
            self.place = Place::Stray;
        }
        if self.place == Place::Session {
            self.introduce_session(record, out);
        } else {
            self.join_turn(record, out);
            let id = named_id.or_else(|| agent_id(record.agent_id)).unwrap_or_else(AgentId::root);
            self.is_one_turn |= self.voice.find_launch(&id, record, out);
        }
        let speaker = &self.voice.speaker;
        out.emit(speaker.event(AgentInfo::new().cwd(record.cwd.filled())));
        if speaker.agent != AgentId::root() {
            out.emit(speaker.event(EventKind::Ready));
        }
        if self.place == Place::Child && self.files.owner != AgentId::root() {
            out.emit(speaker.event(Link::new(&self.files.owner)).rank(Rank::Weak));
        }
    }

    fn introduce_session(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let speaker = &mut self.voice.speaker;
        let session =
            layout::session_of(out.path()).map(String::from).or_else(|| record.session_id.filled().map(String::from));
        let Some(session) = session.filter(|_| speaker.agent == AgentId::root()) else { return };
        out.emit(speaker.event(SessionInfo::new().id(&*session)));
        // A teammate's session is a root when its lead's is gone.
        if let Some((team, name)) =
            record.team_name.filled().zip(record.agent_name.filled().filter(|name| name != LEAD))
        {
            out.emit(speaker.event(AgentInfo::new().kind(AgentKind::Teammate).name(name.clone())));
            self.files.shared.lock().members.insert(AgentId::root(), Member { team: team.into(), name: name.into() });
        }
        self.files.flat = record.version.str().is_some_and(|version| layout::is_flat(&version));
        if self.files.flat && !out.path().as_os_str().is_empty() {
            self.files.read_flat_children(session.clone(), speaker.at, out);
        }
        if let Some(config) = layout::config_folder(&self.files.transcript).filter(|_| out.scope().wants_tree()) {
            Watch::start(config, &session, &self.files.shared, out);
        }
    }

    /// In 2.1.50 a teammate's later turn is a new file, which goes on from a record of the turn before.
    fn join_turn(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let teammate = key(record.parent_uuid).and_then(|parent| self.files.shared.lock().turns.get(&parent).cloned());
        if let Some(teammate) = teammate.filter(|_| layout::housekeeping_type(&self.voice.speaker.agent).is_none()) {
            self.voice.become_teammate(teammate, out);
            self.is_one_turn = true;
        }
    }
}

impl Voice {
    /// Tells from a child's first record what it is and, if nothing has said so, who launched it.
    /// Returns whether it is a teammate's first turn.
    pub(super) fn find_launch(&mut self, id: &str, record: &Record<'_>, out: &mut Output<'_>) -> bool {
        let (speaker, message) = (&self.speaker, record.message.object());
        let (is_member, is_linked) = {
            let facts = speaker.shared.lock();
            (facts.members.contains_key(&speaker.agent), facts.linked.contains(&speaker.agent))
        };
        self.ends_unannounced |= is_member;
        if is_member || is_linked {
            return false;
        }
        let texts = message.filter(|_| record.r#type.is("user")).map(|message| message.texts());
        let prompt = texts.map(|texts| texts.join("\n"));
        let (launch, is_warm_up) = match prompt.as_deref() {
            Some(prompt) => {
                let mailed =
                    if let Words::Mail(mail) = classify(prompt) { mail.first().map(|&(_, text)| text) } else { None };
                let launch = speaker.shared.lock().claim(prompt_key(mailed.unwrap_or(prompt)), speaker.at);
                self.ends_unannounced |= mailed.is_some();
                (
                    launch.map(|launch| Unclaimed {
                        member: launch.member.clone().filter(|_| mailed.is_some()),
                        ..launch
                    }),
                    prompt == "Warmup",
                )
            }
            // Later releases of 2.0 leave out the prompt, also a warm-up's, which ends with its first line.
            None if record.version.str().is_some_and(|version| layout::is_flat(&version)) => {
                let mut open = speaker.shared.lock().open_at(speaker.at);
                let is_warm_up = open.is_empty() || message.is_some_and(|message| message.stop_reason.is("end_turn"));
                (open.pop().filter(|_| open.is_empty() && !is_warm_up), is_warm_up)
            }
            None => (None, false),
        };
        let Some(Unclaimed { parent, call, member, .. }) = launch else {
            let purpose = layout::housekeeping_type(id).or(is_warm_up.then_some("warmup"));
            let kind = if purpose.is_some() { AgentKind::Housekeeping } else { AgentKind::Subagent };
            self.ends_unannounced |= purpose.is_some();
            // Whatever its launch says of it counts for more.
            out.emit(speaker.event(AgentInfo::new().kind(kind).agent_type(purpose)).rank(Rank::Weak));
            return false;
        };
        if let Some(member) = &member {
            self.become_teammate(member.id(), out);
            self.speaker.shared.lock().members.insert(member.id(), member.clone());
        }
        out.emit(self.speaker.event(Link::new(parent).call(call)).rank(Rank::Weak));
        member.is_some()
    }

    fn become_teammate(&mut self, id: AgentId, out: &mut Output<'_>) {
        let alias = std::mem::replace(&mut self.speaker.agent, id);
        out.emit(self.speaker.event(EventKind::Alias { alias }));
        out.emit(self.speaker.event(AgentInfo::new().kind(AgentKind::Teammate)));
    }
}
