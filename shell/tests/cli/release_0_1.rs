//! Tests that the commands and the stored data of release 0.1 still work. The files are in `tests/release-0.1`.

use std::fs;
use std::path::{Path, PathBuf};

use offshoot_acp_bridge::produce::TranscriptWriter;
use offshoot_sdk::Tokens;
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Where the binary and the home were when release 0.1 installed its hooks.
const OLD_BINARY: &str = "/tmp/offshoot-0.1/offshoot";
const OLD_HOOKS_FILE: &str = "/tmp/offshoot-0.1/home/.codex/hooks.json";

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/release-0.1").join(name)
}

fn cases(name: &str) -> Vec<Value> {
    let lines = fs::read_to_string(released(name)).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// A home with one session of each harness that release 0.1 knew.
fn home() -> Sandbox {
    let sandbox = Sandbox::new();
    for harness in ["claude", "codex", "qwen"] {
        copy_folder(&released("../fixtures").join(harness).join("nested"), sandbox.home());
    }
    sandbox
}

/// Asserts that `new` has everything that `old` has. Objects may have gained fields.
#[track_caller]
fn assert_includes(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(key, old)| assert_includes(&new[key], old, &format!("{place}/{key}")));
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_includes(new, old, place));
        }
        (Value::String(new), Value::String(old)) if old.starts_with("~/") => {
            assert!(Path::new(new).ends_with(&old[2..]), "{place}: {new}");
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn commands_print_the_json_that_they_did() {
    let sandbox = home();
    for case in cases("outputs.jsonl") {
        let args = case["args"].as_str().unwrap();
        let output = sandbox.text(&args.split(' ').collect::<Vec<_>>(), "");
        assert_includes(&serde_json::from_str(&output).unwrap(), &case["output"], args);
    }
}

/// Together with `outputs.jsonl` and the other tests here, these use every command and flag of release 0.1.
#[test]
fn the_other_commands_and_flags_are_accepted() {
    let sandbox = home();
    let recording = fs::read_to_string(released("recording.jsonl")).unwrap();
    let lines = [
        "tree c1a0de00 --cursor",
        "show c1a0de00 -v --now 2026-03-02T00:00:00Z",
        "ls --harness codex -n 1",
        "usage --harness qwen --by session --limit 1",
        "usage --by model",
        "usage --by day",
        "watch - --plain",
        "watch - --json",
        "hooks install --harness claude --dry-run",
        "hook claude",
        "acp",
        "serve --port 0 --allow-origin http://localhost:5173 --exit-with-stdin",
        "demo --port 0 --allow-origin http://localhost:5173 --exit-with-stdin --speed 2",
        "schema",
        "completions bash",
    ];
    for line in lines {
        let input = if line.starts_with("watch") { &recording } else { "" };
        sandbox.text(&line.split(' ').collect::<Vec<_>>(), input);
    }
    sandbox.text(&["proxy", "--record", "log.jsonl", "--", env!("CARGO_BIN_EXE_offshoot"), "acp"], "");
    let schemas = sandbox.text(&["schema", "--list"], "");
    let old_schemas = "event session patch checkpoint hooks-outcome listing usage-report block-page catalog error \
                       home-event resolution session-page session-team task-list team-list";
    for name in old_schemas.split(' ') {
        assert!(schemas.lines().any(|line| line == name), "{name}");
    }
}

#[test]
fn a_cursor_counts_what_came_after_it() {
    let sandbox = home();
    for case in cases("cursors.jsonl") {
        let [id, cursor] = ["session", "cursor"].map(|key| case[key].as_str().unwrap());
        let session = sandbox.json(&["tree", id, "--since", cursor], "");
        let agents = session["agents"].as_array().unwrap().iter();
        let usage = agents.map(|agent| (agent["id"].as_str().unwrap().to_owned(), agent["usage"].clone()));
        assert_includes(&Value::Object(usage.collect()), &case["usage"], id);
    }
}

/// The recording and the transcript tell of the same launch.
#[track_caller]
fn assert_has_the_launch(session: &Value) {
    let root = json!({"blocks": [{"text": "How many tests are there?"}, {"toolCallId": "call-1"}]});
    let child = json!({"title": "Survey the tests", "status": "completed", "report": "Twelve tests."});
    assert_includes(session, &json!({"id": "s1", "agents": [root, child]}), "session");
    assert!(session["diagnostics"].as_array().is_none_or(Vec::is_empty), "{session}");
}

#[test]
fn a_recording_opens() {
    let session = Sandbox::new().json(&["show", released("recording.jsonl").to_str().unwrap()], "");
    assert_has_the_launch(&session);
    assert_eq!(session["agents"][0]["status"], "completed");
}

#[test]
fn a_written_transcript_opens_and_can_be_continued() {
    let sandbox = Sandbox::new();
    copy_folder(&released("transcript"), sandbox.home());
    assert_has_the_launch(&sandbox.json(&["show", "chats/s1.jsonl"], ""));

    let (mut writer, _) = TranscriptWriter::resume(sandbox.home().join("chats/s1.jsonl")).unwrap();
    writer.assistant("There are twelve.", "small-model", Tokens::new(100, 0, 0, 2)).unwrap();
    let root = &sandbox.json(&["show", "chats/s1.jsonl"], "")["agents"][0];
    assert_eq!(root["blocks"][2]["text"], "There are twelve.");
    assert_eq!(root["totalUsage"]["output"], 42);
}

/// A home with the hooks of release 0.1, and the paths of Claude Code's settings, Codex's hooks and Codex's settings.
fn home_with_hooks() -> (Sandbox, [PathBuf; 3]) {
    let sandbox = Sandbox::new();
    let hooks_file = sandbox.home().join(".codex").join("hooks.json");
    let hooks_file = hooks_file.to_str().unwrap().replace('\\', r"\\");
    let files = [".claude/settings.json", ".codex/hooks.json", ".codex/config.toml"].map(|name| {
        let text = fs::read_to_string(released("hooks").join(Path::new(name).file_name().unwrap())).unwrap();
        sandbox.write(name, text.replace(OLD_HOOKS_FILE, &hooks_file))
    });
    (sandbox, files)
}

#[test]
fn hook_entries_are_replaced_by_an_install() {
    let (sandbox, [claude, codex, _]) = home_with_hooks();
    assert!(!sandbox.json(&["hooks", "status"], "").to_string().contains("notInstalled"));
    sandbox.text(&["hooks", "install"], "");
    for (path, stop_entries) in [(claude, 2), (codex, 1)] {
        let text = fs::read_to_string(path).unwrap();
        assert!(!text.contains(OLD_BINARY), "{text}");
        let settings: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), stop_entries);
    }
}

