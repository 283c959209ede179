//! Smaller views of a session. Each keeps the readiness flag and the terminal status.

use super::clip;
use crate::limits::MAX_PREVIEW_BYTES;
use crate::model::{Block, Body, Preview, Session, Tool};
use crate::patch::{Change, Patch};

impl Session {
    /// The session without any tool's input or output. Typed previews stay.
    #[must_use]
    pub fn safe(mut self) -> Self {
        self.agents
            .iter_mut()
            .flat_map(|agent| agent.blocks.iter_mut().flatten())
            .for_each(remove_tool_input_and_output);
        self
    }

    /// The session without the blocks of any child. The children stay in the tree.
    #[must_use]
    pub fn compact(mut self) -> Self {
        self.agents.iter_mut().skip(1).for_each(|child| child.blocks = None);
        self
    }
}

impl Patch {
    /// The patch for a client that holds [`Session::safe`].
    #[must_use]
    pub fn safe(mut self) -> Self {
        match self.change {
            Change::Snapshot { session } => self.change = session.safe().into(),
            Change::Block { ref mut block, .. } => remove_tool_input_and_output(block),
            _ => {}
        }
        self
    }

    /// The patch, if any, for a client that holds [`Session::compact`] of the session with this id.
    pub fn compact(mut self, session_id: &str) -> Option<Self> {
        match self.change {
            Change::Snapshot { session } => self.change = session.compact().into(),
            Change::Agent { ref mut agent } if agent.parent_id.is_some() => agent.blocks = None,
            Change::Block { ref agent_id, .. } | Change::Text { ref agent_id, .. } if *agent_id != session_id => {
                return None;
            }
            _ => {}
        }
        Some(self)
    }
}

fn remove_tool_input_and_output(block: &mut Block) {
    if let Body::Tool(tool) = &mut block.body {
        (tool.raw_input, tool.raw_output, tool.output) = (None, None, None);
    }
}

impl Tool {
    /// Takes in a later view of the same call. Its fields win where it has them, and readiness latches.
    pub fn merge(&mut self, later: Tool) {
        let earlier = std::mem::replace(self, later);
        let later_is_stale = earlier.subagent_session_ready.get() > self.subagent_session_ready.get();
        self.subagent_session_ready.latch(earlier.subagent_session_ready);
        if later_is_stale || self.detail.is_none() {
            self.detail = earlier.detail;
        }
        if self.child_ids.is_empty() {
            self.child_ids = earlier.child_ids;
        }
        if let Some(mut launch) = earlier.launch {
            launch.merge(self.launch.take().unwrap_or_default());
            self.launch = Some(launch);
        }
        self.name = self.name.take().or(earlier.name);
        self.title = self.title.take().or(earlier.title);
        self.tool_kind = self.tool_kind.take().or(earlier.tool_kind);
        self.outcome = self.outcome.or(earlier.outcome);
        self.preview = self.preview.take().or(earlier.preview);
        self.output = self.output.take().or(earlier.output);
        self.raw_input = self.raw_input.take().or(earlier.raw_input);
        self.raw_output = self.raw_output.take().or(earlier.raw_output);
        self.ended_at = self.ended_at.or(earlier.ended_at);
    }

    /// Cuts the call down to what [`Scope::conversation`](crate::Scope::conversation) keeps.
    pub fn shorten(&mut self) {
        (self.raw_input, self.raw_output) = (None, None);
        let diffs = if let Some(Preview::Diff { diffs }) = &mut self.preview { &mut diffs[..] } else { &mut [] };
        let texts = diffs.iter_mut().flat_map(|diff| [&mut diff.old_text, &mut diff.new_text, &mut diff.patch]);
        texts.chain([&mut self.output]).flatten().for_each(|text| clip(text, MAX_PREVIEW_BYTES));
    }
}
