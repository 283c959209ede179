//! Tool calls and their results.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{Rank, ToolUpdate};
use offshoot_sdk::{EventKind, Status, Timestamp, ToolCallId, ToolStatus};

use super::Speaker;
use crate::harness::Output;
use crate::harness::claude::records::{Answer, Arguments, Message, agent_id, outcome_named, texts_of};
use crate::harness::claude::tasks::Change;
use crate::harness::tools::call_update;

pub(super) struct OpenCall {
    pub at: Option<Timestamp>,
    pub purpose: Purpose,
}

/// What a call's result will mean.
pub(super) enum Purpose {
    /// Nothing beyond the call's own status.
    Plain,
    Inherited,
    Edit(String),
    /// `prompt` is the key under which it waits for its child.
    Launch {
        prompt: u64,
        resumes: bool,
    },
    /// It is a launch if it turns out to be forked.
    Skill,
    Workflow,
    Stop,
    /// It asks how a background task stands.
    Inquiry,
    Send {
        to: String,
        text: String,
    },
    Task(Box<Change>),
    CreateTeam(Option<String>),
    DeleteTeam,
}

pub(in crate::harness::claude) struct CallResult<'a> {
    pub id: ToolCallId,
    pub is_error: bool,
    /// What the model is told: a string or a list of blocks.
    pub content: Lazy<'a>,
    /// The structured result, where there is one.
    pub answer: Lazy<'a>,
    /// A person stopped the call.
    pub interrupted: bool,
}

impl CallResult<'_> {
    pub(super) fn begins(&self, words: &str) -> bool {
        self.is_error && texts_of(self.content).first().is_some_and(|text| text.starts_with(words))
    }

    /// Whether the result was made up on resuming a session whose process had died.
    pub(super) fn is_unknown(&self) -> bool {
        self.begins("[Tool call interrupted")
    }

    fn status(&self) -> ToolStatus {
        let stopped = ["The user doesn't want to", "[Request interrupted", "Interrupted by user"];
        if !self.is_error {
            ToolStatus::Completed
        } else if self.interrupted || self.is_unknown() || stopped.into_iter().any(|words| self.begins(words)) {
            ToolStatus::Cancelled
        } else {
            ToolStatus::Failed
        }
    }
}

pub(in crate::harness::claude) fn is_launch(tool: &str) -> bool {
    matches!(tool, "Task" | "Agent")
}

fn tool_kind(tool: &str) -> &'static str {
    match tool {
        "Read" | "NotebookRead" => "read",
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => "edit",
        "Bash" | "PowerShell" => "execute",
        "Glob" | "Grep" | "LS" | "ToolSearch" => "search",
        "WebFetch" | "WebSearch" => "fetch",
        "TodoWrite" => "think",
        "EnterPlanMode" | "ExitPlanMode" => "switch_mode",
        _ => "other",
    }
}

