//! [`TranscriptDecoder`] turns the lines of one Claude Code transcript into events. The transcript can be a session's,
//! a child's or a teammate's.
//!
//! A line first goes to the fast path, which avoids parsing what is not needed. Otherwise it is parsed, may wait in the
//! prefix buffer, and is then decoded as a message, as an auxiliary record, or as an inline child's record.

mod auxiliary;
mod chain;
mod continued;
mod conversation;
mod exit;
mod fast_path;
mod identity;
mod idle;
mod inline;
mod prefix_buffer;
mod prompt_wait;

use std::path::{Path, PathBuf};

use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source};

use self::chain::RecordChain;
use self::continued::Continuation;
use self::conversation::MessageDecoder;
use self::exit::ExitState;
use self::idle::IdleSession;
use self::inline::Sidechains;
use self::prefix_buffer::PrefixBuffer;
use super::agent_decoder::{AgentDecoder, Discovery, TurnPhase};
use super::files::SessionFiles;
use super::layout;
use super::records::{TranscriptRecord, id_hash, is_root};
use super::session_state::SharedSessionState;
use super::sibling_index::SiblingIndex;
use super::user_text::is_local_command;
use crate::harness::inputs;
use crate::harness::{Decoder, Output};

pub(super) struct TranscriptDecoder {
    files: SessionFiles,
    kind: TranscriptKind,
    messages: MessageDecoder,
    /// Whether the first prompt or reply has been decoded, which shows whose transcript this is.
    identified: bool,
    /// Whether this file holds one turn of a teammate that gets a new file for each turn.
    is_turn_file: bool,
    prefix: PrefixBuffer,
    idle: IdleSession,
    chain: RecordChain,
    sidechains: Sidechains,
    exit: ExitState,
    continuation: Continuation,
}

#[derive(Clone, Copy, PartialEq)]
enum TranscriptKind {
    /// The file of a session, which may be a teammate's.
    Session,
    Child,
    /// A child's file that is read as a root, because its session's transcript is missing.
    Orphan,
}

impl TranscriptDecoder {
    pub fn of_root(path: &Path, siblings: SiblingIndex) -> Self {
        let transcript = path.into();
        let owner = AgentId::root();
        let shared = SharedSessionState::default();
        let files = SessionFiles { transcript, owner, flat: false, shared, siblings, read_agent };
        Self::new(
            files,
            AgentId::root(),
            if layout::agent_of(path).is_some() { TranscriptKind::Orphan } else { TranscriptKind::Session },
        )
    }

    fn new(files: SessionFiles, agent: AgentId, kind: TranscriptKind) -> Self {
        let messages = MessageDecoder::new(
            AgentDecoder::new(agent, Source::Transcript, &files.shared),
            kind != TranscriptKind::Child,
        );
        Self {
            files,
            kind,
            messages,
            identified: false,
            is_turn_file: false,
            prefix: PrefixBuffer::default(),
            idle: IdleSession::default(),
            chain: RecordChain::default(),
            sidechains: Sidechains::default(),
            exit: ExitState::default(),
            continuation: Continuation::default(),
        }
    }

    /// Whether the record belongs to a child that is stored inside its session's file, as in release 1.0.
    fn is_inline(&self, record: &TranscriptRecord<'_>) -> bool {
        self.kind == TranscriptKind::Session && record.is_sidechain.bool() == Some(true)
    }

    /// Starts a search for a continuation if this is a background child whose turn has not ended, and stops the search
    /// when it has. Such a child keeps running after `/clear`, and writes the rest of its turn in the new session's
    /// directory.
    fn watch_for_continuation(&self, out: &mut Output<'_>) {
        let decoder = &self.messages.decoder;
        let mut facts = self.files.shared.lock();
        if decoder.turn == TurnPhase::Ended {
            facts.unfinished.remove(&decoder.context.agent);
            facts.last_records.remove(&decoder.context.agent);
        } else if facts.background.contains(&decoder.context.agent) {
            if let Some(at) = decoder.context.at {
                facts.last_records.insert(decoder.context.agent.clone(), (at, self.files.transcript.clone()));
            }
            let is_new = facts.unfinished.insert(decoder.context.agent.clone());
            drop(facts);
            if is_new {
                self.files.read_continuations(decoder.context.agent.clone(), decoder.context.at, out);
            }
        }
    }

    /// Notes what a prompt, reply or result in a session's own file says about the session as a whole.
    fn on_session_message(&mut self, record: &TranscriptRecord<'_>, inherited: bool, out: &mut Output<'_>) {
        if inherited && !self.exit.is_fork {
            self.exit.is_fork = true;
            self.files.shared.lock().has_copied_history = true;
        }
        if is_root(&self.files.owner) {
            self.files.shared.lock().session_changes += 1;
        }
        let has_next = self.continuation.next.is_some() || self.continuation.is_handed_over;
        if has_next && record.is_meta.bool() != Some(true) && !record.message.object().is_some_and(is_local_command) {
            self.cancel_continuation(out);
        }
    }

