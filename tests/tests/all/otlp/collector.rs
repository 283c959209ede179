//! A collector on loopback that keeps what it receives, and gives the answers that a test has prepared.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

pub struct Collector {
    pub url: String,
    received: Receiver<Received>,
}

pub struct Received {
    pub path: String,
    /// The names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

/// An HTTP response. `head` is the status, and may go on with lines of headers.
pub fn answer(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!("HTTP/1.1 {head}\nConnection: close\nContent-Length: {}\n\n", body.len());
    [head.replace('\n', "\r\n").as_bytes(), body].concat()
}

pub fn spans_of(request: &Value) -> Vec<Value> {
    request["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap().clone()
}

impl Collector {
    /// Starts a collector that gives these answers first, and then accepts everything.
    pub fn start(answers: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, received) = mpsc::channel();
        std::thread::spawn(move || {
            let mut answers = answers.into_iter();
            for mut stream in listener.incoming().flatten() {
                sender.send(read_request(&stream)).unwrap();
                stream.write_all(&answers.next().unwrap_or_else(|| answer("200 OK", ""))).unwrap();
            }
        });
        Self { url, received }
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Received> {
        self.received.try_iter().collect()
    }

    /// The spans in those requests, which must be JSON.
    pub fn spans(&self) -> Vec<Value> {
        self.requests().iter().flat_map(|request| spans_of(&serde_json::from_slice(&request.body).unwrap())).collect()
    }
}

fn read_request(stream: &TcpStream) -> Received {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let path = lines.next().unwrap().split(' ').nth(1).unwrap().to_owned();
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Received { path, headers, body }
}
