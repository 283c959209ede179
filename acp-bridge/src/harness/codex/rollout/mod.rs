//! One rollout, the root's or a child's. This file sorts its records; the others each tell one side of them.

mod calls;
mod children;
mod family;
mod history;
mod kinds;
mod scripts;
mod speech;
mod spending;
mod turns;

use offshoot_sdk::decode;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, SessionInfo};
use offshoot_sdk::{AgentId, AgentKind, DiagnosticKind, EventKind, Source, Timestamp};

use self::calls::Calls;
use self::children::Children;
use self::family::Family;
use self::history::History;
use self::kinds::Glance;
use self::spending::Spending;
use self::turns::Turns;
use super::records::{Meta, MetaRecord, Origin, Payload, Record, Shape, words};
use super::titles::Titles;
use super::voice::Voice;
use crate::harness::{Decoder, Output};

pub(super) struct Rollout {
    agent: AgentId,
    family: Family<Self>,
    /// The root's, until it has been used.
    titles: Option<Titles>,
    history: History,
    turns: Turns,
    spending: Spending,
    calls: Calls,
    children: Children,
    /// The time of the latest record, until it has been passed on.
    last_at: Option<Timestamp>,
}

impl Rollout {
    pub fn of_root(thread: Option<&str>, titles: Titles) -> Self {
        let root = Self::new(AgentId::root(), History::new(thread, None), Family::new(thread));
        Self { titles: Some(titles), ..root }
    }

    fn new(agent: AgentId, history: History, family: Family<Self>) -> Self {
        let (turns, spending, calls, children) = Default::default();
        Self { agent, family, titles: None, history, turns, spending, calls, children, last_at: None }
    }

    fn introduce(&mut self, meta: &Meta<'_>, voice: &mut Voice<'_, '_>) {
        let (spawn, subagent) = (meta.spawn(), meta.subagent());
        let mut info = AgentInfo::new().cwd(meta.cwd.filled());
        if spawn.parent_thread_id.is_some() {
            let task = spawn.agent_path.filled().and_then(|path| Some(path.rsplit('/').next()?.to_owned()));
            let role = spawn.agent_role.filled().or_else(|| spawn.agent_type.filled());
            info =
                info.kind(AgentKind::Subagent).agent_type(role).description(task).name(spawn.agent_nickname.filled());
        } else if subagent.is_some() {
            let purpose = subagent.filled().or_else(|| subagent.object::<Origin<'_>>().other.filled());
            info = info.kind(AgentKind::Housekeeping).agent_type(purpose);
        }
        voice.say(info);
        self.calls.work_in(meta.cwd);
        if self.agent == AgentId::root() {
            voice.say(SessionInfo::new().id(meta.id.filled()));
        } else {
            voice.say(EventKind::Ready);
            meta.parent().into_iter().for_each(|parent| voice.say_as(Rank::Strong, Link::new(parent)));
        }
        if let Some((titles, thread)) = self.titles.take().zip(meta.id.filled()) {
            titles.announce(thread.into(), voice.out);
        }
    }

    fn own_record(&mut self, kind: &str, payload: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        match kind {
            "response_item" => self.response_item(payload, voice),
            "event_msg" => self.event(payload, voice),
            "turn_context" => {
                self.spending.use_model(payload.model, voice);
                self.calls.work_in(payload.cwd);
            }
            "token_usage_record" => self.spending.record(payload, voice),
            "inter_agent_communication" => self.mail(payload, voice),
            "compacted" => voice.text(Role::Notice, "The conversation was compacted."),
            _ => {}
        }
    }

    /// What the model saw and said. Words are taken from events instead, which leave out what Codex injects.
    fn response_item(&mut self, item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        let kind = item.r#type.str().unwrap_or_default();
        if kinds::is_model_output(&kind) || item.role.is("assistant") {
            self.spending.expect();
            self.turns.answered();
        }
        match &*kind {
            "function_call" | "custom_tool_call" | "tool_search_call" | "local_shell_call" | "web_search_call" => {
                self.turns.works(voice);
                self.calls.begin(&kind, item, voice);
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                self.turns.asked(voice);
                if let Some(ended) = self.calls.end(item, voice) {
                    self.children.answer(&ended, voice);
                }
            }
            "message" if item.role.is("user") && item.content.json().contains("<subagent_notification>") => {
                self.children.notification(&words(item.content), voice);
            }
            "agent_message" => self.mail(item, voice),
            other if kinds::is_quiet_item(other) => {}
            other => voice.unknown("response item", other),
        }
    }

    /// A paginated history has items where a legacy one has events, and both have the same keys.
    fn event(&mut self, event: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        match &*event.r#type.str().unwrap_or_default() {
            "item_completed" if event.item.is_some() => {
                self.event(&Payload { item: Lazy::default(), ..event.item.object() }, voice);
            }
            "task_started" | "turn_started" => {
                self.spending.end_turn(voice);
                self.calls.scripts.start_turn();
                self.turns.start(voice);
            }
            "task_complete" | "turn_complete" => {
                self.turns.complete(event, self.spending.has_records(), voice);
                self.spending.end_turn(voice);
            }
            "turn_aborted" => {
                self.turns.abort(voice);
                self.spending.end_turn(voice);
            }
            "thread_rolled_back" => self.turns.roll_back(event.num_turns, voice),
            "error" => self.turns.error(event.message, voice),
            "token_count" => self.spending.count(event.info, &self.history, voice),
            "user_message" | "UserMessage" => {
                self.turns.prompted(voice);
                speech::prompt(event, voice);
            }
            "agent_message" | "AgentMessage" => {
                self.turns.replied(voice);
                speech::reply(event, voice);
            }
            "agent_reasoning" | "agent_reasoning_raw_content" | "Reasoning" => speech::thought(event, voice),
            "Plan" => speech::proposal(event, voice),
            "exec_command_end" | "CommandExecution" => self.calls.command(event, voice),
            "patch_apply_end" | "FileChange" => self.calls.edit(event, voice),
            "sub_agent_activity" | "SubAgentActivity" => self.children.activity(event, &mut self.calls, voice),
            "collab_agent_spawn_end" | "CollabAgentToolCall" => self.children.collab(event, &mut self.calls, voice),
            other if kinds::is_quiet_event(other) => {}
            other => voice.unknown("event", other),
        }
    }

