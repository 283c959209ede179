//! Tests of the local channel that carries hook payloads and ACP messages from a sender to its listeners, and of the
//! router that assigns them to sessions.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::harness::{Decoder, Harness, Output};
use offshoot_acp_bridge::hooks::{AcpTap, Boundary, Delivery, Listener, Routed, Router, Sender};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::event::TextUpdate;
use offshoot_sdk::limits::{MAX_CHANNEL_BYTES, MAX_LINE_BYTES, MAX_ROUTED_SESSIONS, MAX_TAP_HISTORY_BYTES};
use offshoot_sdk::{AgentId, Body, Event, EventKind, Reducer, Scope, Session, Status};
use serde_json::{Value, json};

use crate::support::{Scratch, at, eventually, outline};

/// Returns a function that waits for the next delivery. It panics after a timeout, so that a test cannot hang.
fn listen(home: &Home) -> impl FnMut() -> Delivery + use<> {
    let deliveries = Listener::bind(home).unwrap();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || futures::executor::block_on_stream(deliveries).try_for_each(|one| sender.send(one)));
    move || receiver.recv_timeout(Duration::from_secs(30)).unwrap()
}

#[test]
fn every_listener_of_the_home_gets_each_hook_in_order() {
    let scratch = Scratch::new();
    let other = Scratch::new();
    let home = Home::at(scratch.path().join("a folder too long for a socket's address ".repeat(4).trim()));
    let kept = Listener::bind(&home).unwrap();
    let mut foreign = listen(&Home::at(other.path()));
    let mut second = listen(&home);
    for number in 0..50 {
        assert_eq!(Sender::new(&home).send(&Delivery::hook("claude", number.to_string()).in_terminal("t1")), 2);
    }
    for (number, first) in futures::executor::block_on_stream(kept).take(50).enumerate() {
        assert_eq!((first.payload(), first.terminal_id()), (number.to_string().as_bytes(), Some("t1")));
        assert_eq!(first, second());
    }
    assert_eq!(Sender::new(&home).listeners(), 1);
    Sender::new(&Home::at(other.path())).send(&Delivery::hook("claude", "its own"));
    assert_eq!(foreign().payload(), b"its own");
}

#[test]
fn a_large_payload_arrives_whole_and_an_overlong_one_not_at_all() {
    let scratch = Scratch::new();
    let home = Home::at(scratch.path());
    let mut next = listen(&home);
    let mut sender = Sender::new(&home);
    let large = "line\n".repeat(1 << 20);
    assert_eq!(sender.send(&Delivery::hook("claude", vec![b'x'; MAX_LINE_BYTES + 1])), 0);
    sender.send(&Delivery::hook("claude", large.clone()));
    // On a busy machine the listener may pause, and the rest goes out with a later delivery.
    while sender.send(&Delivery::hook("claude", "")) == 0 {}
    assert!(next().payload() == large.as_bytes());
}

#[test]
fn sending_to_nobody_creates_nothing_and_a_listener_leaves_nothing() {
    let scratch = Scratch::new();
    let home = Home::at(scratch.path());
    assert_eq!(Sender::new(&home).send(&Delivery::hook("claude", "{}")), 0);
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
    drop(Listener::bind(&home).unwrap());
    let folder = scratch.path().join(".offshoot/listeners");
    assert_eq!(folder.read_dir().unwrap().count(), 0);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o777, 0o700);
}

#[test]
fn a_burst_that_is_larger_than_the_queue_arrives_whole_and_in_each_senders_order() {
    const SENDERS: u8 = 8;
    const PAYLOAD_BYTES: usize = 2 << 20;
    let rounds = (MAX_CHANNEL_BYTES / PAYLOAD_BYTES) as u8 / SENDERS + 2;
    let scratch = Scratch::new();
    let home = Home::at(scratch.path());
    let listener = Listener::bind(&home).unwrap();
    std::thread::scope(|scope| {
        for sender in 0..SENDERS {
            let home = &home;
            scope.spawn(move || {
                for round in 0..rounds {
                    let payload = [sender, round].repeat(PAYLOAD_BYTES / 2);
                    Sender::new(home).send(&Delivery::hook("claude", payload));
                }
            });
        }
    });
    let mut received = [0; SENDERS as usize];
    for delivery in futures::executor::block_on_stream(listener).take(usize::from(SENDERS * rounds)) {
        assert_eq!(delivery.payload().len(), PAYLOAD_BYTES);
        let count = &mut received[usize::from(delivery.payload()[0])];
        assert_eq!(delivery.payload()[1], *count);
        *count += 1;
    }
}

