//! Decodes the calls in a reply. Each copy of the reply has all of them, so only those that have changed are emitted.

use foldhash::HashMap;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{EventKind, Launch, Status, Timestamp, ToolCallId, ToolStatus};

use super::conversation::{Conversation, KnownMessage};
use super::links::{LaunchEnd, LaunchEnding};
use crate::harness::Output;
use crate::harness::gemini::launch::{child_ending, launch_of, report_text};
use crate::harness::gemini::lock;
use crate::harness::gemini::records::{Call, FunctionResponse, Part, Record, ResultDisplay};
use crate::harness::gemini::tools::{Arguments, CallResult, ToolCall, complete_input};
use crate::harness::kit::{fast_hash, raw_output};

#[derive(Default)]
pub(super) struct KnownCalls {
    /// The calls by the hashes of their message's id and of their own.
    calls: HashMap<(u64, u64), KnownCall>,
    /// For the hash of each call id, the message that used it last, and how many calls have had it.
    latest: HashMap<u64, (u64, u32)>,
}

struct KnownCall {
    id: ToolCallId,
    /// A hash of the status and the time in the call's last copy.
    version: u64,
    is_open: bool,
}

impl KnownCalls {
    /// Records a copy of a call. Returns the call's id and whether the call is new, or `None` if nothing has changed.
    ///
    /// A relay may give two calls the same id, and the second then becomes `<id>:2`. It is in a reply of its own, or it
    /// overwrites the first, which had ended. But a message that is no request only repeats a call of an earlier one.
    fn update(
        &mut self,
        message: u64,
        is_request: bool,
        written_id: &str,
        call: &Call<'_>,
    ) -> Option<(ToolCallId, bool)> {
        let id_hash = fast_hash(written_id.as_bytes());
        let version = fast_hash(call.status.json().as_bytes()) ^ fast_hash(call.timestamp.json().as_bytes());
        let is_open = !has_ended(call);
        let (latest_message, uses) = self.latest.entry(id_hash).or_insert((message, 0));
        let is_own = is_request || self.calls.contains_key(&(message, id_hash));
        let key = (if is_own { message } else { *latest_message }, id_hash);
        match self.calls.get_mut(&key) {
            Some(known) if known.version == version => None,
            Some(known) if known.is_open || !is_open => {
                known.version = version;
                known.is_open = is_open;
                Some((known.id.clone(), false))
            }
            _ => {
                *latest_message = key.0;
                *uses += 1;
                let id =
                    ToolCallId::from(if *uses == 1 { written_id.to_owned() } else { format!("{written_id}:{uses}") });
                self.calls.insert(key, KnownCall { id: id.clone(), version, is_open });
                Some((id, true))
            }
        }
    }

    /// Ends the latest call with this id, and returns it if it was open.
    fn close(&mut self, written_id: &str) -> Option<ToolCallId> {
        let id_hash = fast_hash(written_id.as_bytes());
        let known = self.calls.get_mut(&(self.latest.get(&id_hash)?.0, id_hash))?;
        std::mem::take(&mut known.is_open).then(|| known.id.clone())
    }
}

fn has_ended(call: &Call<'_>) -> bool {
    ["success", "error", "cancelled"].iter().any(|status| call.status.is(status))
}

fn end_status(call: &Call<'_>, result: &CallResult<'_>) -> ToolStatus {
    match result.status() {
        _ if call.status.is("cancelled") => ToolStatus::Cancelled,
        ToolStatus::Completed if call.status.is("error") => ToolStatus::Failed,
        status => status,
    }
}

/// A call that is new or has changed.
struct ChangedCall<'a> {
    id: ToolCallId,
    call: &'a Call<'a>,
    tool: ToolCall<'a>,
    display: ResultDisplay<'a>,
    launch: Option<Launch>,
    is_imported: bool,
}

