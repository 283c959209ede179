//! Tests of `offshoot wait`, of `offshoot watch --all`, and of the host's list and events of the sessions at work.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::Receiver;
use std::time::{Duration, SystemTime};

use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use crate::host::client::{TestHost, assert_matches_schema, eventually};
use crate::support::Sandbox;

/// Writes a Claude Code session that has just had this prompt, and a reply with this content.
fn write_session(sandbox: &Sandbox, id: &str, prompt: &str, reply: Value) {
    let record = |role: &str, message: Value| {
        let now = Timestamp::from(SystemTime::now()).to_string();
        json!({"type": role, "uuid": role, "timestamp": now, "sessionId": id, "cwd": format!("/work/{id}"),
            "isApiErrorMessage": message["model"] == "<synthetic>", "message": message})
    };
    let lines = [record("user", json!({"role": "user", "content": prompt})), record("assistant", reply)];
    sandbox.write(&format!(".claude/projects/-work/{id}.jsonl"), lines.map(|line| format!("{line}\n")).concat());
}

fn answer(model: &str) -> Value {
    json!({"id": "m1", "model": model, "stop_reason": "end_turn", "content": [{"type": "text", "text": "It is so"}]})
}

fn call(name: &str, input: Value) -> Value {
    let content = json!([{"type": "tool_use", "id": "c1", "name": name, "input": input}]);
    json!({"id": "m1", "stop_reason": "tool_use", "content": content})
}

fn question() -> Value {
    call("AskUserQuestion", json!({"questions": [{"question": "Which colour?", "options": []}]}))
}

/// A running command and the lines of its output. Dropping it kills the process.
struct Running(Child, Receiver<String>);

