//! Tests of the server's access checks, security headers and limits, and of how it starts and stops.

use offshoot_sdk::limits::{MAX_BODY_BYTES, MAX_STREAMS};

use super::client::{TestHost, assert_matches_schema, eventually};
use super::session_writer::SessionWriter;
use crate::support::Sandbox;

const DATA_ROUTES: &[(&str, &str)] = &[
    ("GET", "/api/catalog"),
    ("GET", "/api/events"),
    ("GET", "/api/sessions"),
    ("GET", "/api/sessions/s1"),
    ("GET", "/api/sessions/s1/events"),
    ("GET", "/api/sessions/s1/agents/s1/blocks"),
    ("GET", "/api/sessions/s1/agents/s1/launches/c1"),
    ("GET", "/api/teams"),
    ("GET", "/api/teams/s1/crew"),
    ("GET", "/api/teams/s1/crew/tasks"),
    ("GET", "/api/unknown"),
    ("POST", "/api/hooks/claude"),
    ("DELETE", "/api/sessions"),
];
const OTHER_ROUTES: &[(&str, &str)] =
    &[("GET", "/"), ("GET", "/client/index.js"), ("GET", "/none"), ("OPTIONS", "/api/sessions")];

#[test]
fn data_needs_the_token() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let wrong = [&host.token[1..], &format!("{}0", host.token), &TestHost::new(&sandbox, &[]).token, ""];
    for (method, path) in DATA_ROUTES {
        assert_eq!(
            host.send(method, path, &[("Authorization", "")], b"").status_and_error(),
            "401 unauthorized",
            "{path}"
        );
        for token in wrong {
            assert_eq!(host.send(method, path, &[("Authorization", &format!("Bearer {token}"))], b"").status, 401);
            assert_eq!(host.send(method, &format!("{path}?token={token}"), &[("Authorization", "")], b"").status, 401);
        }
    }
    assert_eq!(host.get(&format!("/api/sessions?token={}", host.token), &[("Authorization", "")]).status, 200);
    assert_eq!(host.get("/api/sessions", &[("Authorization", &format!("bearer {}", host.token))]).status, 200);
}

#[test]
fn a_foreign_host_or_origin_is_refused_on_every_route() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &["--allow-origin", "http://localhost:5173"]);
    let hosts = ["evil.example", "127.0.0.1.evil.example", "localhost:80@evil.example", "evil.example@localhost", ""];
    let origins =
        ["http://evil.example", "null", "http://127.0.0.1:1", "http://localhost:51730", "https://localhost:5173"];
    for (method, path) in DATA_ROUTES.iter().chain(OTHER_ROUTES) {
        for header in hosts.map(|name| ("Host", name)).into_iter().chain(origins.map(|name| ("Origin", name))) {
            let reply = host.send(method, path, &[header], b"");
            assert_eq!(reply.header("access-control-allow-origin"), None);
            assert_eq!(reply.status_and_error(), "403 forbidden", "{path} {header:?}");
        }
    }
    assert_eq!(host.get("/api/sessions", &[("Host", "localhost"), ("Host", "evil.example")]).status, 403);
}

#[test]
fn loopback_names_work_on_a_forwarded_port() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    for name in ["localhost:9000", "127.0.0.1:9000", "[::1]:9000", "[::1]", "LocalHost"] {
        assert_eq!(host.get("/api/sessions", &[("Host", name), ("Origin", &format!("http://{name}"))]).status, 200);
    }
}

#[test]
fn an_allowed_origin_gets_a_preflight_and_still_needs_the_token() {
    let sandbox = Sandbox::new();
    let host =
        TestHost::new(&sandbox, &["--allow-origin", "http://localhost:5173/", "--allow-origin", "tauri://localhost"]);
    for origin in ["http://localhost:5173", "tauri://localhost"] {
        let anonymous = [("Origin", origin), ("Authorization", "")];
        let preflight = host.send("OPTIONS", "/api/sessions/s1/events", &anonymous, b"");
        assert!(preflight.header("access-control-allow-headers").unwrap().contains("Last-Event-ID"));
        let replies = [preflight, host.get("/api/sessions", &anonymous), host.get("/api/sessions", &anonymous[..1])];
        assert!(replies.iter().all(|reply| reply.header("access-control-allow-origin") == Some(origin)));
        assert_eq!(replies.map(|reply| reply.status), [204, 401, 200]);
    }
    for origin in ["*", "null", "localhost:5173", "http://*.example", "http://localhost/app"] {
        assert_eq!(sandbox.run(&["serve", "--allow-origin", origin], "").status.code(), Some(2), "{origin}");
    }
}

