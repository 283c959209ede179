//! Prompts, replies, thoughts, notices and plans.

use offshoot_sdk::{Agent, Block, Body, Plan, PlanEntry};
use serde_json::{Value, json};

use super::pass::{Pass, carrier};
use super::sent::{SentText, text_fingerprint};
use crate::acp::json::{flag, text_block};

impl Pass<'_> {
    pub fn text(&mut self, agent: &Agent, place: usize, block: &Block) {
        let Some(text) = block.text() else { return };
        let known = self.sent(agent).texts.get(&place);
        let (rest, numbers) =
            (known.and_then(|known| known.rest_of(block)), known.map(|known| (known.number, known.message)));
        if rest.unwrap_or(text).is_empty() {
            return;
        }
        // Version 1 cannot take text back, so text that was rewritten comes again as a new message.
        let (number, message) = numbers.filter(|_| rest.is_some() || self.form.v2).unwrap_or_else(|| {
            let messages = &mut self.sent(agent).messages;
            *messages += 1;
            (numbers.map_or(*messages, |(number, _)| number), *messages)
        });
        let sent = SentText { number, message, length: text.len(), fingerprint: text_fingerprint(block, text) };
        self.sent(agent).texts.insert(place, sent);

        let message_id = format!("{}:{message}", self.id(agent));
        let mut own = json!({"block": number, "appends": flag(rest.is_some()), "rewound": flag(block.rewound)});
        let says = |tag: &str| {
            let (tag, content) = match text_block(rest.unwrap_or(text)) {
                // A whole message replaces what a client holds from an earlier replay.
                whole if rest.is_none() && self.form.v2 => (tag.to_owned(), json!([whole])),
                chunk => (format!("{tag}_chunk"), chunk),
            };
            let mut update = json!({"sessionUpdate": tag, "messageId": message_id});
            update["content"] = content;
            update
        };
        let update = match &block.body {
            Body::User(_) => says("user_message"),
            Body::Assistant(_) => says("agent_message"),
            Body::Thought(_) => says("agent_thought"),
            body => {
                let is_error = matches!(body, Body::Error(_));
                own[if is_error { "error" } else { "notice" }] = json!(text);
                match (self.form.notices, is_error) {
                    (true, _) => notice(text, is_error),
                    (false, true) => says("agent_message"),
                    // As a reply, a notice would put a child's report into its parent's mouth.
                    (false, false) => carrier(),
                }
            }
        };
        self.send(agent, update, own, block.at);
    }

    pub fn plan(&mut self, agent: &Agent, place: usize, block: &Block, plan: &Plan) {
        let own = json!({"plan": plan});
        if !self.sent(agent).plans.entry(place).or_default().update(&own) {
            return;
        }
        let entries: Vec<_> = plan.entries.iter().map(entry).collect();
        let markdown = plan.markdown.as_ref().filter(|_| entries.is_empty());
        let update = match (self.form.v2, markdown) {
            // A session has one plan, and in the flat form that is the root's.
            _ if !self.form.native && agent.parent_id.is_some() => carrier(),
            (true, Some(text)) => plan_update(json!({"type": "markdown", "planId": "plan", "content": text})),
            (true, None) => plan_update(json!({"type": "items", "planId": "plan", "entries": entries})),
            (false, Some(text)) => {
                json!({"sessionUpdate": "plan", "entries": [entry(&PlanEntry::new(text, "pending"))]})
            }
            (false, None) => json!({"sessionUpdate": "plan", "entries": entries}),
        };
        self.send(agent, update, own, block.at);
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

fn entry(entry: &PlanEntry) -> Value {
    let status = Some(entry.status.as_str()).filter(|status| matches!(*status, "in_progress" | "completed"));
    json!({"content": entry.content, "priority": "medium", "status": status.unwrap_or("pending")})
}
