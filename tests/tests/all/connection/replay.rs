//! Replays, resumes, second connections, and the echo of a prompt: all that must be shown or counted once.

use offshoot_sdk::{Event, EventKind, Side, Status};
use serde_json::{Value, json};

use super::{Frontend, text};
use crate::support::at;

impl Frontend {
    fn load(&mut self, id: u64) {
        self.request(Side::Client, id, "session/load", json!({"sessionId": "s"}));
    }

    fn echo(&mut self, words: &str) {
        self.update("user_message_chunk", json!({"content": text(words)}));
    }

    /// The events so far that mark replays and turns, and the texts between them.
    fn markers(&self) -> Vec<&str> {
        let markers = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::ReplayStarted => Some("replay"),
            EventKind::Resumed => Some("resumed"),
            EventKind::TurnStarted => Some("turn"),
            EventKind::Text(update) => Some(&*update.text),
            _ => None,
        });
        markers.collect()
    }
}

#[test]
fn a_second_connection_shows_and_counts_each_turn_once() {
    let stop = json!({"stopReason": "end_turn", "usage": {"inputTokens": 1000, "outputTokens": 100}});
    for method in ["session/load", "session/resume"] {
        let mut frontend = Frontend::prompted(1);
        frontend.say("s", "Done");
        frontend.answer(Side::Agent, 2, stop.clone());
        frontend.reconnect();
        frontend.request(Side::Client, 1, method, json!({"sessionId": "s"}));
        if method == "session/load" {
            frontend.echo("Go");
            frontend.say("s", "Done");
        }
        frontend.answer(Side::Agent, 1, Value::Null);
        frontend.prompt(2, "s", "Go");
        frontend.say("s", "Done");
        frontend.answer(Side::Agent, 2, stop.clone());
        assert_eq!(frontend.texts("s"), ["Go", "Done", "Go", "Done"]);
        assert_eq!((frontend.root().usage.tokens.output, frontend.root().turns.len()), (200, 2));
    }
}

#[test]
fn replayed_usage_is_not_counted_again() {
    let spend = |frontend: &mut Frontend, tokens: u64| {
        let meta = json!({"usage": {"inputTokens": 10, "outputTokens": tokens}});
        frontend.update("agent_message_chunk", json!({"content": text(""), "_meta": meta}));
    };
    for replays_usage in [true, false] {
        let mut frontend = Frontend::prompted(1);
        spend(&mut frontend, 2);
        spend(&mut frontend, 3);
        frontend.reconnect();
        frontend.load(1);
        if replays_usage {
            spend(&mut frontend, 5);
        }
        frontend.answer(Side::Agent, 1, json!({}));
        frontend.prompt(2, "s", "Again");
        spend(&mut frontend, 5);
        assert_eq!(frontend.root().usage.tokens.output, 10);
    }
}

#[test]
fn a_replayed_child_that_is_named_after_its_launch_is_the_same_child() {
    let spawn = |frontend: &mut Frontend, child: &str| {
        frontend.update("subagent_spawned", json!({"subagentSessionId": child}));
        let tag = json!({"claudeCode": {"parentToolUseId": "c"}});
        frontend.update_of(child, "agent_message_chunk", json!({"content": text("Hi"), "_meta": tag}));
    };
    let mut frontend = Frontend::prompted(1);
    spawn(&mut frontend, "kid");
    frontend.reconnect();
    frontend.load(1);
    spawn(&mut frontend, "s:replay-subagent:c");
    frontend.answer(Side::Agent, 1, json!({}));
    let session = frontend.session("s");
    assert_eq!((session.agents.len(), &*session.agents[1].id, session.agents[1].blocks().len()), (2, "kid", 1));
}

#[test]
fn a_child_that_repeats_its_task_shows_it_once() {
    for is_replay in [false, true] {
        let mut frontend = Frontend::new(1);
        if is_replay {
            frontend.load(2);
        }
        frontend.update("subagent_spawned", json!({"subagentSessionId": "kid", "task": "Count"}));
        frontend.update_of("kid", "user_message_chunk", json!({"content": text("Count")}));
        frontend.say("kid", "Three");
        frontend.update_of("kid", "user_message_chunk", json!({"content": text("Count")}));
        let session = frontend.session("s");
        let texts: Vec<_> = session.agents[1].blocks().iter().filter_map(|block| block.text()).collect();
        assert_eq!(texts, ["Count", "Three", "Count"]);
    }
}