impl Conversation {
    pub(super) fn on_calls(
        &mut self,
        key: u64,
        id: &str,
        message: &Record<'_>,
        calls: &[Lazy<'_>],
        out: &mut Output<'_>,
    ) {
        let Some(&known) = self.messages.get(&key) else { return };
        let is_current = known.turn == self.turn.number;
        let calls: Vec<Call<'_>> = calls.iter().map(|call| call.object()).collect();
        let mut has_interruption = false;
        let mut has_change = false;
        for (index, call) in calls.iter().enumerate() {
            if has_ended(call) {
                self.advance_sequence(call.timestamp.time(), out);
            }
            let name = call.name.str().unwrap_or_default();
            let display: ResultDisplay<'_> = call.result_display.object();
            let launch = launch_of(&name, call.args, &display);
            // A launch is decoded at every scope, because it gives the child's type.
            if launch.is_none() && !out.scope().wants_tree() {
                continue;
            }
            let written_id = call.id.filled().unwrap_or_else(|| format!("{id}:{index}").into());
            let Some((id, is_new)) = self.calls.update(key, message.tokens.is_some(), &written_id, call) else {
                continue;
            };
            has_change = true;
            let tool = ToolCall { name: &name, args: call.args };
            let launch = launch.filter(|_| !known.is_imported);
            let changed = ChangedCall { id, call, tool, display, launch, is_imported: known.is_imported };
            if is_new {
                self.on_call_start(&changed, known, out);
            }
            if has_ended(call) {
                let result = CallResult::of_call(&written_id, call.result);
                has_interruption |=
                    self.on_call_end(&changed, &result, out) == ToolStatus::Cancelled && !result.is_denial();
            }
        }
        if !has_change || !is_current {
            return;
        }
        if !self.is_child && (has_interruption || calls.iter().all(|call| call.status.is("cancelled"))) {
            self.cancel_turn(out);
        } else if !self.turn.is_stopped() {
            self.continue_turn(out);
        }
    }

    fn call_update(&self, changed: &ChangedCall<'_>, out: &Output<'_>) -> ToolUpdate {
        let update = changed.tool.update(&changed.id, changed.launch.as_ref(), &self.context.agent, out.scope());
        // No record has the readiness flag. A launch starts with false, and its child's file makes it true.
        update.ready(changed.launch.as_ref().map(|_| false)).inherited(changed.is_imported)
    }

    fn on_call_start(&mut self, changed: &ChangedCall<'_>, message: KnownMessage, out: &mut Output<'_>) {
        // A call's own time is that of its last change. So a call that has ended began at the time of its reply.
        let written_at = if has_ended(changed.call) { None } else { changed.call.timestamp.time() };
        let at: Option<Timestamp> = written_at.or(message.at);
        self.context.at = self.context.at.max(at);
        if message.turn == self.turn.number && !self.turn.is_stopped() {
            self.continue_turn(out);
        }
        out.emit(self.context.event(self.call_update(changed, out)).at(at));
        if let Some(launch) = &changed.launch
            && !self.is_child
        {
            lock(&self.links).add_launch(&changed.id, launch, message.at);
        }
    }

    fn on_call_end(&mut self, changed: &ChangedCall<'_>, result: &CallResult<'_>, out: &mut Output<'_>) -> ToolStatus {
        let ChangedCall { call, tool, display, .. } = changed;
        self.context.at = call.timestamp.time().or(self.context.at);
        let status = end_status(call, result);
        let has_succeeded = status == ToolStatus::Completed;
        let mut update = self.call_update(changed, out).status(status.clone());
        let needs_output =
            out.scope().wants_blocks(&self.context.agent) || changed.launch.is_some() || tool.name == "ask_user";
        let output = if needs_output { result.text() } else { None };
        if has_succeeded {
            complete_input(&mut update, display, output.as_deref().unwrap_or_default());
        }
        if changed.launch.is_some() {
            let ending = match status {
                ToolStatus::Completed => {
                    LaunchEnding::Ran(child_ending(display, output.as_deref().unwrap_or_default()))
                }
                ToolStatus::Cancelled => LaunchEnding::Cancelled,
                _ => LaunchEnding::Failed,
            };
            update = update.outcome(ending.status());
            if !self.is_child {
                let report = if ending.status() == Status::Completed { report_text(display.result) } else { None };
                let end = LaunchEnd { ending, at: self.context.at, report };
                lock(&self.links).end_launch(&changed.id, end, call.agent_id.filled().as_deref(), out);
            }
        }
        if out.scope().wants_blocks(&self.context.agent) {
            let attachments = result.attachments();
            if out.scope().wants_raw(&self.context.agent) {
                update = update.raw_output(raw_output(call.result_display, &attachments));
            }
            update = update.output(output).attachments(Some(attachments).filter(|list| !list.is_empty()));
        }
        self.emit(update, out);
        if has_succeeded && !changed.is_imported {
            self.emit_effects(changed, out);
        }
        status
    }

    /// Emits what a successful call has done beyond its own block.
    fn emit_effects(&mut self, ChangedCall { tool, display, .. }: &ChangedCall<'_>, out: &mut Output<'_>) {
        if let Some(path) = tool.edited_path(display) {
            self.emit(EventKind::FileModified { path }, out);
        } else if let Some(plan) = tool.plan(display) {
            self.emit(plan, out);
        } else if tool.name == "complete_task"
            && let Some(text) = report_text(tool.args.object::<Arguments<'_>>().result)
        {
            self.has_report = true;
            self.emit(EventKind::Report { text }, out);
        }
    }

    /// Ends the open calls that these parts respond to. Most responses only repeat the result of a call that has ended.
    /// But a call that the agent may not make stays `scheduled`, and only the response has its error.
    pub(super) fn on_responses(&mut self, parts: &[Part<'_>], out: &mut Output<'_>) {
        for part in parts.iter().filter(|part| part.function_response.is_some()) {
            let function: FunctionResponse<'_> = part.function_response.object();
            let result = CallResult::of_response(&function);
            if !result.is_invented()
                && let Some(id) = function.id.filled().and_then(|id| self.calls.close(&id))
            {
                let output = if out.scope().wants_blocks(&self.context.agent) { result.text() } else { None };
                self.emit(ToolUpdate::new(id).status(result.status()).output(output), out);
            }
        }
    }
}
