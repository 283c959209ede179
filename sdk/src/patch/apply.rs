//! Applies patches to a session.

use std::mem::take;

use super::list_edit::{self, fit};
use super::{Change, KeptField, ListEdit, Patch, PatchError};
use crate::ids::AgentId;
use crate::model::{Block, Body, Diff, Preview, Session, Tool};

impl Session {
    /// Applies a patch to this session.
    ///
    /// A change to a block is ignored if its agent's `blocks` is `None`, as in a session without conversations.
    ///
    /// The time does not depend on the session's size, with one exception: an item that is inserted into the middle of
    /// a list moves the later items in memory.
    ///
    /// # Errors
    ///
    /// Fails if the change names an unknown agent or team, an index out of range, or a block of the wrong kind, and
    /// then leaves the session as it was. For example, an agent with three blocks accepts a new block at index 3, but
    /// not at index 4. Sequence numbers are not checked.
    pub fn apply(&mut self, patch: Patch) -> Result<(), PatchError> {
        self.apply_change(patch.change).ok_or(PatchError { seq: patch.seq })
    }

    /// Returns `None` if the change does not fit this session.
    fn apply_change(&mut self, change: Change) -> Option<()> {
        match change {
            Change::Snapshot { session } => *self = *session,
            Change::Agent { agent } => self.upsert_agent(*agent),
            Change::Block { agent_id, index, block } => match self.blocks_mut(&agent_id)? {
                Some(blocks) if index == blocks.len() => blocks.push(block),
                Some(blocks) => *blocks.get_mut(index)? = block,
                None => {}
            },
            Change::Text { agent_id, index, append } => {
                if let Some(blocks) = self.blocks_mut(&agent_id)? {
                    blocks.get_mut(index)?.text_mut()?.push_str(&append);
                }
            }
            Change::Session { harness, title, cwd, files } => {
                self.harness = harness;
                self.title = title;
                self.cwd = cwd;
                self.files = files;
            }
            Change::Team { team } => match self.teams.binary_search_by(|existing| existing.name.cmp(&team.name)) {
                Ok(index) => self.teams[index] = team,
                Err(index) => self.teams.insert(index, team),
            },
            Change::Diagnostic { diagnostics } => self.diagnostics = diagnostics,
            Change::AgentUpdate { mut agent, keep, files_modified, turns, launches } => {
                let known = self.agent_mut(&agent.id)?;
                let fits = fit(&files_modified, known.files_modified.len())
                    && fit(&turns, known.turns.len())
                    && fit(&launches, known.launches.len());
                if !fits {
                    return None;
                }
                agent.files_modified = edited(&mut known.files_modified, files_modified);
                agent.turns = edited(&mut known.turns, turns);
                agent.launches = edited(&mut known.launches, launches);
                for field in keep {
                    match field {
                        KeptField::Report => agent.report = known.report.take(),
                        KeptField::Modes => agent.modes = take(&mut known.modes),
                        KeptField::Description => agent.description = known.description.take(),
                        KeptField::Evidence => agent.evidence = known.evidence.take(),
                        KeptField::PendingPermissions => {
                            agent.pending_permissions = take(&mut known.pending_permissions)
                        }
                        KeptField::PendingQuestions => agent.pending_questions = take(&mut known.pending_questions),
                        _ => {}
                    }
                }
                self.upsert_agent(*agent);
            }
            Change::AgentProgress {
                agent_id,
                activity,
                last_activity_at,
                message_count,
                tool_call_count,
                usage,
                total_usage,
            } => {
                let agent = self.agent_mut(&agent_id)?;
                agent.activity = activity;
                agent.last_activity_at = last_activity_at;
                agent.message_count = message_count;
                agent.tool_call_count = tool_call_count;
                if let Some(usage) = usage {
                    agent.usage = *usage;
                }
                if let Some(total_usage) = total_usage {
                    agent.total_usage = *total_usage;
                }
            }
            Change::Output { agent_id, index, append, .. } => {
                if let Some(blocks) = self.blocks_mut(&agent_id)? {
                    let Body::Tool(tool) = &mut blocks.get_mut(index)?.body else { return None };
                    tool.output.get_or_insert_default().push_str(&append);
                }
            }
            Change::ToolUpdate { agent_id, index, block, keep, retract, append, attachments, diffs, .. } => {
                if let Some(blocks) = self.blocks_mut(&agent_id)? {
                    let known = blocks.get_mut(index)?;
                    if !can_extend(known.tool()?, &keep, &retract, &diffs) {
                        return None;
                    }
                    let tool = replace_tool(known, block, &keep)?;
                    if let Some(output) = &mut tool.output {
                        output.truncate(output.len() - retract.len());
                    }
                    if !append.is_empty() {
                        tool.output.get_or_insert_default().push_str(&append);
                    }
                    tool.attachments.extend(attachments);
                    if let Some(Preview::Diff { diffs: kept }) = &mut tool.preview {
                        kept.extend(diffs);
                    }
                }
            }
            Change::TextUpdate { agent_id, index, append, attachments } => {
                if let Some(blocks) = self.blocks_mut(&agent_id)? {
                    let message = blocks.get_mut(index)?.message_mut()?;
                    message.text.push_str(&append);
                    message.attachments.extend(attachments);
                }
            }
            Change::SessionUpdate { harness, title, cwd, files } => {
                if !fit(&files, self.files.len()) {
                    return None;
                }
                self.harness = harness;
                self.title = title;
                self.cwd = cwd;
                list_edit::apply(files, &mut self.files);
            }
            Change::TeamUpdate { mut team, members, tasks, messages } => {
                let index = self.teams.binary_search_by(|known| known.name.cmp(&team.name)).ok()?;
                let known = &mut self.teams[index];
                let fits = fit(&members, known.members.len())
                    && fit(&tasks, known.tasks.len())
                    && fit(&messages, known.messages.len());
                if !fits {
                    return None;
                }
                team.members = edited(&mut known.members, members);
                team.tasks = edited(&mut known.tasks, tasks);
                team.messages = edited(&mut known.messages, messages);
                *known = team;
            }
            Change::Heartbeat(_) | Change::Unknown => {}
        }
        Some(())
    }

