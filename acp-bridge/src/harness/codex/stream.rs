//! The output of `codex exec --json`. It shows the root's work, and of children only what the root's tools say.

use std::collections::BTreeSet;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, RequestUsage, Role, SessionInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Launch, Plan, PlanEntry, Source, Status, ToolCallId};

use super::agent_state::{AgentState, explain};
use super::records::{Part, Payload, State, StreamLine, entries, tokens};
use super::tools::{self, SPAWN};
use super::voice::Voice;
use crate::harness::{Decoder, Output};

#[derive(Default)]
pub(super) struct Stream {
    thread: Option<String>,
    /// The lines are of another thread's run.
    foreign: bool,
    /// How many runs have begun. Each numbers its items anew.
    runs: usize,
    in_turn: bool,
    /// Early releases mix in the children's turns and items, with nothing to tell them from the root's.
    mixed: bool,
    running: BTreeSet<AgentId>,
}

impl Stream {
    fn begin_run(&mut self, thread: Lazy<'_>, voice: &mut Voice<'_, '_>) {
        self.end_run(voice);
        let thread = thread.str().unwrap_or_default();
        self.foreign = *self.thread.get_or_insert_with(|| thread.to_string()) != thread;
        self.runs += 1;
        if self.foreign {
            voice.out.report(DiagnosticKind::Orphaned, "the output of another session was left out");
        } else {
            voice.say(SessionInfo::new().id(thread));
        }
    }

    /// The process exits after its turn. How the children ended is not shown, but none of them goes on.
    fn end_run(&mut self, voice: &mut Voice<'_, '_>) {
        self.in_turn = false;
        std::mem::take(&mut self.running).iter().for_each(|child| voice.tell(child, Rank::Weak, Status::Lost));
    }

    fn is_surely_roots(&self) -> bool {
        !self.mixed || self.running.is_empty()
    }

    fn item(&mut self, item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        let id = item.id.str().unwrap_or_default();
        let id = ToolCallId::from(if self.runs > 1 { format!("{id}:{}", self.runs).into() } else { id });
        let text = |role, text: Lazy<'_>| TextUpdate::new(role, text.str().unwrap_or_default()).key(&*id);
        let call = |name: &str| ToolUpdate::new(&id).name(name).status(tools::stated_status(item));
        match &*item.r#type.str().unwrap_or_default() {
            "collab_tool_call" => self.collab(&id, item, voice),
            _ if !self.is_surely_roots() => voice.say(EventKind::Activity),
            "agent_message" => voice.say(text(Role::Assistant, item.text)),
            "reasoning" => voice.say(text(Role::Thought, item.text)),
            "error" => voice.say(text(Role::Notice, item.message)),
            "command_execution" => voice.say(tools::command_item(&id, item, voice)),
            "file_change" => tools::edit_item(&id, item, None, voice),
            "mcp_tool_call" => voice.say(call(&item.tool.str().unwrap_or_default())),
            "web_search" => voice.say(call("web_search").tool_kind("fetch").title(item.query.filled())),
            "todo_list" => voice.say(Plan::new(item.items.items().into_iter().filter_map(step))),
            other => voice.unknown("item", other),
        }
    }

    fn collab(&mut self, id: &ToolCallId, item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        let sender = item.sender_thread_id.filled().filter(|sender| Some(&**sender) != self.thread.as_deref());
        voice.agent = sender.filter(|_| self.mixed).map_or(AgentId::root(), AgentId::from);
        let (tool, status) = (item.tool.str().unwrap_or_default(), tools::stated_status(item));
        let (ended, update) = (status.is_terminal(), ToolUpdate::new(id).name(&*tool).title(&*tool).status(status));
        let receivers = item.receiver_thread_ids.items().into_iter().filter_map(Lazy::filled).map(AgentId::from);
        voice.say(if tool == SPAWN {
            tools::launching(update, Launch::new().prompt(item.prompt.filled()))
        } else {
            update
        });
        for child in receivers.filter(|_| ended && matches!(&*tool, SPAWN | "send_input")) {
            if tool == SPAWN {
                // An item's id is not the call's, so any other source knows better.
                voice.claim(&child, Some(id.clone()), Rank::Weak);
                voice.tell(&child, Rank::Weak, EventKind::Ready);
            }
            voice.tell(&child, Rank::Weak, Status::Running);
            self.running.insert(child);
        }
        for (child, state) in entries(item.agents_states).into_iter().filter(|_| tool != "send_input") {
            // A close reports the state from before it.
            let state = match AgentState::of(state) {
                Some(AgentState::Working) if tool == "close_agent" => AgentState::Interrupted,
                Some(AgentState::Working) | None => continue,
                Some(state) => state,
            };
            let Some(child) = self.running.take(child.as_str()) else { continue };
            if let AgentState::Answered(answer) = &state {
                voice.tell(&child, Rank::Normal, TextUpdate::assistant(answer).key(id.as_str()));
            }
            voice.tell(&child, Rank::Weak, state.outcome().unwrap_or(Status::Lost.into()));
        }
    }
}

fn step(item: Lazy<'_>) -> Option<PlanEntry> {
    let Part { text, completed, .. } = item.object();
    Some(PlanEntry::new(text.str()?, if completed.bool() == Some(true) { "completed" } else { "pending" }))
}

impl Decoder for Stream {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: StreamLine<'_> = serde_json::from_slice(record)?;
        let voice = &mut Voice { agent: AgentId::root(), at: None, source: Source::Stream, out };
        match &*line.r#type.str().unwrap_or_default() {
            "thread.started" => self.begin_run(line.thread_id, voice),
            _ if self.foreign => {}
            "turn.started" if self.in_turn => self.mixed = true,
            "turn.started" => {
                self.in_turn = true;
                voice.say(EventKind::TurnStarted);
            }
            "item.started" | "item.updated" | "item.completed" => self.item(&line.item, voice),
            "error" if self.is_surely_roots() => {
                voice.text(Role::Error, explain(&line.message.str().unwrap_or_default()))
            }
            "error" => {}
            "turn.completed" => {
                // This is the running total, over all runs and an unknown number of requests.
                let total =
                    RequestUsage::new(self.thread.clone().unwrap_or_default(), tokens(line.usage)).partial(true);
                line.usage.is_some().then(|| voice.say(total));
                voice.say(Status::Completed);
                self.end_run(voice);
            }
            "turn.failed" => {
                voice.fail(Rank::Normal, line.error.object::<State<'_>>().message.str().map(|error| explain(&error)));
                self.end_run(voice);
            }
            other => voice.unknown("record type", other),
        }
        Ok(())
    }
}
