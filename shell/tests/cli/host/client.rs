//! Test helpers that start the server and send it requests, including invalid ones. The client uses HTTP/1.0, so that
//! it does not have to decode chunked bodies.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::Sandbox;

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct TestHost {
    pub process: Child,
    pub port: u16,
    pub token: String,
}

pub struct HttpResponse {
    pub status: u16,
    head: String,
    body: BufReader<TcpStream>,
}

impl TestHost {
    pub fn new(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::start(sandbox.command(&["serve", "--port", "0"]).args(flags))
    }

    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, token) = line.strip_prefix("http://127.0.0.1:").unwrap().split_once("/?token=").unwrap();
        Self { process, port: port.parse().unwrap(), token: token.to_owned() }
    }

    /// Sends a request. `headers` override the default headers of the same name, and an empty value omits the header.
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> HttpResponse {
        let host = format!("127.0.0.1:{}", self.port);
        let bearer = format!("Bearer {}", self.token);
        let length = body.len().to_string();
        let usual = [("Host", &*host), ("Authorization", &bearer), ("Content-Length", &length)];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(other, _)| other != name));
        let lines = usual.chain(headers).filter(|(_, value)| !value.is_empty());
        let head: String = lines.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream.write_all(&[format!("{method} {path} HTTP/1.0\r\n{head}\r\n").as_bytes(), body].concat()).unwrap();
        let mut body = BufReader::new(stream);
        let mut head = String::new();
        while body.read_line(&mut head).unwrap() > 2 {}
        HttpResponse { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> HttpResponse {
        self.send("GET", path, headers, b"")
    }

    pub fn json(&self, path: &str) -> Value {
        let reply = self.get(path, &[]);
        let status = reply.status;
        let body = reply.json();
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// Repeats the request until its JSON body satisfies `predicate`.
    pub fn json_when(&self, path: &str, predicate: impl Fn(&Value) -> bool) -> Value {
        eventually(path, || Some(self.get(path, &[]).json()).filter(&predicate))
    }
}

impl Drop for TestHost {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl HttpResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(mut self) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        text
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// Returns the status code and the kind of an error response, such as `404 notFound`.
    pub fn status_and_error(self) -> String {
        format!("{} {}", { self.status }, self.json()["error"].as_str().unwrap())
    }

    /// Returns the id and the data of the next event that is not a heartbeat.
    pub fn event(&mut self) -> (String, Value) {
        let mut id = String::new();
        let started = Instant::now();
        for line in self.body.by_ref().lines().map(Result::unwrap) {
            assert!(started.elapsed() < TIMEOUT, "only heartbeats came");
            match line.split_once(": ") {
                Some(("id", value)) => id = value.to_owned(),
                Some(("data", data)) if !data.contains(r#""type":"heartbeat""#) => {
                    return (id, serde_json::from_str(data).unwrap());
                }
                _ => {}
            }
        }
        panic!("the stream ended");
    }

    pub fn event_where(&mut self, predicate: impl Fn(&Value) -> bool) -> (String, Value) {
        std::iter::repeat_with(|| self.event()).find(|(_, data)| predicate(data)).unwrap()
    }
}

pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Some(result) => return result,
            None => assert!(started.elapsed() < TIMEOUT, "waited in vain for {what}"),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Checks a body against the schema that the binary prints for it.
pub fn assert_matches_schema(schema: &str, body: &Value) {
    let schema = serde_json::from_str(&Sandbox::new().text(&["schema", schema], "")).unwrap();
    jsonschema::validate(&schema, body).unwrap();
}