    fn mail(&mut self, mail: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        // Some releases cut a response short for mail, and never write what it cost.
        self.spending.check_billed(voice);
        let text = words(mail.content);
        if !self.children.notification(&text, voice) {
            let letter = speech::mail(mail, &text, voice);
            self.children.final_answer(mail.author, letter, voice);
        }
    }

    fn read_children(&mut self, out: &mut Output<'_>) {
        for child in self.children.take_new() {
            let history = History::new(Some(&child), self.history.line());
            self.family.read(child.clone(), |family| Self::new(child, history, family), out);
        }
    }
}

impl Decoder for Rollout {
    fn start(&mut self, out: &mut Output<'_>) {
        self.family.settle(out);
    }

    fn record(&mut self, line: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        if !out.scope().wants_tree() {
            match kinds::glance(line, self.calls.awaits_launch()) {
                Glance::Needed => {}
                Glance::ModelOutput if self.history.is_own() => {
                    self.spending.expect();
                    return Ok(());
                }
                Glance::ModelOutput | Glance::Irrelevant => return Ok(()),
            }
        }
        let record: Record<'_> = decode::parse(line).or_else(|error| {
            // A record from a later release may have a payload of any shape.
            let r#type = decode::parse::<Shape<'_>>(line)?.r#type;
            let is_known = r#type.str().is_some_and(|kind| kinds::is_record(&kind));
            if is_known { Err(error) } else { Ok(Record { r#type, ..Record::default() }) }
        })?;
        let kind = record.r#type.str().unwrap_or_default();
        let at = record.timestamp.time();
        let voice = &mut Voice { agent: self.agent.clone(), at, source: Source::Transcript, out };
        if !kinds::is_record(&kind) {
            voice.unknown("record type", &kind);
        } else if kind == "session_meta" {
            let meta = decode::parse::<MetaRecord<'_>>(line)?.payload;
            if self.history.begin(&meta, voice.out.line()) {
                self.introduce(&meta, voice);
            }
        } else if self.history.admits(&record.payload) {
            self.own_record(&kind, &record.payload, voice);
            self.last_at = self.last_at.max(at);
            self.read_children(out);
        } else if record.payload.r#type.is("token_count") {
            self.spending.count(record.payload.info, &self.history, voice);
        }
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        if let at @ Some(_) = self.last_at.take() {
            Voice { agent: self.agent.clone(), at, source: Source::Transcript, out }.say(EventKind::Activity);
        } else if !out.is_following() && out.line().is_none() && self.agent != AgentId::root() {
            out.report(DiagnosticKind::Missing, "a subagent's rollout is empty");
        }
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.report(DiagnosticKind::Missing, family::GONE);
    }
}