#[test]
fn a_childs_reply_is_the_output_of_its_launch() {
    let mut frontend = Frontend::prompted(1);
    frontend.update("subagent_update", json!({"sessionId": "kid", "state": {"state": "running"}}));
    for (id, from, to, words) in [("c", "s", "kid", "Count"), ("c:reply", "kid", "s", "Three")] {
        let message =
            json!({"messageId": id, "senderSessionId": from, "recipientSessionId": to, "content": [text(words)]});
        frontend.update("session_message", message);
    }
    assert_eq!(frontend.tool("c").output.as_deref(), Some("Three"));
    assert_eq!(frontend.texts("s"), ["Go"]);
}

#[test]
fn a_session_is_idle_until_its_first_prompt() {
    let mut created = Frontend::new(1);
    let mut resumed = Frontend::default();
    resumed.request(Side::Client, 1, "session/resume", json!({"sessionId": "s", "cwd": "/s"}));
    resumed.answer(Side::Agent, 1, json!({}));
    for frontend in [&mut created, &mut resumed] {
        assert_eq!((frontend.root().status, frontend.root().turns.len()), (Status::Completed, 0));
        frontend.prompt(2, "s", "Go");
        assert_eq!(frontend.root().status, Status::Running);
    }
}

#[test]
fn opening_a_session_that_was_killed_does_not_make_it_run() {
    for (method, has_files) in [("session/load", false), ("session/load", true), ("session/resume", true)] {
        let mut frontend = Frontend::default();
        if has_files {
            let started = Event::new("root", EventKind::TurnStarted).at(at(0));
            frontend.reducers.entry("s".to_owned()).or_default().apply(started);
        }
        frontend.seconds = 60;
        frontend.request(Side::Client, 1, method, json!({"sessionId": "s", "cwd": "/s"}));
        if method == "session/load" {
            frontend.echo("Go");
            frontend.call("build", json!({"title": "make", "status": "in_progress"}));
        }
        frontend.answer(Side::Agent, 1, json!({}));
        assert_eq!(frontend.root().status, Status::Lost, "{method}, {has_files}");
        frontend.say("s", "It is built");
        assert_eq!(frontend.root().status, Status::Running);
    }
}

#[test]
fn the_state_that_a_resume_repeats_is_no_new_turn() {
    let idle = json!({"state": "idle", "stopReason": "end_turn", "usage": {"outputTokens": 7}});
    let mut frontend = Frontend::prompted(2);
    frontend.update("state_update", idle.clone());
    frontend.update("state_update", idle.clone());
    let before = frontend.root();
    frontend.reconnect();
    frontend.request(Side::Client, 1, "session/resume", json!({"sessionId": "s"}));
    frontend.update("state_update", idle);
    frontend.answer(Side::Agent, 1, json!({}));
    assert_eq!((frontend.root().usage.tokens.output, frontend.root().turns), (7, before.turns));
}

#[test]
fn an_agent_that_is_still_at_work_says_so_before_its_response() {
    for sends_marker in [true, false] {
        let mut frontend = Frontend::default();
        frontend.request(Side::Client, 1, "session/resume", json!({"sessionId": "s", "replayFrom": {"type": "start"}}));
        frontend.update("state_update", json!({"state": "idle", "stopReason": "end_turn"}));
        if sends_marker {
            frontend.update("replay_complete", json!({}));
        }
        frontend.update("state_update", json!({"state": "running"}));
        frontend.answer(Side::Agent, 1, json!({}));
        assert_eq!(frontend.root().status, Status::Running);
    }
}

