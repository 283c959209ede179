//! The soak test's HTTP client. It builds a session from one snapshot, one page of blocks and the patches that follow,
//! and then compares the result with the host's session.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use offshoot_acp_bridge::follow::BlockPage;
use offshoot_sdk::{Block, Change, Patch, Session};
use serde_json::{Value, from_str, from_value};

use crate::Result;
use crate::writer::FINAL_TEXT;

/// How long to wait for data before failing. This is twice the longest pause between heartbeats.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct HostAddress {
    host: String,
    token: String,
}

#[derive(Default)]
pub struct StreamStats {
    pub patches: usize,
    pub resumes: usize,
    pub blocks: usize,
}

impl HostAddress {
    pub fn parse(url: &str) -> Option<Self> {
        let (host, token) = url.strip_prefix("http://")?.split_once("/?token=")?;
        Some(Self { host: host.to_owned(), token: token.to_owned() })
    }

    pub fn get(&self, path: &str, last_id: &str) -> Result<BufReader<TcpStream>> {
        self.request(&format!("GET {path}"), &format!("Last-Event-ID: {last_id}"), "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<()> {
        let body = body.to_string();
        let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
        self.request(&format!("POST {path}"), &headers, &body).map(drop)
    }

    fn request(&self, request: &str, headers: &str, body: &str) -> Result<BufReader<TcpStream>> {
        let Self { host, token } = self;
        let mut stream = TcpStream::connect(host)?;
        stream.set_read_timeout(Some(IDLE_TIMEOUT))?;
        let headers = format!("Host: {host}\r\nAuthorization: Bearer {token}\r\n{headers}\r\n");
        stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n{body}").as_bytes())?;
        let mut reply = BufReader::new(stream);
        let mut head = String::new();
        // The headers end with an empty line, which is two bytes long.
        while reply.read_line(&mut head)? > 2 {}
        if head.starts_with("HTTP/1.0 2") { Ok(reply) } else { Err(format!("{request}: {head}").into()) }
    }

    pub fn json(&self, path: &str) -> Result<Value> {
        Ok(serde_json::from_reader(self.get(path, "")?)?)
    }

    /// Fetches one page of the root's blocks, beginning at index `start`.
    fn page(&self, session: &str, start: usize) -> Result<BlockPage> {
        Ok(from_value(
            self.json(&format!("/api/sessions/{session}/agents/{session}/blocks?start={start}&limit=1000"))?,
        )?)
    }
}

/// A session's stream of server-sent events. Setting `reply` to `None` makes the next read reconnect from `last_id`.
struct PatchStream<'a> {
    address: &'a HostAddress,
    path: String,
    last_id: String,
    reply: Option<BufReader<TcpStream>>,
}

impl PatchStream<'_> {
    fn next(&mut self) -> Result<Patch> {
        let reply = match &mut self.reply {
            Some(reply) => reply,
            None => self.reply.insert(self.address.get(&self.path, &self.last_id)?),
        };
        for line in reply.lines() {
            match line?.split_once(": ") {
                Some(("id", id)) => self.last_id = id.to_owned(),
                Some(("data", data)) => return Ok(from_str(data)?),
                _ => {}
            }
        }
        Err("the stream ended".into())
    }
}

/// Follows a session until its final block has arrived, and reconnects after every `reconnect_after` patches.
///
/// Fails if patches stop or arrive out of order, if the host sends a second snapshot, or if the patched session differs
/// from the host's.
pub fn follow(address: &HostAddress, id: &str, reconnect_after: usize) -> Result<StreamStats> {
    let path = format!("/api/sessions/{id}/events?agent={id}");
    let mut events = PatchStream { address, path, last_id: String::new(), reply: None };
    let mut stats = StreamStats::default();
    let first = events.next()?;
    let Change::Snapshot { mut session, .. } = first.change else { return Err("no snapshot came first".into()) };
    let page = address.page(id, 0)?;
    let mut seq = first.seq;
    let mut last_patch_at = Instant::now();
    session.agents[0].blocks = Some(page.blocks);
    loop {
        let patch = events.next()?;
        match patch.change {
            // The host sends a heartbeat only when it has nothing else to send, so all patches have arrived.
            Change::Heartbeat(_) if session.root().blocks().last().and_then(Block::text) == Some(FINAL_TEXT) => break,
            Change::Heartbeat(_) if last_patch_at.elapsed() < IDLE_TIMEOUT => continue,
            Change::Heartbeat(_) => return Err(format!("{id}: patches stopped after {seq}").into()),
            Change::Snapshot { .. } => return Err(format!("{id}: a snapshot replaced the patches after {seq}").into()),
            _ if patch.seq <= seq => return Err(format!("{id}: patch {} came after {seq}", patch.seq).into()),
            Change::Block { .. } | Change::Text { .. } if patch.seq <= page.seq => continue,
            _ => {
                seq = patch.seq;
                last_patch_at = Instant::now();
            }
        }
        session.apply(patch)?;
        stats.patches += 1;
        if stats.patches.is_multiple_of(reconnect_after) {
            events.reply = None;
            stats.resumes += 1;
        }
    }
    stats.blocks = session.root().blocks().len();
    if *session == fetch_whole_session(address, id)? {
        Ok(stats)
    } else {
        Err(format!("{id}: the patches do not add up").into())
    }
}

fn fetch_whole_session(address: &HostAddress, id: &str) -> Result<Session> {
    let mut session: Session = from_value(address.json(&format!("/api/sessions/{id}"))?)?;
    let blocks = session.agents[0].blocks.insert(Vec::new());
    loop {
        let page = address.page(id, blocks.len())?;
        blocks.extend(page.blocks);
        if blocks.len() == page.total {
            return Ok(session);
        }
    }
}