    fn blocks_mut(&mut self, id: &AgentId) -> Option<&mut Option<Vec<Block>>> {
        self.agent_mut(id).map(|agent| &mut agent.blocks)
    }
}

/// Takes a list out of its place, and returns it with the edits applied.
fn edited<T>(list: &mut Vec<T>, edits: Vec<ListEdit<T>>) -> Vec<T> {
    list_edit::apply(edits, list);
    take(list)
}

/// Whether the fields that a patch keeps have an output that ends with `retract`, and a preview that can take `diffs`.
fn can_extend(tool: &Tool, keep: &[KeptField], retract: &str, diffs: &[Diff]) -> bool {
    let kept_output = if keep.contains(&KeptField::Output) { tool.output.as_deref() } else { None };
    let keeps_diffs = keep.contains(&KeptField::Preview) && matches!(tool.preview, Some(Preview::Diff { .. }));
    kept_output.unwrap_or_default().ends_with(retract) && (diffs.is_empty() || keeps_diffs)
}

/// Replaces a tool call's block, except for the fields in `keep`, and returns the new call. Returns `None` if either
/// block is no tool call.
fn replace_tool<'a>(known: &'a mut Block, mut block: Block, keep: &[KeptField]) -> Option<&'a mut Tool> {
    let (Body::Tool(old), Body::Tool(new)) = (&mut known.body, &mut block.body) else { return None };
    for field in keep {
        match field {
            KeptField::Launch => new.launch = old.launch.take(),
            KeptField::Preview => new.preview = old.preview.take(),
            KeptField::Attachments => new.attachments = take(&mut old.attachments),
            KeptField::Output => new.output = old.output.take(),
            KeptField::RawInput => new.raw_input = old.raw_input.take(),
            KeptField::RawOutput => new.raw_output = old.raw_output.take(),
            _ => {}
        }
    }
    *known = block;
    let Body::Tool(tool) = &mut known.body else { return None };
    Some(tool)
}
