//! Decodes the output of `codex exec --json`. That output shows the root's work. Children appear only in the items of
//! agent tools, such as `spawn_agent` and `wait`.

use std::collections::BTreeSet;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, RequestUsage, Role, SessionInfo, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Launch, Plan, PlanEntry, Source, Status, ToolCallId};

use super::child_state::{ChildState, error_message};
use super::emitter::RecordEmitter;
use super::items;
use super::records::{ContentPart, Payload, StateFields, StreamLine, object_entries, tokens};
use super::tools::{self, SPAWN};
use crate::harness::{Decoder, Output};

#[derive(Default)]
pub(super) struct ExecStreamDecoder {
    thread: Option<String>,
    /// The current run belongs to a different thread than the first run, so its lines are skipped.
    is_other_session: bool,
    /// How many runs of `codex exec` have begun. Item ids start again in each run, so later runs add their number.
    runs: usize,
    in_turn: bool,
    /// The output also has the children's turns and items, which early releases write with no mark of their agent. Set
    /// when a turn starts inside another turn.
    includes_children: bool,
    /// The children that have started and not ended.
    running: BTreeSet<AgentId>,
}

impl ExecStreamDecoder {
    fn begin_run(&mut self, thread: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        self.end_run(emitter);
        let thread = thread.str().unwrap_or_default();
        self.is_other_session = *self.thread.get_or_insert_with(|| thread.to_string()) != thread;
        self.runs += 1;
        if self.is_other_session {
            emitter.out.report(DiagnosticKind::Orphaned, "the output of another session was left out");
        } else {
            emitter.emit(SessionInfo::new().id(thread));
        }
    }

    /// Marks the running children as lost. The process exits after its turn, so they cannot still be running, but the
    /// output does not show how they ended.
    fn end_run(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        self.in_turn = false;
        for child in std::mem::take(&mut self.running) {
            emitter.emit_about(&child, Rank::Weak, Status::Lost);
        }
    }

    /// Whether an item is certain to be the root's, and not a child's.
    fn is_root_output(&self) -> bool {
        !self.includes_children || self.running.is_empty()
    }

    fn on_item(&mut self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let id = item.id.str().unwrap_or_default();
        let id = ToolCallId::from(if self.runs > 1 { format!("{id}:{}", self.runs).into() } else { id });
        let text = |role, text: Lazy<'_>| TextUpdate::new(role, text.str().unwrap_or_default()).key(&*id);
        match &*item.r#type.str().unwrap_or_default() {
            "collab_tool_call" => self.on_agent_tool(&id, item, emitter),
            _ if !self.is_root_output() => emitter.emit(EventKind::Activity),
            "agent_message" => emitter.emit(text(Role::Assistant, item.text)),
            "reasoning" => emitter.emit(text(Role::Thought, item.text)),
            "error" => emitter.emit(text(Role::Notice, item.message)),
            "command_execution" => emitter.emit(tools::command_update(&id, item, emitter)),
            "file_change" => tools::emit_edit(&id, item, None, emitter),
            "todo_list" => emitter.emit(Plan::new(item.items.items().into_iter().filter_map(plan_entry))),
            other => match items::tool_of(other, item) {
                Some(tool) => emitter.emit(items::update_of(&id, &tool, item, emitter)),
                None => emitter.report_unknown("item", other),
            },
        }
    }

    /// Handles the item of an agent tool: emits the call, and updates the children that it names.
    ///
    /// A finished `spawn_agent` or `send_input` makes its receivers running. The `agents_states` field can end a
    /// running child. For example, a `wait` with the state `completed` gives the child its final answer and its status.
    fn on_agent_tool(&mut self, id: &ToolCallId, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let sender = item.sender_thread_id.filled().filter(|sender| Some(&**sender) != self.thread.as_deref());
        emitter.context.agent = match sender {
            Some(sender) if self.includes_children => AgentId::from(sender),
            _ => AgentId::root(),
        };
        let tool = item.tool.str().unwrap_or_default();
        let ended = tools::item_status(item).is_terminal();
        let update = tools::item_update(id, &tool, item, Source::Stream).title(&*tool);
        let receivers = item.receiver_thread_ids.items().into_iter().filter_map(Lazy::filled).map(AgentId::from);
        emitter.emit(if tool == SPAWN {
            tools::mark_as_launch(update, Launch::new().prompt(item.prompt.filled()))
        } else {
            update
        });
        if ended && matches!(&*tool, SPAWN | "send_input") {
            for child in receivers {
                if tool == SPAWN {
                    // The item's id is not the model's call id. Use `Weak`, so that a link from another source wins.
                    emitter.link_child(&child, Some(id.clone()), Rank::Weak);
                    emitter.emit_about(&child, Rank::Weak, EventKind::Ready);
                } else if !self.running.contains(&child) {
                    emitter.emit_about(&child, Rank::Weak, EventKind::TurnStarted);
                }
                emitter.emit_about(&child, Rank::Weak, Status::Running);
                self.running.insert(child);
            }
        }
        if tool == "send_input" {
            return;
        }
        for (child, state) in object_entries(item.agents_states) {
            // `close_agent` gives the state from before the close, so `running` means that it interrupted the child.
            let state = match ChildState::parse(state) {
                Some(ChildState::Running) if tool == "close_agent" => ChildState::Interrupted,
                Some(ChildState::Running) | None => continue,
                Some(state) => state,
            };
            let Some(child) = self.running.take(child.as_str()) else { continue };
            if let ChildState::Completed(answer) = &state {
                emitter.emit_about(&child, Rank::Normal, TextUpdate::assistant(answer).key(id.as_str()));
            }
            emitter.emit_about(&child, Rank::Weak, state.outcome().unwrap_or(Status::Lost.into()));
        }
    }
}

fn plan_entry(item: Lazy<'_>) -> Option<PlanEntry> {
    let ContentPart { text, completed, .. } = item.object();
    Some(PlanEntry::new(text.str()?, if completed.bool() == Some(true) { "completed" } else { "pending" }))
}

impl Decoder for ExecStreamDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: StreamLine<'_> = serde_json::from_slice(record)?;
        let emitter = &mut RecordEmitter::new(AgentId::root(), None, Source::Stream, out);
        match &*line.r#type.str().unwrap_or_default() {
            "thread.started" => self.begin_run(line.thread_id, emitter),
            _ if self.is_other_session => {}
            "turn.started" if self.in_turn => self.includes_children = true,
            "turn.started" => {
                self.in_turn = true;
                emitter.emit(EventKind::TurnStarted);
            }
            "item.started" | "item.updated" | "item.completed" => self.on_item(&line.item, emitter),
            "error" if self.is_root_output() => {
                emitter.emit_text(Role::Error, error_message(&line.message.str().unwrap_or_default()))
            }
            "error" => {}
            "turn.completed" => {
                // The counts are a running total over all runs, for an unknown number of requests.
                let total = RequestUsage::new(self.thread.clone().unwrap_or_default(), tokens(line.usage))
                    .partial(true)
                    .summed();
                if line.usage.is_some() {
                    emitter.emit(total);
                }
                emitter.emit(Status::Completed);
                self.end_run(emitter);
            }
            "turn.failed" => {
                emitter.emit_failure(
                    Rank::Normal,
                    line.error.object::<StateFields<'_>>().message.str().map(|error| error_message(&error)),
                );
                self.end_run(emitter);
            }
            other => emitter.report_unknown("record type", other),
        }
        Ok(())
    }
}
