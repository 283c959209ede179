//! Tests of Gemini CLI's hooks: their payloads alone and beside a transcript, and their settings.

use offshoot_acp_bridge::Reader;
use offshoot_acp_bridge::hooks::{Boundary, Delivery, HookCommand, Installer, Router};

use super::*;

fn hook(event: &str, seconds: u64, fields: Value) -> Value {
    let path = format!("/h/{ROOT}");
    let common = json!({"session_id": SESSION, "transcript_path": path, "hook_event_name": event, "cwd": "/work/shop"});
    with(with(common, json!({"timestamp": time(seconds)})), fields)
}

fn prompted() -> Vec<Value> {
    vec![hook("SessionStart", 0, json!({"source": "startup"})), hook("BeforeAgent", 1, json!({"prompt": "Go"}))]
}

fn tool(event: &str, seconds: u64, name: &str, input: Value) -> Value {
    hook(event, seconds, json!({"tool_name": name, "tool_input": input, "tool_response": {"llmContent": ""}}))
}

fn launch_hook(event: &str, seconds: u64, prompt: &str) -> Value {
    tool(event, seconds, "invoke_agent", json!({"agent_name": "generalist", "prompt": prompt}))
}

fn write_hooks(seconds: u64, path: &str) -> Vec<Value> {
    ["BeforeTool", "AfterTool"].map(|event| tool(event, seconds, "write_file", json!({"file_path": path}))).into()
}

/// The session from these files, with these payloads delivered to a listener.
fn beside(transcripts: &[&Transcript], payloads: &[Value]) -> Session {
    let home = home_of(transcripts);
    let mut reducer = Reducer::new();
    let mut router = Router::new(&home.bridge());
    for payload in payloads {
        reducer.extend(router.route(&Delivery::hook("gemini", payload.to_string()), at(200)).unwrap().events);
    }
    Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::full()).read_to_end(&mut reducer).unwrap();
    reducer.session()
}

#[test]
fn a_log_shows_the_launches_but_gives_no_child_s_call_to_the_root() {
    let display = json!({"isSubagentProgress": true, "state": "completed", "terminateReason": "MAX_TURNS"});
    let failed = with(launch_hook("AfterTool", 5, "Count"), json!({"tool_response": {"returnDisplay": display}}));
    let launches = vec![launch_hook("BeforeTool", 3, "Count"), launch_hook("BeforeTool", 3, "Sort")];
    let log = [prompted(), write_hooks(2, "own.md"), launches, write_hooks(4, "child.md"), vec![failed]].concat();
    let statuses = |log: &[Value]| decode(&jsonl(log)).agents.iter().map(|agent| agent.status).collect::<Vec<_>>();
    assert_eq!(statuses(&log), [Status::Running, Status::Failed, Status::Running]);
    let session = decode(&jsonl(&log));
    assert_eq!((session.harness.as_str(), &session.root().files_modified[..]), ("gemini", &["own.md".to_owned()][..]));

    let interrupted = [log, vec![hook("SessionEnd", 6, json!({}))]].concat();
    assert_eq!(statuses(&interrupted), [Status::Cancelled, Status::Failed, Status::Cancelled]);
}

#[test]
fn over_acp_all_calls_in_a_log_are_children_s() {
    let end = hook("AfterAgent", 5, json!({"prompt_response": "Done."}));
    let other_session = hook("SessionEnd", 6, json!({"session_id": "unused"}));
    let session = decode(&jsonl(&[&prompted()[1..], &write_hooks(2, "child.md"), &[end, other_session]].concat()));
    assert_eq!(blocks(session.root()), ["user: Go", "reply: Done."]);
    assert_eq!((session.root().status, session.files.len()), (Status::Completed, 0));
}

#[test]
fn beside_a_transcript_hooks_add_no_block_and_no_child() {
    let result = returned(launch("c1", "Count"), "GOAL", Some("a"));
    let parent = root().prompt("Go").reply("Delegating.", 1).clock(8).calls([result]).reply("Done.", 2);
    let transcripts = [&parent, &child("a", 3, "Count").report("Seven.", 4)];
    let end = vec![launch_hook("AfterTool", 8, "Count"), hook("AfterAgent", 9, json!({"prompt_response": "Done."}))];
    let payloads = [prompted(), vec![launch_hook("BeforeTool", 2, "Count")], write_hooks(4, "child.md"), end].concat();
    let live = beside(&transcripts, &payloads);
    let stored = check(&transcripts);
    assert_eq!(
        (outline(&live), blocks(live.root()), &live.files),
        (outline(&stored), blocks(stored.root()), &stored.files)
    );
    assert_eq!(live.root().turns, stored.root().turns);
}

