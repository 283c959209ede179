//! Tests of OpenCode's headless output, and of what its plugin sends.

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::hooks::{Boundary, Delivery, HookCommand, HookState, Installer, Router};
use offshoot_sdk::{Certainty, Status};
use serde_json::{Value, json};

use super::script::Write;
use super::*;
use crate::support::{Scratch, eventually, jsonl, outline};

/// The plugin's events for a script's writes.
fn events(script: &Script) -> Vec<Value> {
    let event = |write: &Write| match write {
        Write::Put("part", part) => json!({"type": "message.part.updated", "properties": {"part": part}}),
        Write::Put(table, info) => json!({"type": format!("{table}.updated"), "properties": {"info": info}}),
        Write::RemoveMessage(_) => unreachable!(),
    };
    script.writes.iter().map(event).collect()
}

fn delivery(events: impl Into<Value>) -> Delivery {
    Delivery::hook("opencode", json!({"opencodeSession": ROOT, "events": events.into()}).to_string())
}

#[test]
fn headless_output_has_the_root_and_each_child_that_ended() {
    let is_printed = |part: &Value| match part["type"].as_str().unwrap() {
        "text" => part["time"]["end"].is_number(),
        "tool" => part["state"]["status"] == "completed",
        _ => true,
    };
    let line = |write: &Write| match write {
        Write::Put("part", part) if part["sessionID"] == ROOT && is_printed(part) => {
            Some(json!({"type": part["type"], "timestamp": at(1).millis(), "sessionID": ROOT, "part": part}))
        }
        _ => None,
    };
    let mut lines: Vec<_> = delegation().writes.iter().filter_map(line).collect();
    let home = Scratch::new();
    let session = home.read(home.write("run.jsonl", jsonl(&lines)));
    assert_eq!((&*session.harness, &*session.id), ("opencode", ROOT));
    assert_eq!(outline(&session), "root completed\n  ses_count completed\n");
    let usage = &session.root().total_usage;
    assert_eq!((usage.tokens.output, usage.certainty), (12, Certainty::LowerBound));

    lines.truncate(1);
    lines.push(json!({"type": "error", "timestamp": at(2).millis(), "sessionID": ROOT, "error": {"name": "APIError"}}));
    assert_eq!(home.read(home.write("run.jsonl", jsonl(&lines))).root().status, Status::Failed);
}

#[test]
fn a_log_of_a_plugins_events_gives_the_whole_tree() {
    let lines: Vec<_> =
        events(&delegation()).iter().map(|event| json!({"hook": "event", "input": {"event": event}})).collect();
    let home = Scratch::new();
    let session = home.read(home.write("events.jsonl", jsonl(&lines)));
    assert_eq!(outline(&session), "root completed\n  ses_count completed\n");
    assert_eq!((session.root().total_usage.tokens.output, texts(&session, "ses_count").len()), (15, 2));
}

#[test]
fn the_plugin_adds_streaming_text_and_waits_and_repeats_nothing() {
    let mut script = Script::new();
    script.now = offshoot_sdk::Timestamp::from(std::time::SystemTime::now()).millis() - 10_000;
    script.prompt(ROOT, "Go").reply(ROOT).launch(ROOT, "call", "ses_count").reply("ses_count");
    let text = script.call("ses_count", "rm", "bash", json!({"command": "rm x"})).begin_text("ses_count", "Hello");
    let mut storage = Storage::of(&script, Form::Database);
    let monitor = Monitor::new(&storage.home.bridge());
    let follower = monitor.open(ROOT).unwrap();
    let session = || follower.session(&Scope::full());
    let send = |kind: &str, mut properties: Value| {
        properties["sessionID"] = json!("ses_count");
        assert!(monitor.deliver(&delivery([json!({"type": kind, "properties": properties})])));
    };
    monitor.deliver(&delivery(events(&script)));
    send("message.part.delta", json!({"partID": text["id"], "field": "text", "delta": "Hel"}));
    send(
        "permission.asked",
        json!({"id": "per_1", "permission": "bash", "patterns": ["rm x"], "tool": {"callID": "rm"}}),
    );
    eventually(|| outline(&session()) == "root running\n  ses_count waiting\n");
    assert_eq!(texts(&session(), "ses_count"), ["Count it", "Hel"]);

    send("permission.replied", json!({"requestID": "per_1", "reply": "once"}));
    send("message.part.updated", json!({"part": text}));
    storage.apply(&Write::Put("part", text));
    eventually(|| {
        outline(&session()) == "root running\n  ses_count running\n"
            && texts(&session(), "ses_count") == ["Count it", "Hello"]
    });
    assert_eq!(session().agents[1].blocks().len(), 3);

    monitor.deliver(&Delivery::hook("opencode", json!({"opencodeSession": ROOT, "exited": true}).to_string()));
    eventually(|| outline(&session()) == "root lost\n  ses_count lost\n");
}

#[test]
fn a_delivery_starts_or_prompts_only_its_root() {
    let mut router = Router::new(&Scratch::new().bridge());
    let mut boundary = |kind: &str, properties: Value| {
        router.route(&delivery([json!({"type": kind, "properties": properties})]), at(1)).unwrap().boundary
    };
    assert_eq!(boundary("session.created", json!({"info": {"id": ROOT}})), Some(Boundary::Start));
    assert_eq!(boundary("session.created", json!({"info": {"id": "ses_count", "parentID": ROOT}})), None);
    assert_eq!(
        boundary("session.status", json!({"sessionID": ROOT, "status": {"type": "busy"}})),
        Some(Boundary::Prompt)
    );
    assert!(router.route(&Delivery::hook("opencode", r#"{"session_id": "s"}"#), at(1)).is_none());
}

#[test]
fn the_plugin_is_a_file_of_its_own_that_uninstalling_removes() {
    let home = Scratch::new();
    home.write(".local/share/opencode/opencode.db", "");
    let installer = Installer::new(&home.bridge(), HookCommand::new("app", "/gone/it's \"app\"").arg("hook"));
    assert_eq!(installer.harnesses(), ["opencode"]);
    let report = installer.install("opencode").unwrap();
    assert_eq!(
        (report.state, &report.settings_file),
        (HookState::Installed, &home.path().join(".config/opencode/plugin/app.js"))
    );
    let text = std::fs::read_to_string(&report.settings_file).unwrap();
    assert!(text.contains(r#"const COMMAND = ["/gone/it's \"app\"","hook","opencode"];"#), "{text}");
    assert_eq!(report.missing_program, cfg!(unix).then(|| "/gone/it's \"app\"".into()));
    assert_eq!(installer.uninstall("opencode").unwrap().state, HookState::NotInstalled);
    assert_eq!(home.path().join(".config/opencode").read_dir().unwrap().count(), 0);
}