impl Running {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(args);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = std::sync::mpsc::channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, lines)
    }

    fn line(&self) -> String {
        self.1.recv_timeout(Duration::from_secs(30)).unwrap()
    }

    fn event(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn wait_has_an_exit_status_for_each_outcome() {
    let sandbox = Sandbox::new();
    write_session(&sandbox, "done", "Go", answer("opus"));
    write_session(&sandbox, "failed", "Go", answer("<synthetic>"));
    write_session(&sandbox, "asking", "Go", question());
    let status = |args: &[&str]| sandbox.run(&[&["wait"], args].concat(), "").status.code().unwrap();
    assert_eq!([status(&["done"]), status(&["failed"]), status(&["asking", "--or-input"])], [0, 3, 4]);
    assert_eq!([status(&["asking", "--timeout", "0.1"]), status(&["asking", "--timeout", "50ms"])], [124, 124]);
    assert_eq!([status(&["nobody"]), status(&["done", "--timeout", "soon"])], [1, 2]);
    let outcome = sandbox.json(&["wait", "done"], "");
    assert_eq!((&outcome["state"], &outcome["message"]), (&json!("done"), &json!("It is so")));
    assert_matches_schema("wait-outcome", &outcome);
}

#[test]
fn wait_reads_a_pipe_to_its_end() {
    let result = |is_error: bool| {
        let subtype = if is_error { "error_during_execution" } else { "success" };
        let reply =
            json!({"type": "assistant", "session_id": "s1", "parent_tool_use_id": null, "message": answer("opus")});
        let result = json!({"type": "result", "subtype": subtype, "is_error": is_error, "session_id": "s1"});
        format!("{}\n{reply}\n{result}\n", json!({"type": "system", "subtype": "init", "session_id": "s1"}))
    };
    let status = |log: &str| Sandbox::new().run(&["wait", "-"], log).status.code();
    assert_eq!([status(&result(false)), status(&(result(false) + &result(true)))], [Some(0), Some(3)]);
}

#[test]
fn watch_all_lists_who_asks_first_and_then_prints_each_end() {
    let sandbox = Sandbox::new();
    write_session(&sandbox, "asking", "Paint it", question());
    write_session(&sandbox, "busy", "Build it", call("Bash", json!({"command": "make"})));
    let watch = Running::start(&sandbox, &["watch", "--all"]);
    for text in ["STATUS", "Paint it", "Question: Which colour?", "Build it"] {
        let line = watch.line();
        assert!(line.contains(text), "{text} is not in {line}");
    }
    write_session(&sandbox, "later", "Tell me", answer("opus"));
    let end = std::iter::repeat_with(|| watch.line()).find(|line| line.contains("Finished")).unwrap();
    assert!(end.contains("Tell me"), "{end}");
}

#[test]
fn watch_all_prints_the_events_of_the_selected_sessions() {
    let sandbox = Sandbox::new();
    write_session(&sandbox, "other", "Go", question());
    write_session(&sandbox, "shop-a", "Go", question());
    let watch = Running::start(&sandbox, &["watch", "--all", "--json", "--project", "shop"]);
    let event = watch.event();
    assert_eq!((&event["type"], &event["sessionId"]), (&json!("needsInput"), &json!("shop-a")));
    write_session(&sandbox, "shop-b", "Go", answer("<synthetic>"));
    let event = watch.event();
    assert_eq!((&event["type"], &event["sessionId"]), (&json!("failed"), &json!("shop-b")));
    assert_matches_schema("attention-event", &event);
}

#[test]
fn the_flags_for_all_sessions_need_all() {
    for args in [&["watch", "--exec", "true"][..], &["watch", "--harness", "codex"], &["watch", "--all", "s1"]] {
        assert_eq!(Sandbox::new().run(args, "").status.code(), Some(2), "{args:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_command_gets_text_as_data_and_cannot_disturb_the_events() {
    let sandbox = Sandbox::new();
    let title = "$(touch ran); `touch ran` \"; touch ran #";
    write_session(&sandbox, "s1", title, question());
    // The first command lasts until the second has run. Both print, and both fail.
    let command = r#"echo noise; { cat; echo "$OFFSHOOT_TITLE"; } > tmp.$$; mv tmp.$$ "$OFFSHOOT_EVENT"
        for _ in $(seq 300); do test -e done && exit 1; sleep 0.1; done"#;
    let watch = Running::start(&sandbox, &["watch", "--all", "--json", "--exec", command]);
    let first = watch.line();
    let written = |name: &str| eventually(name, || std::fs::read_to_string(sandbox.home().join(name)).ok());
    let input = written("needsInput");
    let (event, variable) = input.trim_end().split_once('\n').unwrap();
    let session_of = |line: &str| serde_json::from_str::<Value>(line).unwrap()["session"].take();
    assert_eq!((session_of(event), variable), (session_of(&first), title));
    write_session(&sandbox, "s2", "Go", answer("opus"));
    assert_eq!(watch.event()["type"], "done");
    assert!(written("done").contains("s2") && !sandbox.home().join("ran").exists());
}

#[test]
fn the_host_lists_sessions_at_work_and_sends_events_to_clients_that_ask() {
    let sandbox = Sandbox::new();
    write_session(&sandbox, "asking", "Go", question());
    write_session(&sandbox, "done", "Go", answer("opus"));
    let host = TestHost::new(&sandbox, &[]);
    let page = host.json("/api/attention");
    assert_eq!(page["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(page["sessions"][0]["requests"][0]["subject"], "Which colour?");
    assert_eq!(host.json("/api/attention?harness=codex")["sessions"], json!([]));
    assert_eq!(host.get("/api/events?attention=x", &[]).status_and_error(), "400 badRequest");

    let mut plain = host.get("/api/events", &[]);
    let (_, event) = host.get("/api/events?attention=1", &[]).event_where(|event| event["type"] == "attention");
    assert_eq!(event["event"]["sessionId"], "asking");
    write_session(&sandbox, "later", "Go", answer("opus"));
    assert_eq!([plain.event().1, plain.event().1], [json!({"type": "changed"}), json!({"type": "changed"})]);
    assert_matches_schema("home-event", &event);
}
