//! Decodes Gemini CLI's headless output: the lines of `--output-format stream-json`, or the one object of
//! `--output-format json`.
//!
//! Nothing of a child appears in either. A launch's result says `success` also when its child failed or was cancelled,
//! so a launch gets no outcome here.

use std::collections::BTreeMap;

use offshoot_sdk::decode::{Lazy, parse};
use offshoot_sdk::event::{
    AgentInfo, RequestUsage, Role, SessionInfo, StatedUsage, StatusReport, TextUpdate, ToolUpdate,
};
use offshoot_sdk::{
    AgentId, DiagnosticKind, EventKind, Plan, Source, Status, Timestamp, Tokens, ToolCallId, ToolStatus,
};

use super::launch::{error_message, is_launch_tool, launch_of};
use super::records::ResultDisplay;
use super::tools::{ToolCall, is_cancellation};
use super::user_text::own_words;
use crate::harness::kit::EventContext;
use crate::harness::{Decoder, Output};

records! {
    "snake_case";
    Line {
        r#type, timestamp, session_id, model, role, content, delta, tool_name, tool_id, parameters, status, output,
        error, severity, message, stats, response,
    }
    Failure { r#type, message }
    #[derive(Clone)]
    Stats { models, tools, total_tokens, input_tokens, cached, output_tokens, tokens, roles }
    /// A model's counts by who made the requests. `main` is the root.
    Roles { main }
    /// A model's `tokens` in the output that is one object.
    ModelTokens { prompt, cached, candidates, total }
}

records! {
    ToolStats { by_name }
}

pub(super) struct StreamDecoder {
    context: EventContext,
    session: Option<String>,
    /// The current process belongs to a different session than the first, so its lines are skipped.
    is_other_session: bool,
    /// How many processes have begun, and when the current one did.
    runs: usize,
    run_started_at: Option<Timestamp>,
    has_launch: bool,
    open_calls: BTreeMap<ToolCallId, OpenCall>,
}

/// What a call's result needs to know about the call.
#[derive(Default)]
struct OpenCall {
    is_launch: bool,
    edited_path: Option<String>,
    plan: Option<Plan>,
}

impl StreamDecoder {
    pub fn new() -> Self {
        Self {
            context: EventContext::new(AgentId::root(), Source::Stream),
            session: None,
            is_other_session: false,
            runs: 0,
            run_started_at: None,
            has_launch: false,
            open_calls: BTreeMap::new(),
        }
    }

    fn emit(&self, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(self.context.event(kind));
    }

    fn begin_run(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        let session = line.session_id.str().unwrap_or_default();
        self.is_other_session = *self.session.get_or_insert_with(|| session.to_string()) != session;
        if self.is_other_session {
            return out.report(DiagnosticKind::Orphaned, "the output of another session was left out");
        }
        self.runs += 1;
        self.run_started_at = self.context.at;
        self.has_launch = false;
        self.open_calls.clear();
        self.emit(SessionInfo::new().id(session), out);
        self.emit(AgentInfo::new().model(line.model.filled()), out);
        self.emit(EventKind::TurnStarted, out);
    }

    fn on_call(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        let Some(id) = line.tool_id.filled().map(ToolCallId::from) else {
            return out.report(DiagnosticKind::Damaged, "a tool call has no id");
        };
        let name = line.tool_name.str().unwrap_or_default();
        let tool = ToolCall { name: &name, args: line.parameters };
        let display = ResultDisplay::default();
        let launch = launch_of(&name, line.parameters, &display);
        self.has_launch |= launch.is_some();
        self.emit(tool.update(&id, launch.as_ref(), &self.context.agent, out.scope()), out);
        let edited_path = tool.edited_path(&display);
        self.open_calls.insert(id, OpenCall { is_launch: launch.is_some(), edited_path, plan: tool.plan(&display) });
    }

    fn on_result(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        let Some(id) = line.tool_id.filled().map(ToolCallId::from) else { return };
        let error = line.error.object::<Failure<'_>>().message.filled();
        let call = self.open_calls.remove(&id).unwrap_or_default();
        let status = match &error {
            Some(error) if is_cancellation(error) => ToolStatus::Cancelled,
            None if line.status.is("success") => ToolStatus::Completed,
            _ => ToolStatus::Failed,
        };
        let has_succeeded = status == ToolStatus::Completed;
        let mut update = ToolUpdate::new(id).status(status).output(line.output.filled().or(error));
        if call.is_launch && !has_succeeded {
            // The launch was refused, so there is no child to open.
            update = update.ready(false);
        }
        self.emit(update, out);
        if has_succeeded && let Some(path) = call.edited_path {
            self.emit(EventKind::FileModified { path }, out);
        }
        if has_succeeded && let Some(plan) = call.plan {
            self.emit(plan, out);
        }
    }

    fn end_run(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        self.emit_usage(&line.stats.object(), out);
        let error: Failure<'_> = line.error.object();
        if error.r#type.is("FatalCancellationError") {
            self.emit(Status::Cancelled, out);
        } else if line.error.is_some() || line.status.is("error") {
            let message = error.message.filled().map(|message| error_message(&message));
            self.emit(TextUpdate::new(Role::Error, message.clone().unwrap_or_default()), out);
            self.emit(StatusReport::new(Status::Failed).message(message), out);
        } else {
            self.emit(Status::Completed, out);
        }
    }

    /// Emits the totals of one process. They cover the root, its children and the harness's side calls together, for an
    /// unknown number of requests. So they are given to the root only if it launched nobody. But the output that is
    /// one object may have the root's share, and then only that share is given to it.
    fn emit_usage(&self, stats: &Stats<'_>, out: &mut Output<'_>) {
        let by_model: BTreeMap<String, Lazy<'_>> = stats.models.parse().unwrap_or_default();
        let mut models: Vec<(Option<&str>, Stats<'_>)> =
            by_model.iter().map(|(model, stats)| (Some(&**model), stats.object())).collect();
        if models.is_empty() {
            models.push((None, stats.clone()));
        }
        let mut sum = Tokens::default();
        let mut has_own_tokens = false;
        for (model, stats) in models {
            sum += tokens(&stats);
            let own = if stats.roles.is_some() {
                tokens(&stats.roles.object::<Roles<'_>>().main.object())
            } else if self.has_launch {
                continue;
            } else {
                tokens(&stats)
            };
            if own != Tokens::default() {
                has_own_tokens = true;
                let session = self.session.as_deref().unwrap_or_default();
                let request = format!("{session}:{}:{}", self.runs, model.unwrap_or_default());
                self.emit(RequestUsage::new(request, own).model(model).partial(true).summed(), out);
            }
        }
        if !has_own_tokens {
            self.emit(EventKind::UsageGap, out);
        }
        if sum != Tokens::default() {
            self.emit(StatedUsage::new(sum).since(self.run_started_at), out);
        }
    }

    fn on_document(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        self.begin_run(line, out);
        if self.is_other_session {
            return;
        }
        let tools = line.stats.object::<Stats<'_>>().tools.object::<ToolStats<'_>>().by_name;
        let tools: BTreeMap<String, Lazy<'_>> = tools.parse().unwrap_or_default();
        self.has_launch = tools.keys().any(|name| name == "complete_task" || is_launch_tool(name));
        self.emit(TextUpdate::assistant(line.response.str().unwrap_or_default()), out);
        self.end_run(line, out);
    }
}

/// Converts the counts of one model. The prompt includes the cached tokens, and the thoughts are only in the total.
fn tokens(stats: &Stats<'_>) -> Tokens {
    let counts = if stats.tokens.is_some() {
        let ModelTokens { prompt, cached, candidates, total } = stats.tokens.object();
        [prompt, cached, candidates, total]
    } else {
        [stats.input_tokens, stats.cached, stats.output_tokens, stats.total_tokens]
    };
    let [prompt, cached, output, total] = counts.map(|count| count.u64().unwrap_or(0));
    if prompt == 0 && output == 0 {
        return Tokens::default();
    }
    Tokens::new(prompt.saturating_sub(cached), 0, cached, output.max(total.saturating_sub(prompt)))
}

impl Decoder for StreamDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: Line<'_> = parse(record)?;
        self.context.at = line.timestamp.time();
        let content = || line.content.str().unwrap_or_default();
        match &*line.r#type.str().unwrap_or_default() {
            "init" => self.begin_run(&line, out),
            "" if line.session_id.is_some() => self.on_document(&line, out),
            _ if self.is_other_session => {}
            "message" if line.role.is("user") => self.emit(TextUpdate::user(own_words(&content())), out),
            "message" => self.emit(TextUpdate::assistant(content()).chunk(line.delta.bool() == Some(true)), out),
            "tool_use" => self.on_call(&line, out),
            "tool_result" => self.on_result(&line, out),
            "error" => {
                let role = if line.severity.is("warning") { Role::Notice } else { Role::Error };
                self.emit(TextUpdate::new(role, line.message.str().unwrap_or_default()), out);
            }
            "result" => self.end_run(&line, out),
            kind => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
        }
        Ok(())
    }
}