#[test]
fn every_answer_forbids_inline_and_remote_content() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    for (method, path) in DATA_ROUTES.iter().chain(OTHER_ROUTES) {
        let reply = host.send(method, path, &[], b"");
        let policy = reply.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none';") && policy.contains("frame-ancestors 'none'"), "{path}");
        assert!(!policy.contains("unsafe") && !policy.contains("http") && !policy.contains('*'));
        assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(reply.header("referrer-policy"), Some("no-referrer"));
    }
}

#[test]
fn markup_in_a_transcript_leaves_only_as_a_json_string() {
    let sandbox = Sandbox::new();
    let text = "<script>go()</script>\r\n\r\ndata: {}\n<img src=x onerror=go()>";
    let mut writer = SessionWriter::create(&sandbox, "s1", "Hello");
    let host = TestHost::new(&sandbox, &[]);
    let mut stream = host.get("/api/sessions/s1/events?agent=s1", &[]);
    stream.event();
    writer.prompt(text);
    assert_eq!(stream.event_where(|patch| patch["type"] == "block").1["block"]["text"], text);
    let page = host.get("/api/sessions/s1/agents/s1/blocks", &[]);
    assert_eq!(page.header("content-type"), Some("application/json"));
    assert_eq!(page.json()["blocks"][1]["text"], text);
}

#[test]
fn neither_an_id_nor_an_address_is_taken_for_a_path() {
    let sandbox = Sandbox::new();
    let path = SessionWriter::create(&sandbox, "s1", "Hello").path.display().to_string().replace(['/', '\\'], "%2F");
    let host = TestHost::new(&sandbox, &[]);
    for path in
        [&format!("/api/sessions/{path}"), "/../../Cargo.toml", "/client/../package.json", "/..%2F..%2FCargo.toml"]
    {
        assert_eq!(host.get(path, &[]).status_and_error(), "404 notFound", "{path}");
    }
}

#[test]
fn a_body_has_a_limit() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let mut payload = br#"{"session_id": "s1", "hook_event_name": "Stop"}"#.to_vec();
    payload.resize(MAX_BODY_BYTES, b' ');
    assert_eq!(host.send("POST", "/api/hooks/claude", &[], &payload).status, 204);
    payload.push(b' ');
    assert_eq!(host.send("POST", "/api/hooks/claude", &[], &payload).status_and_error(), "413 tooLarge");
}

#[test]
fn streams_have_a_limit_and_a_closed_one_frees_its_place() {
    let sandbox = Sandbox::new();
    SessionWriter::create(&sandbox, "s1", "Hello");
    let host = TestHost::new(&sandbox, &[]);
    let paths = ["/api/events", "/api/sessions/s1/events"];
    let mut streams: Vec<_> = paths.iter().cycle().take(MAX_STREAMS).map(|path| host.get(path, &[])).collect();
    assert!(streams.iter().all(|stream| stream.status == 200));
    assert_eq!(paths.map(|path| host.get(path, &[]).status_and_error()), ["429 tooManyStreams"; 2]);
    assert_matches_schema("error", &host.get(paths[0], &[]).json());
    assert_eq!(host.json("/api/sessions/s1")["id"], "s1");
    streams.pop();
    eventually("a free place", || (host.get(paths[1], &[]).status == 200).then_some(()));
}

#[test]
fn a_port_in_use_is_named() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let output = sandbox.run(&["serve", "--port", &host.port.to_string()], "");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8(output.stderr).unwrap().contains(&format!("port {} is in use", host.port)));
}

#[test]
fn the_end_of_standard_input_stops_only_a_sidecar() {
    let sandbox = Sandbox::new();
    let mut plain = TestHost::new(&sandbox, &[]);
    let mut sidecar = TestHost::new(&sandbox, &["--exit-with-stdin"]);
    let _open = sidecar.get("/api/events", &[]);
    drop((plain.process.stdin.take(), sidecar.process.stdin.take()));
    assert!(eventually("the exit", || sidecar.process.try_wait().unwrap()).success());
    assert_eq!(plain.get("/api/sessions", &[]).status, 200);
}
