//! Removes data from sessions, patches and tool calls, for clients that need less of it. Every reduced copy keeps each
//! remaining call's readiness flag and final status. This file also merges two versions of one tool call.

use super::clip;
use crate::limits::MAX_PREVIEW_BYTES;
use crate::model::{Attachment, Block, Body, Diff, Preview, Session, Tool};
use crate::patch::{Change, Patch};

impl Session {
    /// Removes `raw_input`, `raw_output`, `output` and `attachments` from every tool call.
    ///
    /// **This method does not redact secrets.** Each call keeps its title, its launch prompt and its [`Preview`], which
    /// can contain a whole command or the whole text of a written file. Prompts, replies, final answers and paths are
    /// also kept. To publish a session, use [`without_content`](Self::without_content).
    #[doc(alias("without_tool_output", "strip_tool_output"))]
    #[must_use]
    pub fn safe(mut self) -> Self {
        for agent in &mut self.agents {
            for block in agent.blocks.iter_mut().flatten() {
                remove_tool_input_and_output(block);
            }
        }
        self
    }

    /// Removes the blocks of every agent except the root. The children stay in the tree.
    #[doc(alias = "without_child_blocks")]
    #[must_use]
    pub fn compact(mut self) -> Self {
        for child in self.agents.iter_mut().skip(1) {
            child.blocks = None;
        }
        self
    }
}

impl Patch {
    /// Converts the patch for a client that holds the result of [`Session::safe`]. Like that method, this one does not
    /// redact secrets.
    ///
    /// A patch that only appends output becomes [`Change::Unknown`], which changes nothing and need not be sent.
    #[doc(alias("without_tool_output", "strip_tool_output"))]
    #[must_use]
    pub fn safe(mut self) -> Self {
        match self.change {
            Change::Snapshot { session } => self.change = session.safe().into(),
            Change::Block { ref mut block, .. } => remove_tool_input_and_output(block),
            Change::ToolUpdate {
                ref mut block,
                ref mut retract,
                ref mut append,
                ref mut offset,
                ref mut attachments,
                ..
            } => {
                remove_tool_input_and_output(block);
                retract.clear();
                append.clear();
                attachments.clear();
                *offset = 0;
            }
            Change::Output { .. } => self.change = Change::Unknown,
            _ => {}
        }
        self
    }

    /// Converts the patch for a client that holds the result of [`Session::compact`].
    ///
    /// `session_id` is the session's id, which identifies the root agent. Returns `None` for a patch that changes only
    /// a child's blocks.
    #[doc(alias = "without_child_blocks")]
    pub fn compact(mut self, session_id: &str) -> Option<Self> {
        if self.change.changed_block().is_some_and(|(agent_id, _)| *agent_id != session_id) {
            return None;
        }
        match self.change {
            Change::Snapshot { session } => self.change = session.compact().into(),
            Change::Agent { ref mut agent } | Change::AgentUpdate { ref mut agent, .. }
                if agent.parent_id.is_some() =>
            {
                agent.blocks = None;
            }
            _ => {}
        }
        Some(self)
    }
}

fn remove_tool_input_and_output(block: &mut Block) {
    if let Body::Tool(tool) = &mut block.body {
        tool.raw_input = None;
        tool.raw_output = None;
        tool.output = None;
        tool.output_bytes = None;
        tool.attachments = Vec::new();
    }
}

impl Tool {
    /// Merges a later version of the same tool call into this one.
    ///
    /// Each field that `later` has replaces the current value, and the other fields are kept. Readiness never moves
    /// back. For example, if this call is ready and `later` is not, the call stays ready and keeps its `detail`.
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
        if self.locations.is_empty() {
            self.locations = earlier.locations;
        }
        if self.questions.is_empty() {
            self.questions = earlier.questions;
        }
        if self.attachments.is_empty() {
            self.attachments = earlier.attachments;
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
        self.terminal = self.terminal.take().or(earlier.terminal);
        if self.output.is_none() {
            self.output = earlier.output;
            self.output_bytes = earlier.output_bytes;
        }
        self.raw_input = self.raw_input.take().or(earlier.raw_input);
        self.raw_output = self.raw_output.take().or(earlier.raw_output);
        self.ended_at = self.ended_at.or(earlier.ended_at);
    }

    /// Reduces the call to what [`Scope::conversation`](crate::Scope::conversation) keeps.
    ///
    /// The raw input and output are removed. The output, each text in a diff and each embedded text file are truncated
    /// to [`MAX_PREVIEW_BYTES`]. `output_bytes` and each `omitted_bytes` say how much is missing.
    #[doc(alias = "truncate")]
    pub fn shorten(&mut self) {
        self.raw_input = None;
        self.raw_output = None;
        if let Some(Preview::Diff { diffs }) = &mut self.preview {
            diffs.iter_mut().for_each(Diff::shorten);
        }
        self.attachments.iter_mut().for_each(Attachment::shorten);
        if let Some(output) = &mut self.output {
            let size = output.len();
            if clip(output, MAX_PREVIEW_BYTES) > 0 && self.output_bytes.is_none() {
                self.record_output_size(size);
            }
        }
    }

    /// Sets `output_bytes` for a whole output of this size. While the call is open the field stays the same, so that a
    /// client that has only the start of the output needs no patch for each further chunk.
    pub(crate) fn record_output_size(&mut self, size: usize) {
        const SHORTEST_CUT: usize = MAX_PREVIEW_BYTES + '…'.len_utf8() + 1;
        let stated = if self.status.is_terminal() { size } else { SHORTEST_CUT };
        self.output_bytes = (size >= SHORTEST_CUT).then_some(stated);
    }
}

impl Diff {
    /// Truncates each text to [`MAX_PREVIEW_BYTES`], as [`Tool::shorten`] does. With the feature `diff`, the lines are
    /// compared and counted first.
    pub fn shorten(&mut self) {
        #[cfg(feature = "diff")]
        self.compare();
        let cut = |text: &mut Option<String>| text.as_mut().map(|text| clip(text, MAX_PREVIEW_BYTES));
        let from_texts = cut(&mut self.old_text).unwrap_or(0) + cut(&mut self.new_text).unwrap_or(0);
        let from_patch = cut(&mut self.patch);
        let omitted = cut(&mut self.hunks).or(from_patch).unwrap_or(from_texts);
        if omitted > 0 {
            self.omitted_bytes = Some(omitted);
        }
    }
}

impl Attachment {
    /// Truncates an embedded text file to [`MAX_PREVIEW_BYTES`], as [`Tool::shorten`] does.
    pub fn shorten(&mut self) {
        let omitted = self.text.as_mut().map_or(0, |text| clip(text, MAX_PREVIEW_BYTES));
        if omitted > 0 {
            self.omitted_bytes = Some(omitted);
        }
    }
}
