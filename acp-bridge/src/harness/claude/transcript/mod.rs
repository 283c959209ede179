//! One transcript: a session's, a child's or a teammate's.

mod bookkeeping;
mod chain;
mod conversation;
mod identity;
mod inline;
mod opening;
mod skim;

use std::path::{Path, PathBuf};

use offshoot_sdk::decode;
use offshoot_sdk::event::Rank;
use offshoot_sdk::{AgentId, DiagnosticKind, Source, Status};

use self::chain::Chain;
use self::conversation::Voice;
use self::inline::Sidechains;
use self::opening::Opening;
use super::files::Files;
use super::layout;
use super::neighbours::Neighbours;
use super::records::{Record, key};
use super::shared::Shared;
use super::speaker::{Speaker, Turn};
use crate::harness::{Decoder, Output};

pub(super) struct Transcript {
    files: Files,
    place: Place,
    voice: Voice,
    introduced: bool,
    /// Its agent is a teammate that gets a new file with each turn.
    is_one_turn: bool,
    opening: Opening,
    chain: Chain,
    sidechains: Sidechains,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The file of a session, which may be a teammate's.
    Session,
    Child,
    /// A child's file that is read as a root, because its session is gone.
    Stray,
}

impl Transcript {
    pub fn of_root(path: &Path, neighbours: Neighbours) -> Self {
        let (transcript, owner, shared) = (path.into(), AgentId::root(), Shared::default());
        let files = Files { transcript, owner, flat: false, shared, neighbours, read_agent };
        Self::new(files, AgentId::root(), if layout::agent_of(path).is_some() { Place::Stray } else { Place::Session })
    }

    fn new(files: Files, agent: AgentId, place: Place) -> Self {
        let voice = Voice::new(Speaker::new(agent, Source::Transcript, &files.shared), place != Place::Child);
        let (opening, chain, sidechains) = Default::default();
        Self { files, place, voice, introduced: false, is_one_turn: false, opening, chain, sidechains }
    }

    fn is_inline(&self, record: &Record<'_>) -> bool {
        self.place == Place::Session && record.is_sidechain.bool() == Some(true)
    }

    /// A background child outlives `/clear`, and the rest of its turn is then in another session's folder.
    fn seek_rest(&self, out: &mut Output<'_>) {
        let (speaker, mut facts) = (&self.voice.speaker, self.files.shared.lock());
        if speaker.turn == Turn::Ended {
            facts.unfinished.remove(&speaker.agent);
        } else if facts.background.contains(&speaker.agent) && facts.unfinished.insert(speaker.agent.clone()) {
            drop(facts);
            self.files.read_successors(speaker.agent.clone(), speaker.at, out);
        }
    }

    fn decode(&mut self, line: &[u8], record: &Record<'_>, inherited: bool, out: &mut Output<'_>) {
        let at = record.timestamp.time();
        let speaks = record.r#type.is("user") || record.r#type.is("assistant");
        if speaks && !std::mem::replace(&mut self.introduced, true) {
            self.introduce(record, out);
        }
        if self.is_inline(record) {
            return self.sidechains.decode(record, inherited, &self.voice.speaker, out);
        }
        let speaker = &mut self.voice.speaker;
        (speaker.at, speaker.inherited) = (at, inherited);
        if self.place == Place::Session && out.scope().wants_tree() {
            self.chain.follow(record, speaker, out);
        }
        if self.is_one_turn {
            self.files.shared.lock().turns.extend(key(record.uuid).map(|uuid| (uuid, speaker.agent.clone())));
        }
        if speaks {
            self.sidechains.match_reports(record, speaker, out);
            self.voice.decode(record, self.opening.is_late(record), out);
        } else {
            self.bookkeeping(line, record, out);
        }
        let speaker = &mut self.voice.speaker;
        for finding in speaker.findings.drain(..).filter(|_| self.place != Place::Stray) {
            self.files.pursue(finding, &speaker.agent, at, out);
        }
    }
}

fn read_agent(files: Files, agent: AgentId, path: PathBuf, out: &mut Output<'_>) {
    let place = if agent == files.owner { Place::Session } else { Place::Child };
    out.read_lines(path, Transcript::new(files, agent, place));
}

impl Decoder for Transcript {
    fn start(&mut self, out: &mut Output<'_>) {
        let path = out.path().to_owned();
        match self.place {
            Place::Session if layout::stem(&path).is_some() => self.files.read_children(out),
            Place::Stray => out.read_document(path.with_extension("meta.json"), self.files.sidecar(AgentId::root())),
            _ => {}
        }
    }

    fn record(&mut self, line: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        if self.opening.is_over() && self.skim(line, out) {
            return Ok(());
        }
        let record: Record<'_> = decode::parse(line)?;
        self.admit(line, &record, out);
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        self.pause(out);
        if self.place == Place::Child && out.scope().wants_tree() {
            self.seek_rest(out);
        }
        let speaker = &mut self.voice.speaker;
        self.files.shared.lock().open_calls.insert(speaker.agent.clone(), speaker.open_call_times());
        match self.place {
            _ if out.is_following() || speaker.turn != Turn::NotBegun => {}
            Place::Child if !self.introduced => {
                out.report(DiagnosticKind::Missing, "a subagent's transcript has no conversation");
            }
            // A session in which nobody has spoken is not at work.
            Place::Session => out.emit(speaker.event(Status::Completed).rank(Rank::Weak)),
            _ => {}
        }
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.report(DiagnosticKind::Missing, "a subagent's transcript is gone");
    }
}
