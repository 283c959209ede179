//! Parses a hook's payload. Its keys are in camelCase or in snake case, depending on the event and on how the event's
//! name was spelled in the settings. Some payloads mix the two, and some do not name their event.

use std::borrow::Cow;

use offshoot_sdk::decode::{Lazy, parse};

use crate::harness::copilot::EVENTS_FILE;

records! {
    "snake_case";
    Payload {
        hook_event_name,
        #[serde(rename = "hookName")] hook_name,
        timestamp,
        cwd,
        #[serde(alias = "sessionId")] session_id,
        #[serde(alias = "transcriptPath")] transcript_path,
        #[serde(alias = "agentId")] agent_id,
        #[serde(alias = "agentName")] agent_name,
        #[serde(alias = "agentType")] agent_type,
        #[serde(alias = "parentAgentId")] parent_agent_id,
        #[serde(alias = "toolName")] tool_name,
        #[serde(alias = "toolArgs")] tool_input,
        #[serde(alias = "toolResult")] tool_result,
        #[serde(alias = "stopReason")] stop_reason,
        #[serde(alias = "response")] last_assistant_message,
        #[serde(alias = "errorContext")] error_context,
        prompt, source, reason, error, r#type,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HookEvent {
    SessionStart,
    SessionEnd,
    Prompt,
    Stop,
    ChildStart,
    ChildStop,
    BeforeTool,
    AfterTool,
    Error,
    Other,
}

impl<'a> Payload<'a> {
    /// Whether the payload has the signs of Copilot CLI, whose payloads otherwise look like Claude Code's.
    ///
    /// Each has a time, which Claude Code's and Codex's lack. Gemini CLI's and Qwen Code's have one too, but they
    /// always name a transcript, and Copilot's name none or its own.
    /// A record of another harness's transcript can have the same fields, but it also has a `type`.
    pub fn is_from_copilot(&self) -> bool {
        if self.r#type.is_some() {
            return false;
        }
        let has_other_transcript = !self.transcript_path.json().is_empty() && self.session_in_path().is_none();
        self.timestamp.time().is_some() && self.session_id.is_some() && self.cwd.is_some() && !has_other_transcript
    }

    /// The name of the transcript's folder. It is the session's id also where `session_id` is not.
    pub fn session_in_path(&self) -> Option<String> {
        let path = self.transcript_path.str()?;
        let mut parts = path.rsplit(['/', '\\']);
        if parts.next()? == EVENTS_FILE { parts.next().map(str::to_owned) } else { None }
    }

    pub fn event(&self) -> HookEvent {
        match self.hook_event_name.filled().or(self.hook_name.filled()).as_deref() {
            Some("SessionStart") => HookEvent::SessionStart,
            Some("SessionEnd") => HookEvent::SessionEnd,
            Some("UserPromptSubmit") => HookEvent::Prompt,
            Some("Stop") => HookEvent::Stop,
            Some("SubagentStart") => HookEvent::ChildStart,
            Some("SubagentStop") => HookEvent::ChildStop,
            Some("PreToolUse") => HookEvent::BeforeTool,
            Some("PostToolUse" | "PostToolUseFailure") => HookEvent::AfterTool,
            Some("ErrorOccurred") => HookEvent::Error,
            Some(_) => HookEvent::Other,
            None => self.event_by_fields(),
        }
    }

    fn event_by_fields(&self) -> HookEvent {
        let has = |fields: &[Lazy<'_>]| fields.iter().all(|field| field.is_some());
        [
            (has(&[self.agent_name, self.stop_reason]), HookEvent::ChildStop),
            (has(&[self.agent_name]), HookEvent::ChildStart),
            (has(&[self.stop_reason]), HookEvent::Stop),
            (has(&[self.tool_result]) || has(&[self.tool_name, self.error]), HookEvent::AfterTool),
            (has(&[self.tool_name]), HookEvent::BeforeTool),
            (has(&[self.prompt]), HookEvent::Prompt),
            (has(&[self.source]), HookEvent::SessionStart),
            (has(&[self.reason]), HookEvent::SessionEnd),
            (has(&[self.error]), HookEvent::Error),
        ]
        .into_iter()
        .find_map(|(fits, event)| fits.then_some(event))
        .unwrap_or(HookEvent::Other)
    }

    /// The child that the payload is about, in the session `session`. Older releases have no `agent_id` in the hooks
    /// that a child fires, but their `session_id` is the child's id. In a child's start and stop it never is.
    pub fn child(&self, session: &str) -> Option<Cow<'a, str>> {
        let is_fired_by_parent = matches!(self.event(), HookEvent::ChildStart | HookEvent::ChildStop);
        self.agent_id.filled().or(self.session_id.filled().filter(|_| !is_fired_by_parent)).filter(|id| id != session)
    }

    /// Whether a `SessionEnd` is the end of the process. A headless process fires one after each turn of the root, also
    /// while a background child works.
    pub fn ends_process(&self) -> bool {
        !self.reason.is("complete") && !self.reason.is("error")
    }

    /// Whether a prompt is Copilot's own notification to the model.
    pub fn is_notification(&self) -> bool {
        self.prompt.json().starts_with("\"<system_notification>")
    }
}

pub(in crate::harness::copilot) fn is_payload(record: &[u8]) -> bool {
    parse::<Payload<'_>>(record).is_ok_and(|payload| payload.is_from_copilot() && payload.event() != HookEvent::Other)
}