fn purpose(tool: &str, input: Lazy<'_>) -> Purpose {
    let edited = || input.object::<ToolInput<'_>>().path().map(|path| Purpose::Edit(path.into()));
    match tool {
        _ if tool_kind(tool) == "edit" => edited().unwrap_or(Purpose::Plain),
        "Skill" => Purpose::Skill,
        "Workflow" => Purpose::Workflow,
        "TaskStop" | "KillShell" => Purpose::Stop,
        "TaskOutput" | "AgentOutputTool" => Purpose::Inquiry,
        "TaskCreate" | "TaskUpdate" => Purpose::Task(Box::new(Change::new(input))),
        "TeamCreate" => Purpose::CreateTeam(input.object::<ToolInput<'_>>().launch().description),
        "TeamDelete" => Purpose::DeleteTeam,
        "SendMessage" => {
            let arguments: Arguments<'_> = input.object();
            let to = arguments.to.filled().or_else(|| arguments.recipient.filled());
            let text = arguments.message.filled().or_else(|| arguments.content.filled());
            to.zip(text).map_or(Purpose::Plain, |(to, text)| Purpose::Send { to: to.into(), text: text.into() })
        }
        _ => Purpose::Plain,
    }
}

impl Speaker {
    pub fn call(&mut self, id: ToolCallId, tool: &str, input: Lazy<'_>, out: &mut Output<'_>) {
        if !out.scope().wants_tree() && !is_launch(tool) && !matches!(tool, "Skill" | "Workflow") {
            return;
        }
        let mut update =
            call_update(&id, tool, tool_kind(tool), input, &self.agent, out.scope()).inherited(self.inherited);
        let mut purpose = if self.inherited { Purpose::Inherited } else { purpose(tool, input) };
        if !self.inherited {
            (update, purpose) = self.as_launch(tool, input, update, purpose);
        }
        let early = if self.early.is_empty() { None } else { self.early.remove(&id) };
        out.emit(self.event(if early.is_some() { update.status(None) } else { update }));
        if tool == "TodoWrite"
            && !self.inherited
            && let Some(plan) = input.object::<ToolInput<'_>>().plan()
        {
            out.emit(self.event(plan));
        }
        match (early, purpose) {
            (None, purpose) => drop(self.open.insert(id, OpenCall { at: self.at, purpose })),
            (Some(true), Purpose::Edit(path)) => out.emit(self.event(EventKind::FileModified { path })),
            (Some(_), _) => {}
        }
    }

    pub fn is_open(&self, call: &str) -> bool {
        self.open.contains_key(call)
    }

    pub fn is_open_launch(&self, call: &str) -> bool {
        self.open.get(call).is_some_and(|call| matches!(call.purpose, Purpose::Launch { .. }))
    }

    /// Whether the call is open, and a success needs no more than to be known.
    pub fn is_open_plain(&self, call: &str) -> bool {
        self.open.get(call).is_some_and(|call| matches!(call.purpose, Purpose::Plain | Purpose::Edit(_)))
    }

    pub fn has_open_calls(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn open_call_times(&self) -> Vec<Timestamp> {
        self.open.values().filter_map(|call| call.at).collect()
    }

    /// Takes in the results in a `user` message. `answer` is the record's structured result.
    pub fn results(&mut self, message: &Message<'_>, answer: Lazy<'_>, interrupted: bool, out: &mut Output<'_>) {
        let blocks = || message.content.list().iter().filter(|block| block.r#type.is("tool_result"));
        // One structured result cannot be told to belong to one of several calls.
        let answer = if blocks().count() == 1 { answer } else { Lazy::default() };
        for block in blocks() {
            if let Some(id) = block.tool_use_id.filled() {
                let is_error = block.is_error.bool() == Some(true);
                self.result(&CallResult { id: id.into(), is_error, content: block.content, answer, interrupted }, out);
            }
        }
    }

    pub fn result(&mut self, result: &CallResult<'_>, out: &mut Output<'_>) {
        let call = self.open.remove(&result.id).unwrap_or_else(|| self.call_not_seen(result));
        let inherited = matches!(call.purpose, Purpose::Inherited);
        let mut update = ToolUpdate::new(&result.id).status(result.status()).inherited(inherited);
        if out.scope().wants_blocks(&self.agent) {
            let raw = out.scope().wants_raw(&self.agent).then(|| result.answer.raw()).flatten();
            update = update
                .output(Some(texts_of(result.content).join("\n")).filter(|text| !text.is_empty()))
                .raw_output(raw);
        }
        if matches!(call.purpose, Purpose::Launch { .. } | Purpose::Skill | Purpose::Workflow) {
            return self.launch_result(&call, result, update, out);
        }
        out.emit(self.event(update));
        match call.purpose {
            _ if result.is_error => {}
            Purpose::Plain | Purpose::Inherited => {}
            Purpose::Edit(path) => out.emit(self.event(EventKind::FileModified { path })),
            purpose => self.succeeded(purpose, &result.answer.object(), out),
        }
    }

    /// The call's line is damaged, or comes later.
    fn call_not_seen(&mut self, result: &CallResult<'_>) -> OpenCall {
        self.early.insert(result.id.clone(), !result.is_error);
        let answer: Answer<'_> = result.answer.object();
        let purpose = match answer.agent_id.is_some() && answer.status.is_some() {
            _ if self.inherited => Purpose::Inherited,
            true => Purpose::Launch { prompt: 0, resumes: false },
            false => Purpose::Plain,
        };
        OpenCall { at: None, purpose }
    }

    fn succeeded(&mut self, purpose: Purpose, answer: &Answer<'_>, out: &mut Output<'_>) {
        match purpose {
            _ if answer.success.bool() == Some(false) => {}
            Purpose::Stop => {
                if let Some(id) = agent_id(answer.task_id) {
                    self.task_ended(id, Status::Cancelled.into(), Rank::Normal, out);
                }
            }
            Purpose::Inquiry => {
                let task: Answer<'_> = answer.task.object();
                if let (Some(id), Some(status)) =
                    (agent_id(task.task_id), task.status.str().as_deref().and_then(outcome_named))
                {
                    self.task_ended(id, status.into(), Rank::Weak, out);
                }
            }
            Purpose::Send { to, text } => self.sent(&to, &text, answer, out),
            Purpose::Task(change) => self.task_changed(*change, answer.task, out),
            Purpose::CreateTeam(description) => self.created_team(answer, description, out),
            Purpose::DeleteTeam => self.deleted_team(out),
            _ => {}
        }
    }
}
