//! The fields of the JSON object that Claude Code writes to a hook's standard input. One struct covers all hook events,
//! and each event sets only some of the fields.

records! {
    "snake_case";
    HookPayload {
        hook_event_name, session_id, prompt_id, cwd, source, prompt, agent_id, agent_type, tool_name, tool_use_id,
        tool_input, tool_response, error, is_interrupt, last_assistant_message, background_tasks, teammate_name,
        team_name,
    }
    BackgroundTask {
        id, r#type, status, description, agent_type,
    }
}
