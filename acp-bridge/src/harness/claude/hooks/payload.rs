//! What a hook reads on its standard input.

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
