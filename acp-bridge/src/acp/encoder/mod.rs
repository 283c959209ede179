//! Turns a session, and then its changes, into ACP `session/update` notifications.
//!
//! The [`Encoder`] keeps a copy of the session and a record of what the client has received (`sent`). After each batch
//! of patches, it visits the agents that changed (`walk`) and sends the differences.

mod agents;
mod attachments;
mod calls;
mod diffs;
mod pass;
mod sent;
mod state;
mod texts;
mod walk;

use offshoot_sdk::{AttachmentData, Change, Patch, PatchError, Session};
use serde_json::{Value, json};

use self::pass::EncodePass;
use self::sent::{LastSent, SentState};
use super::Form;
use super::json::notification;

/// Turns a [`Reducer`](offshoot_sdk::Reducer)'s patches into ACP updates.
///
/// Events go through the reducer first, so a child is announced before its first message and ends with its real
/// outcome. Housekeeping agents and history inherited from a parent are omitted. Data that has no field in ACP goes
/// into `_meta.offshoot`, from which the [`Normalizer`](offshoot_sdk::Normalizer) rebuilds the same tree.
///
/// ```
/// use offshoot_acp_bridge::acp::{Encoder, Form};
/// use offshoot_sdk::event::{Event, Link, TextUpdate};
/// use offshoot_sdk::{AgentId, Normalizer, Reducer};
///
/// let mut source = Reducer::new();
/// source.apply(Event::new("scout", Link::new(AgentId::root())));
/// source.apply(Event::new("scout", TextUpdate::assistant("Found it.")));
///
/// let mut normalizer = Normalizer::new();
/// let mut copy = Reducer::new();
/// Encoder::new("main", Form::NATIVE).encode(source.drain(), |message| copy.extend(normalizer.push(message)))?;
/// assert_eq!(copy.session().agents[1].blocks()[0].text(), Some("Found it."));
/// # Ok::<(), offshoot_sdk::PatchError>(())
/// ```
#[derive(Debug)]
pub struct Encoder {
    form: Form,
    session: Option<Box<Session>>,
    sent: SentState,
}

impl Encoder {
    /// Creates an encoder that sends the root agent's updates on the ACP session with this id.
    pub fn new(session_id: impl Into<String>, form: Form) -> Self {
        Self { form, session: None, sent: SentState::new(session_id.into().into()) }
    }

    /// Applies the patches, and calls `send` with a complete JSON-RPC notification for each change that the client has
    /// not received yet.
    ///
    /// The first patch must be a snapshot. A later snapshot sends only what differs. Pass all available patches in one
    /// call, so that an agent's last message is sent before its outcome.
    ///
    /// The patches may be of either [`PatchVersion`](offshoot_sdk::PatchVersion). A large attachment has no content in
    /// a patch, so use [`encode_with_attachments`](Self::encode_with_attachments) to send that too.
    pub fn encode(
        &mut self,
        patches: impl IntoIterator<Item = Patch>,
        send: impl FnMut(Value),
    ) -> Result<(), PatchError> {
        self.encode_with_attachments(patches, |_| None, send)
    }

    /// Like [`encode`](Self::encode), but gets the content of each large attachment by calling `fetch` with its
    /// [`data_id`](offshoot_sdk::Attachment::data_id). Pass that id on to the reducer or the follower that made the
    /// patches.
    pub fn encode_with_attachments(
        &mut self,
        patches: impl IntoIterator<Item = Patch>,
        fetch: impl Fn(&str) -> Option<AttachmentData>,
        mut send: impl FnMut(Value),
    ) -> Result<(), PatchError> {
        patches.into_iter().try_for_each(|patch| self.apply_patch(patch))?;
        if let Some(session) = &self.session {
            EncodePass::new(self.form, session, &mut self.sent, &fetch, &mut send).walk();
        }
        Ok(())
    }

    /// Applies patches without sending them, for history that must not be replayed. Each agent or tool call is
    /// announced when it next changes.
    pub fn skip(&mut self, patches: impl IntoIterator<Item = Patch>) -> Result<(), PatchError> {
        self.encode(patches, drop)?;
        self.sent.reset_announcements();
        Ok(())
    }

    /// Sends what version 2 requires between the history and the response to `session/resume`: `replay_complete` for
    /// each session that was replayed, and the current states. Sends nothing in version 1.
    pub fn finish_resume(&mut self, mut send: impl FnMut(Value)) {
        if !self.form.v2 {
            return;
        }
        let Some(session) = &self.session else { return };
        for agent in session.agents.iter().rev() {
            let sent = self.sent.agent(&agent.id);
            let mut was_replayed = false;
            if let Some(id) = &sent.id
                && sent.announced_on.is_some()
            {
                was_replayed = true;
                send(notification(id, json!({"sessionUpdate": "replay_complete"})));
            }
            if was_replayed || agent.parent_id.is_none() || agent.status.is_active() {
                sent.changed = true;
                sent.metadata = LastSent::default();
                sent.state = LastSent::default();
            }
        }
        EncodePass::new(self.form, session, &mut self.sent, &|_| None, &mut send).walk();
    }

    /// Applies a patch to the copy of the session, and marks the agent or block that it changes.
    fn apply_patch(&mut self, patch: Patch) -> Result<(), PatchError> {
        if let Some((agent_id, index)) = patch.change.changed_block() {
            self.sent.agent(agent_id).changed_blocks.insert(index);
        }
        match &patch.change {
            Change::Agent { agent, .. } | Change::AgentUpdate { agent, .. } => {
                self.sent.agent(&agent.id).changed = true
            }
            Change::AgentProgress { agent_id, .. } => self.sent.agent(agent_id).changed = true,
            Change::Session { .. } | Change::SessionUpdate { .. } => {
                if let Some(session) = &self.session {
                    self.sent.agent(&session.root().id).changed = true;
                }
            }
            _ => {}
        }
        if let Change::Snapshot { session, .. } = patch.change {
            self.sent.match_snapshot(self.session.as_deref(), &session);
            self.session = Some(session);
            return Ok(());
        }
        self.session.as_mut().map_or(Ok(()), |session| session.apply(patch))
    }
}
