//! Encodes prompts, replies, thoughts, notices, errors and plans as ACP updates.

use offshoot_sdk::{Agent, Block, Body, Plan, PlanEntry};
use serde_json::{Value, json};

use super::attachments::content_block;
use super::pass::{EncodePass, metadata_only_update};
use super::sent::{SentText, text_hash};
use crate::acp::json::{text_block, true_or_none};

impl EncodePass<'_> {
    /// Sends the part of a text block that the client does not have yet.
    ///
    /// If `Hello` was sent and the block is `Hello, world`, only `, world` is sent, as a chunk. If the block changed in
    /// any other way, its whole text is sent again. Each attachment follows as a chunk of the same message.
    pub fn send_text(&mut self, agent: &Agent, block_index: usize, block: &Block) {
        let Some(text) = block.text() else { return };
        let known = self.sent(agent).texts.get(&block_index);
        let appended = known.and_then(|known| known.appended_text(block));
        let numbers = known.map(|known| (known.number, known.message));
        let sent_attachments = known.filter(|_| appended.is_some()).map_or(0, |known| known.attachments);
        let new_attachments = block.attachments().get(sent_attachments..).unwrap_or_default();
        let new_text = appended.unwrap_or(text);
        if new_text.is_empty() && new_attachments.is_empty() {
            return;
        }
        // Version 1 cannot replace text, so rewritten text is sent as a new message.
        let (number, message) = match numbers {
            Some(numbers) if appended.is_some() || self.form.v2 => numbers,
            _ => {
                let sent = self.sent(agent);
                sent.message_count += 1;
                let number = numbers.map_or(sent.message_count, |(number, _)| number);
                (number, sent.message_count)
            }
        };
        let attachments = block.attachments().len();
        let sent = SentText { number, message, length: text.len(), hash: text_hash(block, text), attachments };
        self.sent(agent).texts.insert(block_index, sent);

        let message_id = format!("{}:{message}", self.wire_id(agent));
        let mut extension = json!({
            "block": number, "appends": true_or_none(appended.is_some()), "rewound": true_or_none(block.rewound),
        });
        let message_update = |tag: &str| {
            let (tag, content) = match text_block(new_text) {
                // In version 2, a whole message replaces any text that the client has from an earlier replay.
                whole if appended.is_none() && self.form.v2 => (tag.to_owned(), json!([whole])),
                chunk => (format!("{tag}_chunk"), chunk),
            };
            let mut update = json!({"sessionUpdate": tag, "messageId": message_id});
            update["content"] = content;
            update
        };
        let update = match message_tag(&block.body) {
            Some(tag) => message_update(tag),
            None => {
                let is_error = matches!(block.body, Body::Error(_));
                extension[if is_error { "error" } else { "notice" }] = json!(text);
                match (self.form.notices, is_error) {
                    (true, _) => notice(text, is_error),
                    (false, true) => message_update("agent_message"),
                    // A notice may hold a child's report. Sent as a reply, it would look like text that the parent
                    // wrote.
                    (false, false) => metadata_only_update(),
                }
            }
        };
        if appended != Some("") {
            self.send(agent, update, extension, block.at);
        }
        let Some(tag) = message_tag(&block.body) else { return };
        for attachment in new_attachments {
            let Some(content) = content_block(attachment, self.fetch) else { continue };
            let mut update = json!({"sessionUpdate": format!("{tag}_chunk"), "messageId": message_id});
            update["content"] = content;
            self.send(agent, update, json!({"block": number, "appends": true}), block.at);
        }
    }

    pub fn send_plan(&mut self, agent: &Agent, block_index: usize, block: &Block, plan: &Plan) {
        let extension = json!({"plan": plan});
        if !self.sent(agent).plans.entry(block_index).or_default().update(&extension) {
            return;
        }
        let entries: Vec<_> = plan.entries.iter().map(plan_entry).collect();
        let markdown = if entries.is_empty() { plan.markdown.as_ref() } else { None };
        let update = match (self.form.v2, markdown) {
            // An ACP session has only one plan. In the flat form that is the root's, so a child's goes in `_meta`.
            _ if !self.form.native && agent.parent_id.is_some() => metadata_only_update(),
            (true, Some(text)) => plan_update(json!({"type": "markdown", "planId": "plan", "content": text})),
            (true, None) => plan_update(json!({"type": "items", "planId": "plan", "entries": entries})),
            (false, Some(text)) => {
                json!({"sessionUpdate": "plan", "entries": [plan_entry(&PlanEntry::new(text, "pending"))]})
            }
            (false, None) => json!({"sessionUpdate": "plan", "entries": entries}),
        };
        self.send(agent, update, extension, block.at);
    }
}

fn message_tag(body: &Body) -> Option<&'static str> {
    match body {
        Body::User(_) => Some("user_message"),
        Body::Assistant(_) => Some("agent_message"),
        Body::Thought(_) => Some("agent_thought"),
        _ => None,
    }
}

fn notice(text: &str, is_error: bool) -> Value {
    let (title, description) = text.trim().split_once('\n').map_or((text, None), |(first, rest)| (first, Some(rest)));
    let severity = if is_error { "error" } else { "info" };
    json!({"sessionUpdate": "notice", "severity": severity, "title": title, "description": description})
}

fn plan_update(plan: Value) -> Value {
    json!({"sessionUpdate": "plan_update", "plan": plan})
}

fn plan_entry(entry: &PlanEntry) -> Value {
    let status = Some(entry.status.as_str()).filter(|status| matches!(*status, "in_progress" | "completed"));
    json!({"content": entry.content, "priority": "medium", "status": status.unwrap_or("pending")})
}