#[test]
fn hook_entries_are_removed_by_an_uninstall_and_the_users_own_stay() {
    let (sandbox, files) = home_with_hooks();
    sandbox.text(&["hooks", "uninstall"], "");
    let [claude, codex, config] = files.map(|path| fs::read_to_string(path).unwrap());
    let own = r#"{"model":"opus","hooks":{"Stop":[{"hooks":[{"type":"command","command":"notify-send done"}]}]}}"#;
    assert_eq!([claude.trim(), codex.trim(), config.trim()], [own, "{}", r#"model = "small""#]);
}

#[cfg(unix)]
#[test]
fn hook_entries_reach_a_listener_after_the_binary_is_upgraded() {
    use offshoot_acp_bridge::Home;
    use offshoot_acp_bridge::hooks::Listener;

    let (sandbox, [claude, codex, _]) = home_with_hooks();
    let mut deliveries = futures::executor::block_on_stream(Listener::bind(&Home::at(sandbox.home())).unwrap());
    let payload = r#"{"hook_event_name":"SubagentStart","session_id":"s1"}"#;
    for path in [claude, codex] {
        let settings: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let line = settings["hooks"]["SubagentStart"][0]["hooks"][0]["command"].as_str().unwrap();
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", &line.replace(OLD_BINARY, "\"$0\""), env!("CARGO_BIN_EXE_offshoot")]);
        shell.env_clear().env("HOME", sandbox.home());
        assert!(shell.stdin(fs::File::open(sandbox.write("payload", payload)).unwrap()).status().unwrap().success());
        assert_eq!(deliveries.next().unwrap().payload(), payload.as_bytes());
    }
}