    /// Decodes one parsed record, and requests the files that it points to. `inherited` says that the record was copied
    /// from a parent or from an earlier session.
    fn decode(&mut self, line: &[u8], record: &TranscriptRecord<'_>, inherited: bool, out: &mut Output<'_>) {
        if self.is_from_origin(record, inherited) {
            return;
        }
        let at = record.timestamp.time();
        let is_message = record.r#type.is("user") || record.r#type.is("assistant");
        self.messages.decoder.context.copied = inherited;
        if is_message && !self.identified {
            self.identified = true;
            self.identify(record, out);
        }
        if self.is_inline(record) {
            return self.sidechains.decode(record, inherited, &self.messages.decoder, out);
        }
        if is_message && self.kind == TranscriptKind::Session {
            self.exit.last_message_at = at.or(self.exit.last_message_at);
            self.on_session_message(record, inherited, out);
        }
        let decoder = &mut self.messages.decoder;
        decoder.context.at = at;
        let has_chain = self.kind == TranscriptKind::Session && out.scope().wants_tree();
        let mark = if has_chain { self.chain.follow(record, decoder, out) } else { None };
        if self.is_turn_file
            && let Some(uuid) = id_hash(record.uuid)
        {
            self.files.shared.lock().teammate_by_record.insert(uuid, decoder.context.agent.clone());
        }
        if is_message {
            self.sidechains.link_by_report(record, decoder, out);
            self.messages.decode(record, self.prefix.is_late(record), out);
        } else {
            self.decode_auxiliary(line, record, out);
        }
        let decoder = &mut self.messages.decoder;
        if let Some(mark) = mark
            && out.scope().wants_blocks(&decoder.context.agent)
        {
            out.emit(decoder.context.event(EventKind::Mark { mark }).at(None));
        }
        for discovery in decoder.discoveries.drain(..) {
            self.exit.on_discovery(&discovery);
            match &discovery {
                Discovery::Child { id, .. } => _ = self.files.shared.lock().ended.remove(id),
                Discovery::Ended(id) => _ = self.files.shared.lock().ended.insert(id.clone()),
                _ => {}
            }
            if self.kind != TranscriptKind::Orphan {
                self.files.read_discovered(discovery, &decoder.context.agent, at, out);
            }
        }
    }
}

fn read_agent(files: SessionFiles, agent: AgentId, path: PathBuf, out: &mut Output<'_>) {
    let kind = if agent == files.owner { TranscriptKind::Session } else { TranscriptKind::Child };
    out.read_lines(path, TranscriptDecoder::new(files, agent, kind));
}

impl Decoder for TranscriptDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        let path = out.path().to_owned();
        if self.continuation.has_new_id {
            self.start_continuation(layout::stem(&path).unwrap_or_default(), out);
        }
        match self.kind {
            TranscriptKind::Session if layout::stem(&path).is_some() => self.files.read_children(out),
            TranscriptKind::Orphan => {
                out.read_document(path.with_extension("meta.json"), self.files.sidecar(AgentId::root()))
            }
            _ => {}
        }
    }

    fn record(&mut self, line: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        if self.prefix.is_finished() && self.try_fast_path(line, out) {
            return Ok(());
        }
        let mut record = TranscriptRecord::default();
        record.read(line)?;
        self.decode_or_buffer(line, &record, out);
        Ok(())
    }

    fn damaged(&mut self, remains: &[u8], out: &mut Output<'_>) {
        // A reply that cannot be read has lost its tokens.
        if memchr::memmem::find(remains, br#""assistant""#).is_some() {
            out.emit(self.messages.decoder.context.event(EventKind::UsageGap));
        }
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        if self.continuation.is_handed_over {
            return;
        }
        self.on_end_of_file(out);
        if self.kind == TranscriptKind::Child && out.scope().wants_tree() {
            self.watch_for_continuation(out);
        }
        let decoder = &mut self.messages.decoder;
        if decoder.context.agent == AgentId::root() {
            self.files.shared.lock().unconfirmed_end = self.messages.unconfirmed_end;
        }
        self.files.shared.lock().open_calls.insert(decoder.context.agent.clone(), decoder.open_call_times());
        let has_no_turn = decoder.turn == TurnPhase::NotStarted;
        if self.kind == TranscriptKind::Session {
            self.idle.update(has_no_turn, &decoder.context, out);
            if decoder.has_open_launches() && self.sidechains.is_empty() && !self.files.flat && !out.is_following() {
                // No result names the child of an open launch, so only its directory can show where it is.
                self.files.folder_with(|folder| inputs::exists(&folder.join("subagents")), out);
            }
            self.hand_over(out);
        } else if self.kind == TranscriptKind::Child && has_no_turn && !self.identified && !out.is_following() {
            out.report(DiagnosticKind::Missing, "a subagent's transcript has no conversation");
        }
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        // A session that is sent to the background writes its new transcript only when it has something to add.
        if !self.continuation.has_origin {
            out.report(DiagnosticKind::Missing, "a subagent's transcript is gone");
        }
    }
}