#[test]
fn hooks_show_what_the_transcript_lacks() {
    let replied = root().prompt("Go").reply("Running.", 1);
    let status = |more: &[Value]| beside(&[&replied], &[&prompted(), more].concat()).root().status;
    let running = tool("BeforeTool", 3, "run_shell_command", json!({"command": "make"}));
    // Older releases write a call only at its end.
    assert_eq!(status(std::slice::from_ref(&running)), Status::Running);
    assert_eq!(status(&[running, hook("SessionEnd", 9, json!({}))]), Status::Lost);
}

#[test]
fn a_request_for_permission_waits_until_its_own_kind_of_call_ends() {
    let parent = root().prompt("Go").reply("Delegating.", 1).calls([launch("c1", "Count"), launch("c2", "Sort")]);
    let details = json!({"type": "exec", "title": "Confirm Shell Command", "command": "make"});
    let asks = hook("Notification", 4, json!({"notification_type": "ToolPermission", "details": details}));
    let mut payloads = prompted();
    payloads.extend([launch_hook("BeforeTool", 2, "Count"), launch_hook("BeforeTool", 2, "Sort"), asks]);
    payloads.push(tool("AfterTool", 5, "read_file", json!({})));
    let session = beside(&[&parent], &payloads);
    assert_eq!(session.root().pending_permissions[0].title.as_deref(), Some("run_shell_command: make"));
    payloads.push(tool("AfterTool", 6, "run_shell_command", json!({"command": "make"})));
    assert_eq!(beside(&[&parent], &payloads).root().status, Status::Running);
}

#[test]
fn a_payload_is_taken_only_with_gemini_s_own_signs() {
    let mut router = Router::new(&Scratch::new().bridge());
    let mut boundary =
        |payload: Value| Some(router.route(&Delivery::hook("gemini", payload.to_string()), at(0))?.boundary);
    assert_eq!(boundary(hook("SessionStart", 0, json!({"transcript_path": ""}))), Some(Some(Boundary::Start)));
    assert_eq!(boundary(hook("BeforeAgent", 0, json!({}))), Some(Some(Boundary::Prompt)));
    assert_eq!(boundary(hook("SessionEnd", 0, json!({}))), Some(Some(Boundary::End)));
    assert_eq!(boundary(hook("PreToolUse", 0, json!({}))), None);
    let foreign = json!({"transcript_path": "/h/.qwen/projects/p/chats/s.jsonl", "permission_mode": "default"});
    assert_eq!(boundary(hook("SessionStart", 0, foreign)), None);
}

fn installer(home: &Scratch) -> Installer {
    let system = home.path().join("system/settings.json");
    let bridge = Bridge::new(Home::at(home.path()).with_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH", system));
    Installer::new(&bridge, HookCommand::new("app", "/bin/app").arg("hook"))
}

#[test]
fn the_settings_keep_their_comments_and_get_timeouts_in_milliseconds() {
    let home = Scratch::new();
    let original = "// Mine.\n{\n  \"ui\": {\"theme\": \"dark\"} /* Keep it. */\n}\n";
    let path = home.write(".gemini/settings.json", original);
    installer(&home).install("gemini").unwrap();
    let settings = offshoot_acp_bridge::harness::kit::read_settings(&path);
    assert_eq!(settings["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"], 10_000);
    assert!(std::fs::read_to_string(&path).unwrap().contains("/* Keep it. */"));
    installer(&home).uninstall("gemini").unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), original);
}

#[test]
fn the_setting_that_disables_the_hooks_is_named() {
    let home = Scratch::new();
    let disabled_by = |file: &str, config: Value| {
        home.write(file, json!({"hooksConfig": config}).to_string());
        let setting = installer(&home).status("gemini").unwrap().disabled_by?;
        assert_eq!(setting.file, home.path().join(file));
        Some(setting.setting)
    };
    let switch = Some("hooksConfig.enabled".to_owned());
    assert_eq!(disabled_by("system/system-defaults.json", json!({"enabled": false})), switch);
    assert_eq!(disabled_by(".gemini/settings.json", json!({"enabled": true, "disabled": ["lint"]})), None);
    let ours = json!({"enabled": true, "disabled": ["/bin/app hook gemini # app:v1"]});
    assert_eq!(disabled_by(".gemini/settings.json", ours).as_deref(), Some("hooksConfig.disabled"));
    assert_eq!(disabled_by("system/settings.json", json!({"enabled": false})), switch);
}
