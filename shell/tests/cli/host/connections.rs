//! Tests that connections which do nothing cannot starve a host that has few file descriptors.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

use super::client::{TestHost, eventually};
use crate::support::Sandbox;

const MAX_OPEN_FILES: usize = 64;
const TRANSCRIPT: &str = ".claude/projects/p/s1.jsonl";

fn prompt(text: &str) -> String {
    let message = serde_json::json!({ "role": "user", "content": text });
    format!("{}\n", serde_json::json!({ "type": "user", "sessionId": "s1", "uuid": text, "message": message }))
}

fn host_with_few_files(sandbox: &Sandbox) -> TestHost {
    sandbox.write(TRANSCRIPT, prompt("first"));
    let script = format!(r#"ulimit -n {MAX_OPEN_FILES} && exec "$0" serve --port 0"#);
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_offshoot")]).env_clear().env("HOME", sandbox.home());
    TestHost::start(&mut command)
}

#[test]
fn idle_connections_give_way_to_requests_and_to_transcripts() {
    let sandbox = Sandbox::new();
    let host = host_with_few_files(&sandbox);
    let mut stream = host.get("/api/sessions/s1/events?agent=root", &[]);
    stream.event();
    let slow_body = |path| {
        let headers = format!("Host: localhost\r\nAuthorization: Bearer {}\r\nContent-Length: 9", host.token);
        format!("POST {path} HTTP/1.1\r\n{headers}\r\nContent-Type: application/json\r\n\r\n{{")
    };
    let beginnings = [
        String::new(),
        "GET / HTTP/1.1\r\n".to_owned(),
        "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".to_owned(),
        slow_body("/parser/markdown"),
        slow_body("/api/markdown"),
    ];
    let mut transcript = std::fs::File::options().append(true).open(sandbox.home().join(TRANSCRIPT)).unwrap();
    for (index, beginning) in beginnings.iter().enumerate() {
        let connect = |_| {
            let mut socket = TcpStream::connect(("127.0.0.1", host.port)).unwrap();
            socket.write_all(beginning.as_bytes()).unwrap();
            socket
        };
        let _idle: Vec<_> = (0..MAX_OPEN_FILES).map(connect).collect();
        assert_eq!(host.json("/api/sessions")["sessions"][0]["id"], "s1", "{beginning}");
        let text = format!("prompt {index}");
        transcript.write_all(prompt(&text).as_bytes()).unwrap();
        stream.event_where(|patch| patch["block"]["text"] == text);
    }
}

#[test]
fn streams_leave_room_for_requests() {
    let sandbox = Sandbox::new();
    let host = host_with_few_files(&sandbox);
    let open = || Some(host.get("/api/sessions/s1/events", &[])).filter(|stream| stream.status == 200);
    let mut streams: Vec<_> = std::iter::from_fn(open).collect();
    assert!((MAX_OPEN_FILES / 2..MAX_OPEN_FILES).contains(&streams.len()));
    assert_eq!(host.get("/api/events", &[]).status_and_error(), "429 tooManyStreams");
    assert_eq!(host.json("/api/sessions/s1")["id"], "s1");
    streams.pop();
    eventually("a free place", open);
}

#[test]
fn a_large_reply_that_is_being_read_is_not_closed_for_idle_connections() {
    let sandbox = Sandbox::new();
    let host = host_with_few_files(&sandbox);
    // The prompt is far larger than the buffers of a socket, so most of the reply is unsent at first.
    let text = "word ".repeat(1_000_000);
    sandbox.write(".claude/projects/p/s2.jsonl", prompt(&text).replace("s1", "s2"));
    let reply = host.get("/api/sessions/s2/agents/root/blocks", &[]);
    let _idle: Vec<_> = (0..MAX_OPEN_FILES).map(|_| TcpStream::connect(("127.0.0.1", host.port)).unwrap()).collect();
    host.json("/api/sessions");
    assert_eq!(reply.json()["blocks"][0]["text"].as_str().map(|text| text.matches("word").count()), Some(1_000_000));
}