#[test]
fn a_replay_ends_only_with_its_own_response_or_its_marker() {
    let endings: [fn(&mut Frontend); 3] = [
        |frontend| frontend.answer(Side::Agent, 1, json!({})),
        |frontend| frontend.fail(Side::Agent, 1),
        |frontend| frontend.update("replay_complete", json!({})),
    ];
    for end in endings {
        let mut frontend = Frontend::default();
        frontend.load(1);
        frontend.request(Side::Client, 2, "session/set_title", json!({"sessionId": "s"}));
        frontend.answer(Side::Agent, 2, json!({}));
        frontend.answer(Side::Agent, 9, json!({}));
        frontend.answer(Side::Client, 1, json!({}));
        frontend.prompt(3, "s", "New");
        frontend.say("s", "Old");
        end(&mut frontend);
        assert_eq!(frontend.markers(), ["replay", "Old", "resumed", "turn", "New"]);
        assert_eq!(frontend.root().status, Status::Running);
    }
}

#[test]
fn replayed_blocks_have_only_the_times_that_they_state() {
    let mut frontend = Frontend::default();
    frontend.load(1);
    frontend.update("user_message_chunk", json!({"content": text("Timed"), "_meta": {"timestamp": 1000}}));
    frontend.say("s", "Untimed");
    frontend.answer(Side::Agent, 1, json!({}));
    let times: Vec<_> = frontend.root().blocks().iter().map(|block| block.at.map(|at| at.millis())).collect();
    assert_eq!(times, [Some(1000), None]);
    let status = frontend.events.iter().find(|event| matches!(event.kind, EventKind::Status(_))).unwrap();
    assert!(status.copied && status.at.is_some());
}

#[test]
fn a_fork_is_a_session_of_its_own_and_may_replay_its_origin() {
    let mut frontend = Frontend::prompted(1);
    frontend.events.clear();
    frontend.request(Side::Client, 3, "session/fork", json!({"sessionId": "s", "cwd": "/f"}));
    frontend.say("f", "Old");
    frontend.answer(Side::Agent, 3, json!({"sessionId": "f"}));
    assert_eq!(frontend.markers(), ["replay", "Old", "resumed"]);
    assert_eq!((frontend.session("f").cwd, frontend.root().cwd), (Some("/f".into()), Some("/s".into())));
}

#[test]
fn a_prompt_during_a_turn_starts_no_other() {
    let mut frontend = Frontend::prompted(1);
    frontend.prompt(3, "s", "Also");
    frontend.echo("Go");
    frontend.echo("Also");
    assert_eq!(frontend.markers(), ["turn", "Go", "Also"]);
}

#[test]
fn the_echo_of_a_prompt_is_skipped_in_any_form() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA"});
    let blocks = json!([text("Look at"), image, text("this")]);
    let chunk = |content: Value| ("user_message_chunk", json!({"content": content}));
    for echoes in [
        vec![chunk(text("Look at")), chunk(image.clone()), chunk(text("this"))],
        vec![chunk(text("Lo")), chunk(text("ok at\n[image]\nth")), chunk(text("is"))],
        vec![("user_message", json!({"messageId": "m", "content": blocks})); 2],
    ] {
        let mut frontend = Frontend::new(2);
        frontend.request(Side::Client, 2, "session/prompt", json!({"sessionId": "s", "prompt": blocks}));
        for (kind, fields) in echoes {
            frontend.update(kind, fields);
        }
        frontend.echo("this");
        assert_eq!(frontend.texts("s"), ["Look at\n[image]\nthis", "this"]);
    }

    let mut frontend = Frontend::prompted(2);
    frontend.answer(Side::Agent, 2, json!({"messageId": "m"}));
    frontend.update("user_message_chunk", json!({"messageId": "m", "content": text("Go, reworded")}));
    frontend.update("user_message_chunk", json!({"messageId": "other", "content": text("Go")}));
    assert_eq!(frontend.texts("s"), ["Go", "Go"]);
}

#[test]
fn a_replay_does_not_change_an_outcome_that_was_seen_live() {
    let report = |frontend: &mut Frontend, reason: &str| {
        frontend
            .update("subagent_update", json!({"sessionId": "kid", "state": {"state": "idle", "stopReason": reason}}));
    };
    let mut frontend = Frontend::prompted(1);
    report(&mut frontend, "error");
    frontend.reconnect();
    frontend.load(1);
    report(&mut frontend, "cancelled");
    frontend.answer(Side::Agent, 1, json!({}));
    assert_eq!(frontend.session("s").agents[1].status, Status::Failed);
}
