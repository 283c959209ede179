//! Encodes tool calls as ACP updates. A call's first update has all its fields, and later updates have only the fields
//! that changed.

use offshoot_sdk::{Agent, Block, DisabledReason, Preview, RawJson, Status, Tool, ToolStatus};
use serde_json::{Map, Value, json};

use super::attachments::content_block;
use super::diffs::{absolute_path, diff_content, kind_of_diffs};
use super::pass::{EncodePass, ReplayPhase};
use crate::acp::Form;
use crate::acp::json::{text_block, true_or_none, without_nulls};

const ACP_TOOL_KINDS: &[&str] =
    &["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode"];

impl<'a> EncodePass<'a> {
    /// Records the index of a call's block, and assigns the id by which the client knows the call.
    pub fn register_call(&mut self, agent: &Agent, tool: &Tool, block_index: usize) {
        let known = self.sent(agent).calls.get(&tool.tool_call_id).copied();
        let call = known.unwrap_or_else(|| self.sent.add_call(&tool.tool_call_id, !self.form.native));
        self.sent(agent).calls.insert(tool.tool_call_id.clone(), call);
        self.sent.calls[call].block_index = block_index;
    }

    /// Sends the fields of a call that have changed. `block` is `None` for a synthetic launch in the flat form.
    pub fn send_call(&mut self, owner: &'a Agent, call: usize, block: Option<&'a Block>, phase: ReplayPhase) {
        let is_first_update = self.sent.calls[call].fields.is_empty();
        if phase == ReplayPhase::Launching && !is_first_update {
            return;
        }
        let child = self.sent.calls[call].child.as_ref().and_then(|child| self.agents.get(child)).copied();
        let tool = block.and_then(Block::tool);
        let mut fields = tool.map_or_else(|| json!({}), |tool| self.tool_fields(owner, tool, phase));
        let mut extension =
            json!({"call": block.zip(tool).map(|(block, tool)| call_extension(owner, block, tool, phase))});
        if let Some(child) = child {
            apply_child_status(child, &mut fields, phase);
            extension["agent"] = json!((phase != ReplayPhase::Launching).then(|| self.agent_metadata(child, phase)));
        }
        let is_launch = tool.is_none_or(Tool::is_launch);
        let reported_ready = match tool {
            Some(tool) if tool.child_ids.is_empty() => tool.subagent_session_ready.get(),
            Some(tool) => Some(tool.subagent_session_ready.get().unwrap_or(false)),
            None => Some(false),
        };
        let has_started = phase != ReplayPhase::Launching;
        let ready = reported_ready.map(|reported| has_started && (reported || self.sent.calls[call].ready));
        // Clients of the flat form recognise a launch by the tool name `agent`, which Qwen Code uses.
        let tool_name = if is_launch { Some("agent") } else { tool.and_then(|tool| tool.name.as_deref()) };
        let tool_name = if self.form.native { None } else { tool_name };
        let meta = json!({"subagentSessionReady": ready, "toolName": tool_name});

        let sent = &mut self.sent.calls[call];
        if self.form.v2 {
            // Version 2 forbids a return to `pending`, even if the source's own call returns to it.
            if sent.has_started && fields["status"] == "pending" {
                fields["status"] = json!("paused");
            }
            sent.has_started |= fields["status"] != "pending";
        }
        let attachments = match tool {
            Some(tool) if phase == ReplayPhase::Current => &tool.attachments[..],
            _ => &[],
        };
        let mut update = Map::new();
        let meta_changed = sent.fields.entry("_meta".into()).or_default().update((&meta, &extension));
        for (name, mut value) in fields.as_object_mut().map(std::mem::take).unwrap_or_default() {
            if value.is_null() {
                continue;
            }
            let last_sent = sent.fields.entry(name.clone()).or_default();
            let is_changed = match value.as_array_mut() {
                // Compare the attachments as the block has them, so that large content is fetched only to be sent.
                Some(content) if name == "content" => {
                    let is_changed = last_sent.update((&*content, json!(attachments)));
                    if is_changed {
                        let blocks = attachments.iter().filter_map(|attachment| content_block(attachment, self.fetch));
                        content.extend(blocks.map(|block| json!({"type": "content", "content": block})));
                    }
                    is_changed
                }
                _ => last_sent.update(&value),
            };
            if is_changed && !(is_first_update && value.as_array().is_some_and(Vec::is_empty)) {
                update.insert(name, value);
            }
        }
        if meta_changed || !update.is_empty() {
            let tag = if is_first_update && !self.form.v2 { "tool_call" } else { "tool_call_update" };
            update.insert("sessionUpdate".to_owned(), json!(tag));
            update.insert("toolCallId".to_owned(), json!(sent.id));
            update.insert("_meta".to_owned(), meta);
            let at = block.map_or(child.and_then(|child| child.started_at), |block| block.at);
            self.send(owner, update.into(), extension, at);
        }
    }

    fn tool_fields(&mut self, owner: &Agent, tool: &Tool, phase: ReplayPhase) -> Value {
        let cwd = owner.cwd.as_deref();
        let ended = if phase == ReplayPhase::Current { Some(tool) } else { None };
        let output = ended.and_then(|tool| tool.output.as_deref());
        let mut content = Vec::from_iter(output.map(|text| json!({"type": "content", "content": text_block(text)})));
        if let Some(Preview::Diff { diffs }) = &tool.preview
            && !tool.is_launch()
        {
            content.extend(diffs.iter().map(|diff| diff_content(diff, cwd, self.form)));
        }
        if self.form.native {
            for child in &tool.child_ids {
                if let Some(sent) = self.sent.agents.get(child)
                    && sent.announced_on.is_some()
                {
                    content.push(json!({"type": "session", "sessionId": sent.id}));
                }
            }
        }
        let mut fields = json!({
            "title": tool.title.as_deref().or(tool.name.as_deref()).unwrap_or(&tool.tool_call_id),
            "name": tool.name, "status": call_status(tool, phase, self.form), "locations": locations(tool, cwd),
            "kind": call_kind(tool),
        });
        fields["content"] = content.into();
        fields["rawInput"] = tool.raw_input.as_ref().map(RawJson::to_value).into();
        fields["rawOutput"] = ended.and_then(|tool| tool.raw_output.as_ref()).map(RawJson::to_value).into();
        fields
    }
}

