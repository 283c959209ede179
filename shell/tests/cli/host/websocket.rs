//! Tests of the event routes over WebSockets: the guards, errors, resuming, the limit and the end of the server.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Error, HandshakeError, Message, WebSocket};

use super::client::{TestHost, assert_matches_schema, eventually};
use super::session_writer::SessionWriter;
use crate::support::Sandbox;

struct Socket(WebSocket<TcpStream>);

impl Socket {
    /// Returns the HTTP status if the handshake is refused.
    fn connect(host: &TestHost, url: &str, token: &str, origin: Option<&str>) -> Result<Self, u16> {
        let mut request = ClientRequestBuilder::new(url.parse().unwrap())
            .with_sub_protocol("offshoot.events")
            .with_sub_protocol(format!("offshoot.token.{token}"));
        if let Some(origin) = origin {
            request = request.with_header("Origin", origin);
        }
        let stream = TcpStream::connect(("127.0.0.1", host.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// Returns the socket and its first message.
    fn open(host: &TestHost, path: &str) -> (Self, Value) {
        let mut socket = Self::connect(host, &format!("ws://localhost{path}"), &host.token, None).unwrap();
        let head = serde_json::from_str(&socket.text().unwrap()).unwrap();
        (socket, head)
    }

    /// Returns the next text that is neither a comment nor a heartbeat, or `None` when the socket has ended.
    fn text(&mut self) -> Option<String> {
        loop {
            if let Message::Text(text) = self.0.read().ok()?
                && !text.starts_with(':')
                && !text.contains(r#""type":"heartbeat""#)
            {
                return Some(text.to_string());
            }
        }
    }
}

#[test]
fn a_handshake_has_the_guards_of_every_request() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &["--allow-origin", "http://localhost:5173"]);
    for path in ["/api/events", "/api/sessions/s1/events"] {
        let refusal = |name: &str, token: &str, origin| {
            Socket::connect(&host, &format!("ws://{name}{path}"), token, origin).err()
        };
        assert_eq!(refusal("localhost", &host.token, Some("http://localhost")), None);
        assert_eq!(refusal("localhost", &host.token, Some("http://localhost:5173")), None);
        assert_eq!(refusal("localhost", &host.token[1..], None), Some(401));
        assert_eq!(refusal("localhost", "", None), Some(401));
        assert_eq!(refusal("localhost", &host.token, Some("http://evil.example")), Some(403));
        assert_eq!(refusal("evil.example", &host.token, None), Some(403));
    }
}

#[test]
fn an_error_is_the_only_message() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    for path in ["/api/sessions/s1/events", "/api/sessions/s1/events?patches=3", "/api/sessions/%FF/events"] {
        let (mut socket, head) = Socket::open(&host, path);
        let over_http = host.get(path, &[]);
        assert_eq!(head, json!({ "status": over_http.status, "body": over_http.json() }));
        assert_eq!(socket.text(), None);
    }
}

#[test]
fn a_socket_resumes_after_the_event_that_it_names() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Hello");
    let host = TestHost::new(&sandbox, &[]);
    let (mut first, head) = Socket::open(&host, "/api/sessions/s1/events?agent=s1");
    assert_eq!(head, json!({ "status": 200 }));
    let snapshot = first.text().unwrap();
    assert!(snapshot.contains(r#""type":"snapshot""#));
    let id = snapshot.lines().find_map(|line| line.strip_prefix("id: ")).unwrap();
    writer.prompt("Again");
    let missed = first.text();
    let (mut second, _) = Socket::open(&host, &format!("/api/sessions/s1/events?agent=s1&lastEventId={id}"));
    assert_eq!(second.text(), missed);
}

#[test]
fn sockets_have_their_own_limit_and_a_closed_one_frees_its_place() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let mut sockets: Vec<_> = (0..512).map(|_| Socket::open(&host, "/api/events")).collect();
    assert!(sockets.iter().all(|(_, head)| head["status"] == 200));
    let (_, refusal) = Socket::open(&host, "/api/events");
    assert_eq!(refusal["status"], 429);
    assert_matches_schema("error", &refusal["body"]);
    assert_eq!(host.get("/api/events", &[]).status, 200);
    sockets.pop();
    eventually("a free place", || (Socket::open(&host, "/api/events").1["status"] == 200).then_some(()));
}

#[test]
fn a_client_that_sends_a_large_message_is_dropped() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let (mut socket, _) = Socket::open(&host, "/api/events");
    socket.0.send(Message::text("x".repeat(4096))).unwrap();
    eventually("the end", || socket.0.read().err());
    assert_eq!(host.get("/api/sessions", &[]).status, 200);
}

#[test]
fn an_open_socket_does_not_keep_the_server_running() {
    let sandbox = Sandbox::new();
    let mut host = TestHost::new(&sandbox, &["--exit-with-stdin"]);
    let (mut socket, _) = Socket::open(&host, "/api/events");
    drop(host.process.stdin.take());
    assert!(eventually("the exit", || host.process.try_wait().unwrap()).success());
    eventually("the end", || socket.0.read().err());
}