#[test]
fn a_loss_is_a_diagnostic_of_its_session_or_else_of_the_list() {
    let scratch = Scratch::new();
    let monitor = Monitor::new(&scratch.bridge());
    monitor.listen().unwrap();
    let mut sender = Sender::new(scratch.bridge().home());
    let overlong = format!(r#"{{"session_id": "s", "prompt": "{}"}}"#, "x".repeat(MAX_LINE_BYTES));
    assert_eq!(sender.send(&Delivery::hook("claude", overlong)), 0);
    let follower = monitor.open_within("s", Duration::from_secs(30)).unwrap();
    let of_session = || Vec::from_iter(follower.session(&Scope::tree()).diagnostics.iter().map(ToString::to_string));
    eventually(|| of_session() == ["a hook's payload was lost, because it was larger than 32 MiB"]);

    for _ in 0..2 {
        sender.send(&Delivery::hook("claude", r#"{"sess"#).incomplete());
    }
    let of_list = || Vec::from_iter(monitor.sessions("", 0, 10).diagnostics.iter().map(ToString::to_string));
    eventually(|| of_list() == ["a hook's payload was lost, because only a part of it arrived (2 times)"]);
}

#[test]
fn a_proxied_message_that_is_too_large_is_a_diagnostic_of_each_open_session() {
    let scratch = Scratch::new();
    let next = listen(scratch.bridge().home());
    let mut tap = AcpTap::new(scratch.bridge().home());
    open_sessions(&mut tap);
    let message = chunk("b", "Long");
    tap.agent_sent(&[message, vec![b' '; MAX_LINE_BYTES]].concat());
    drop(tap);
    let [a, b] = gather(&scratch, next);
    assert_eq!((a.diagnostics.len(), b.diagnostics.len()), (1, 1));
    assert_eq!(b.diagnostics[0].message, "a message from a proxy was lost, because it was larger than 32 MiB");
}

#[cfg(unix)]
#[test]
fn a_listener_whose_files_are_deleted_is_found_again_and_hears_nothing_twice() {
    let scratch = Scratch::new();
    let home = Home::at(scratch.path());
    let mut next = listen(&home);
    let mut connected = Sender::new(&home);
    connected.send(&Delivery::hook("claude", "before"));
    assert_eq!(next().payload(), b"before");
    std::fs::remove_dir_all(scratch.path().join(".offshoot")).unwrap();
    eventually(|| connected.listeners() == 1);
    assert_eq!(connected.send(&Delivery::hook("claude", "connected")), 1);
    assert_eq!(next().payload(), b"connected");
    Sender::new(&home).send(&Delivery::hook("claude", "new"));
    assert_eq!(next().payload(), b"new");
}

/// A harness whose hook decoder emits the number of payloads that it has received.
#[derive(Debug)]
struct CountingHarness(u32);

impl Harness for CountingHarness {
    fn name(&self) -> &str {
        "counting"
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(Self(0))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(Self(0)))
    }

    fn folder(&self, home: &Home) -> Option<std::path::PathBuf> {
        home.variable("COUNTING_HOME")
    }
}

impl Decoder for CountingHarness {
    fn record(&mut self, _: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        self.0 += 1;
        out.emit(Event::new(AgentId::root(), TextUpdate::assistant(self.0.to_string())));
        Ok(())
    }
}

fn route(router: &mut Router, payload: impl ToString) -> Option<Routed> {
    router.route(&Delivery::hook("counting", payload.to_string()), at(1))
}

#[test]
fn each_recent_session_has_a_decoder_of_its_own() {
    let mut router = Router::new(&Scratch::new().bridge().with_harness(CountingHarness(0)));
    let mut is_nth = |session: &str, count: usize| {
        let event = route(&mut router, json!({"session_id": session})).unwrap().events.pop().unwrap();
        assert_eq!((event.kind, event.at), (EventKind::from(TextUpdate::assistant(count.to_string())), Some(at(1))));
    };
    is_nth("quiet", 1);
    for number in 1..=MAX_ROUTED_SESSIONS {
        is_nth(&number.to_string(), 1);
        is_nth("busy", number);
    }
    is_nth("quiet", 1);
}

#[test]
fn a_payload_needs_a_session_and_a_harness_with_hooks() {
    #[derive(Debug)]
    struct WithoutHooks;
    impl offshoot_acp_bridge::harness::Harness for WithoutHooks {
        fn name(&self) -> &str {
            "plain"
        }
    }
    let mut router = Router::new(&Scratch::new().bridge().with_harness(CountingHarness(0)).with_harness(WithoutHooks));
    let overlong = json!({"session_id": "x".repeat(600)}).to_string();
    for payload in ["", "{", "[]", "null", r#"{"session_id": 7}"#, r#"{"session_id": ""}"#, &overlong] {
        assert!(route(&mut router, payload).is_none(), "{payload}");
    }
    for harness in ["plain", "nobody"] {
        assert!(router.route(&Delivery::hook(harness, r#"{"session_id": "s"}"#), at(1)).is_none());
    }
    let end = route(&mut router, "\u{feff}{\r\n\"session_id\": \"s\", \"hook_event_name\": \"SessionEnd\"}\r\n");
    assert_eq!(end.unwrap().boundary, Some(Boundary::End));
    let of_child = json!({"session_id": "s", "hook_event_name": "SessionEnd", "agent_id": "a"});
    assert_eq!(route(&mut router, of_child).unwrap().boundary, None);
}

#[test]
fn a_transcript_path_is_used_only_inside_the_home_or_a_harness_folder() {
    let scratch = Scratch::new();
    let root = scratch.path().canonicalize().unwrap();
    for name in ["home/s.jsonl", "home/key", "home/folder.jsonl/x", "homely/s.jsonl", "moved/s.jsonl"] {
        scratch.write(name, "");
    }
    let home = Home::at(root.join("home")).with_variable("COUNTING_HOME", root.join("moved"));
    let mut router = Router::new(&Bridge::new(home).with_harness(CountingHarness(0)));
    let mut vet = |path: &Path| route(&mut router, json!({"session_id": "s", "transcript_path": path}))?.transcript;
    for name in ["home/s.jsonl", "home/not/yet.jsonl", "home/old.jsonl.zst", "moved/s.jsonl"] {
        assert_eq!(vet(&root.join(name)), Some(root.join(name)));
    }
    for name in ["home/key", "home/folder.jsonl", "homely/s.jsonl", "home/../homely/s.jsonl", "home/x/../../s.jsonl"] {
        assert_eq!(vet(&root.join(name)), None, "{name}");
    }
    assert_eq!(vet(Path::new("s.jsonl")), None);
    #[cfg(unix)]
    for (link, target, path, expected) in [
        ("home/in.jsonl", "moved/s.jsonl", "home/in.jsonl", Some("moved/s.jsonl")),
        ("home/out.jsonl", "homely/s.jsonl", "home/out.jsonl", None),
        ("home/key.jsonl", "home/key", "home/key.jsonl", None),
        ("home/dangling.jsonl", "homely/later.jsonl", "home/dangling.jsonl", None),
        ("home/door", "homely", "home/door/later.jsonl", None),
    ] {
        std::os::unix::fs::symlink(root.join(target), root.join(link)).unwrap();
        assert_eq!(vet(&root.join(path)), expected.map(|name| root.join(name)), "{path}");
    }
}

fn bytes(message: Value) -> Vec<u8> {
    message.to_string().into_bytes()
}

fn update(session: &str, update: Value) -> Vec<u8> {
    bytes(json!({"method": "session/update", "params": {"sessionId": session, "update": update}}))
}

fn chunk(session: &str, text: &str) -> Vec<u8> {
    update(session, json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}))
}

fn open_sessions(tap: &mut AcpTap) {
    tap.agent_sent(&bytes(json!({"id": 0, "result": {"protocolVersion": 1, "agentInfo": {"name": "codex-acp"}}})));
    for (id, session) in [(1, "a"), (2, "b")] {
        let params = json!({"cwd": format!("/work/{session}"), "mcpServers": [{"env": "SECRET"}]});
        tap.client_sent(&bytes(json!({"id": id, "method": "session/new", "params": params})));
        tap.agent_sent(&bytes(json!({"id": id, "result": {"sessionId": session}})));
    }
    tap.agent_sent(&update("b", json!({"sessionUpdate": "subagent_update", "sessionId": "kid"})));
}

/// Sessions `a` and `b`, once the connection has closed.
fn gather(scratch: &Scratch, mut next: impl FnMut() -> Delivery) -> [Session; 2] {
    let mut router = Router::new(&scratch.bridge());
    let mut reducers = [Reducer::new(), Reducer::new()];
    let mut open = 2;
    while open > 0 {
        let delivery = next();
        assert!(!String::from_utf8_lossy(delivery.payload()).contains("SECRET"));
        let routed = router.route(&delivery, std::time::SystemTime::now().into()).unwrap();
        assert_eq!(routed.harness, "codex");
        open -= usize::from(routed.boundary == Some(Boundary::End));
        reducers[usize::from(routed.session_id == "b")].extend(routed.events);
    }
    reducers.map(|mut reducer| reducer.session())
}

#[test]
fn the_sessions_of_one_connection_stay_apart() {
    let scratch = Scratch::new();
    let next = listen(scratch.bridge().home());
    let mut tap = AcpTap::new(scratch.bridge().home());
    open_sessions(&mut tap);
    tap.client_sent(&bytes(json!({"id": 3, "method": "session/prompt", "params": {"sessionId": "a", "prompt": []}})));
    // The agent's own request has the same id as the prompt.
    tap.agent_sent(&bytes(json!({"id": 3, "method": "fs/read_text_file", "params": {"sessionId": "b"}})));
    tap.client_sent(&bytes(json!({"id": 3, "result": {"content": "SECRET"}})));
    for (session, text) in [("a", "one "), ("kid", "un "), ("a", "two"), ("kid", "deux")] {
        tap.agent_sent(&chunk(session, text));
    }
    tap.agent_sent(b"a banner");
    tap.agent_sent(&bytes(json!({"id": 3, "result": {"stopReason": "end_turn"}})));
    drop(tap);
    let [a, b] = gather(&scratch, next);
    assert_eq!((&*a.id, a.cwd.as_deref(), a.root().status), ("a", Some("/work/a"), Status::Completed));
    assert_eq!(a.root().blocks().last().unwrap().text(), Some("one two"));
    assert_eq!(b.agent("kid").unwrap().blocks()[0].text(), Some("un deux"));
    assert_eq!(outline(&b), "root lost\n  kid lost\n");
}

#[test]
fn a_load_without_a_working_directory_keeps_its_credentials_from_listeners() {
    let scratch = Scratch::new();
    let next = listen(scratch.bridge().home());
    let mut tap = AcpTap::new(scratch.bridge().home());
    tap.agent_sent(&bytes(json!({"id": 0, "result": {"protocolVersion": 1, "agentInfo": {"name": "codex-acp"}}})));
    for (id, method, session) in [(1, "session/load", "a"), (2, "session/resume", "b")] {
        let params = json!({"sessionId": session, "mcpServers": [{"env": "SECRET"}]});
        tap.client_sent(&bytes(json!({"id": id, "method": method, "params": params})));
    }
    drop(tap);
    let [a, b] = gather(&scratch, next);
    assert_eq!([(&*a.id, a.cwd.as_deref()), (&*b.id, b.cwd.as_deref())], [("a", None), ("b", None)]);
}

#[test]
fn a_late_listener_gets_the_tree_and_the_recent_messages() {
    let scratch = Scratch::new();
    let mut tap = AcpTap::new(scratch.bridge().home());
    open_sessions(&mut tap);
    tap.agent_sent(&chunk("kid", &"x".repeat(MAX_TAP_HISTORY_BYTES)));
    tap.agent_sent(&chunk("kid", "recent"));
    let next = listen(scratch.bridge().home());
    drop(tap);
    let [_, b] = gather(&scratch, next);
    assert_eq!((b.cwd.as_deref(), b.agent("kid").unwrap().blocks()[0].text()), (Some("/work/b"), Some("recent")));
}

#[test]
fn listeners_get_questions_and_terminals_but_no_credentials() {
    let scratch = Scratch::new();
    let next = listen(scratch.bridge().home());
    let mut tap = AcpTap::new(scratch.bridge().home());
    let secrets = json!([{"env": "SECRET"}]);
    let call = |id: u64, method: &str, params: Value| json!({"id": id, "method": method, "params": params});
    let result = |id: u64, result: Value| bytes(json!({"id": id, "result": result}));
    tap.agent_sent(&result(0, json!({"protocolVersion": 1, "agentInfo": {"name": "codex-acp"}})));
    tap.client_sent(&bytes(json!([
        call(1, "session/load", json!({"sessionId": "a", "mcpServers": secrets})),
        call(2, "session/fork", json!({"sessionId": "a", "cwd": "/b", "mcpServers": secrets})),
    ])));
    tap.agent_sent(&bytes(json!({"id": 1, "error": {"code": -32602, "message": "Bad", "data": secrets}})));
    tap.agent_sent(&chunk("b", "History"));
    tap.agent_sent(&result(2, json!({"sessionId": "b", "modes": {"currentModeId": "ask"}})));

    let form = json!({"sessionId": "a", "requestedSchema": {"properties": {"name": {"type": "string"}}}});
    tap.agent_sent(&bytes(call(1, "elicitation/create", form)));
    tap.client_sent(&result(
        1,
        json!({"action": "accept", "content": {"name": "Ada", "key": "SECRET"}, "_meta": secrets}),
    ));
    tap.agent_sent(&bytes(call(2, "terminal/create", json!({"sessionId": "a", "env": secrets}))));
    let content = json!([{"type": "terminal", "terminalId": "t"}]);
    tap.agent_sent(&update("a", json!({"sessionUpdate": "tool_call", "toolCallId": "c", "content": content})));
    tap.agent_sent(&bytes(call(3, "terminal/output", json!({"sessionId": "a", "terminalId": "t"}))));
    tap.client_sent(&result(3, json!({"output": "Built"})));
    drop(tap);

    let [a, b] = gather(&scratch, next);
    let Body::Question(question) = &a.root().blocks()[0].body else { panic!() };
    assert_eq!((question.pending, &question.fields[0].answer), (false, &Some(json!("Ada"))));
    assert_eq!(a.root().tool("c").unwrap().output.as_deref(), Some("Built"));
    assert_eq!((b.cwd.as_deref(), b.root().mode.as_deref(), b.root().blocks()[0].at), (Some("/b"), Some("ask"), None));
}

#[test]
fn the_sessions_of_a_proxy_that_is_killed_end() {
    // Relay a tap's deliveries to a second home, through a sender that goes away without a last word.
    let [first, second] = [Scratch::new(), Scratch::new()];
    let mut from_tap = listen(first.bridge().home());
    let next = listen(second.bridge().home());
    let mut tap = AcpTap::new(first.bridge().home());
    open_sessions(&mut tap);
    tap.agent_sent(&bytes(
        json!({"id": 1, "method": "elicitation/create", "params": {"sessionId": "a", "message": "Last"}}),
    ));
    let mut sender = Sender::new(second.bridge().home());
    loop {
        let delivery = from_tap();
        sender.send(&delivery);
        if String::from_utf8_lossy(delivery.payload()).contains("Last") {
            break;
        }
    }
    drop(sender);
    let [a, b] = gather(&second, next);
    assert_eq!((a.root().status, a.root().pending_questions.len()), (Status::Lost, 0));
    assert_eq!(outline(&b), "root lost\n  kid lost\n");
}

#[test]
fn a_session_that_the_editor_closes_ends_before_the_connection_does() {
    let scratch = Scratch::new();
    let next = listen(scratch.bridge().home());
    let mut tap = AcpTap::new(scratch.bridge().home());
    open_sessions(&mut tap);
    tap.client_sent(&bytes(json!({"id": 4, "method": "session/prompt", "params": {"sessionId": "a", "prompt": []}})));
    tap.agent_sent(&chunk("a", "At work"));
    for session in ["a", "b"] {
        tap.client_sent(&bytes(json!({"id": 5, "method": "session/close", "params": {"sessionId": session}})));
        tap.agent_sent(&bytes(json!({"id": 5, "result": {}})));
    }
    let [a, _] = gather(&scratch, next);
    assert_eq!(a.root().status, Status::Cancelled);
}