fn call_status(tool: &Tool, phase: ReplayPhase, form: Form) -> &str {
    match (phase, &tool.status) {
        // A client that loads a session again may have seen this launch start, and version 2 forbids going back.
        (ReplayPhase::Launching, status) if !form.v2 || *status == ToolStatus::Pending => "pending",
        (ReplayPhase::Launching | ReplayPhase::Started, _) => "in_progress",
        (_, ToolStatus::Cancelled) if !form.v2 => "failed",
        (_, status) if status.is_terminal() || *status == ToolStatus::Pending => status.as_str(),
        _ if tool.active => "in_progress",
        // The call has no outcome, but nothing is working on it.
        _ if form.v2 => "paused",
        _ => "pending",
    }
}

fn call_kind(tool: &Tool) -> &str {
    match (tool.tool_kind.as_deref().filter(|kind| ACP_TOOL_KINDS.contains(kind)), &tool.preview) {
        (None, _) if tool.is_launch() => "think",
        (Some("edit") | None, Some(Preview::Diff { diffs })) => kind_of_diffs(diffs).unwrap_or("edit"),
        (Some(kind), _) => kind,
        (None, Some(Preview::Command { .. })) => "execute",
        (None, _) => "other",
    }
}

/// The call's own locations or, if it has none, the paths in its preview. A move has both its paths.
fn locations(tool: &Tool, cwd: Option<&str>) -> Vec<Value> {
    let location = |path: &String, line: Option<u64>| {
        let line = line.filter(|line| (1..=u32::MAX.into()).contains(line));
        without_nulls(json!({"path": absolute_path(path, cwd), "line": line}))
    };
    let mut locations = match &tool.preview {
        _ if !tool.locations.is_empty() => tool.locations.iter().map(|own| location(&own.path, own.line)).collect(),
        _ if tool.is_launch() => Vec::new(),
        Some(Preview::Path { path }) => vec![location(path, None)],
        Some(Preview::Diff { diffs }) => {
            let paths = diffs.iter().flat_map(|diff| diff.old_path.iter().chain([&diff.path]));
            paths.map(|path| location(path, None)).collect()
        }
        _ => Vec::new(),
    };
    locations.dedup();
    locations
}

/// Overwrites a launch's status and output with its child's, because a client of the flat form sees only the launch.
/// For example, a background launch that has already returned stays `in_progress` while its child runs.
fn apply_child_status(child: &Agent, fields: &mut Value, phase: ReplayPhase) {
    let status = phase.status(child);
    if fields["title"].is_null() {
        fields["title"] = json!(child.title);
        fields["kind"] = json!("think");
    }
    fields["status"] = json!(match status {
        _ if phase == ReplayPhase::Launching => "pending",
        Status::Running | Status::Waiting => "in_progress",
        Status::Completed => "completed",
        Status::Failed | Status::Cancelled => "failed",
        _ => "pending",
    });
    if phase != ReplayPhase::Launching {
        let ended = if phase == ReplayPhase::Current { Some(child) } else { None };
        let reason = match ended {
            Some(child) if status == Status::Failed => child.evidence.as_ref(),
            _ => None,
        };
        fields["rawOutput"] = without_nulls(json!({
            "type": "task_execution", "status": if status.is_active() { Status::Running } else { status },
            "subagentName": child.agent_type, "taskDescription": child.title,
            "result": ended.and_then(|child| child.report.as_ref()),
            "terminateReason": reason.and_then(|evidence| evidence.message.as_ref()),
        }));
    }
}

/// Builds the value of `_meta.offshoot.call`.
fn call_extension(owner: &Agent, block: &Block, tool: &Tool, phase: ReplayPhase) -> Value {
    let mut extension = json!({
        "id": tool.tool_call_id, "launch": tool.launch, "preview": tool.preview, "toolKind": tool.tool_kind,
        "locations": Some(&tool.locations).filter(|locations| !locations.is_empty()),
        "questions": Some(&tool.questions).filter(|questions| !questions.is_empty()), "terminal": tool.terminal,
    });
    if phase == ReplayPhase::Current {
        let lost = tool.detail.as_ref().is_some_and(|detail| detail.reason == Some(DisabledReason::Lost));
        // An unfinished call may be inactive because its agent stopped. If the agent's status does not explain it, a
        // later turn abandoned the call, and the receiver must be told so.
        let unexplained = match owner.status {
            Status::Failed | Status::Cancelled => lost && tool.child_ids.is_empty(),
            status => status.is_active(),
        };
        let abandoned = !tool.status.is_terminal() && !tool.active && unexplained;
        extension["active"] = json!(true_or_none(tool.active));
        extension["status"] = json!(tool.status);
        let outcome = if tool.child_ids.is_empty() { tool.outcome } else { None };
        extension["outcome"] = json!(outcome);
        extension["endedAt"] = json!(tool.ended_at);
        extension["abandoned"] = json!(true_or_none(abandoned));
        extension["rewound"] = json!(true_or_none(block.rewound));
    }
    without_nulls(extension)
}
