//! Copies the blocks of a conversation without their content. Each block keeps its place, its kind and its times.

use serde_json::Value;

use super::names::{identifier, one_of};
use super::{Copier, LEFT_OUT};
use crate::model::{
    Block, Body, Launch, Notice, Permission, Plan, PlanEntry, Question, Terminal, Text, Tool, ToolStatus,
};

/// The categories of tool that ACP defines.
const TOOL_KINDS: [&str; 10] =
    ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"];

impl Copier {
    pub(super) fn block(&mut self, block: &Block) -> Block {
        let text = || Text { text: LEFT_OUT.to_owned(), attachments: Vec::new() };
        let notice = || Notice { text: LEFT_OUT.to_owned() };
        let body = match &block.body {
            Body::User(_) => Body::User(text()),
            Body::Assistant(_) => Body::Assistant(text()),
            Body::Thought(_) => Body::Thought(text()),
            Body::Tool(tool) => Body::Tool(self.tool(tool).into()),
            Body::Plan(steps) => Body::Plan(plan(steps)),
            Body::Permission(permission) => Body::Permission(self.permission(permission).into()),
            Body::Question(question) => Body::Question(self.question(question).into()),
            Body::Notice(_) => Body::Notice(notice()),
            Body::Error(_) => Body::Error(notice()),
            Body::Unknown => Body::Unknown,
        };
        Block { body, at: block.at, inherited: block.inherited, rewound: block.rewound }
    }

    fn tool(&mut self, tool: &Tool) -> Tool {
        let status = match &tool.status {
            ToolStatus::Other(_) => ToolStatus::Pending,
            known => known.clone(),
        };
        let launch = tool.launch.as_ref().map(|launch| Launch {
            agent_type: self.names.agent_type(launch.agent_type.as_deref()),
            description: None,
            prompt: None,
            background: launch.background,
            step_id: None,
        });
        let terminal = tool.terminal.as_ref().map(|terminal| Terminal {
            id: self.names.numbered("terminal", &terminal.id),
            exit_code: terminal.exit_code,
            signal: terminal.signal.as_deref().and_then(identifier),
        });
        Tool {
            tool_call_id: self.names.call(&tool.tool_call_id),
            name: tool.name.as_deref().and_then(identifier),
            title: None,
            tool_kind: tool.tool_kind.as_deref().and_then(|kind| one_of(&TOOL_KINDS, kind)),
            status,
            active: tool.active,
            subagent_session_ready: tool.subagent_session_ready,
            launch,
            outcome: tool.outcome,
            child_ids: self.names.agents(&tool.child_ids),
            detail: tool.detail.as_ref().map(|detail| self.detail(detail)),
            preview: None,
            locations: Vec::new(),
            questions: Vec::new(),
            terminal,
            attachments: Vec::new(),
            output: tool.output.as_ref().map(|_| LEFT_OUT.to_owned()),
            output_bytes: None,
            raw_input: None,
            raw_output: None,
            ended_at: tool.ended_at,
        }
    }

    pub(super) fn permission(&mut self, permission: &Permission) -> Permission {
        Permission {
            request_id: Value::Null,
            agent_id: self.names.agent(&permission.agent_id),
            tool_call_id: permission.tool_call_id.as_ref().map(|id| self.names.call(id)),
            title: None,
            description: None,
            options: Vec::new(),
            fields: Vec::new(),
            pending: permission.pending,
            selected_option_id: None,
        }
    }

    pub(super) fn question(&mut self, question: &Question) -> Question {
        Question {
            request_id: Value::Null,
            agent_id: self.names.agent(&question.agent_id),
            tool_call_id: question.tool_call_id.as_ref().map(|id| self.names.call(id)),
            message: None,
            url: None,
            fields: Vec::new(),
            pending: question.pending,
            action: question.action.as_deref().and_then(|action| one_of(&["accept", "decline", "cancel"], action)),
        }
    }
}

fn plan(plan: &Plan) -> Plan {
    let entry = |entry: &PlanEntry| PlanEntry::new(LEFT_OUT, step_status(&entry.status));
    Plan { entries: plan.entries.iter().map(entry).collect(), markdown: None }
}

/// The status of a plan's step or of a task. An agent may write any text there.
pub(super) fn step_status(status: &str) -> String {
    one_of(&["pending", "in_progress", "completed", "cancelled"], status).unwrap_or_else(|| "unknown".to_owned())
}
