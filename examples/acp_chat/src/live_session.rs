//! The part of the chat that uses Offshoot: it turns an ACP connection and the agent's files into patches.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use agent_client_protocol::{AcpAgent, LineDirection};
use offshoot_acp_bridge::Bridge;
use offshoot_acp_bridge::follow::{Follower, Subscription};
use offshoot_sdk::{Connection, PatchVersion, Reducer, Scope, SessionEvents, Side, Timestamp};

/// One chat. An app with several chats on one connection keeps a follower for each `session_id`.
#[derive(Clone)]
pub struct LiveSession {
    connection: Arc<Mutex<Connection>>,
    pub follower: Follower,
}

impl LiveSession {
    pub fn new() -> Self {
        Self { connection: Arc::default(), follower: Follower::without_files(Reducer::new()) }
    }

    /// Shows the connection every line that either side sends.
    pub fn observe(&self, agent: AcpAgent) -> AcpAgent {
        let session = self.clone();
        agent.with_debug(move |line, direction| match direction {
            LineDirection::Stdin => session.update(|connection, now| connection.push(Side::Client, line, now)),
            LineDirection::Stdout => session.update(|connection, now| connection.push(Side::Agent, line, now)),
            _ => {}
        })
    }

    /// Adds the agent's files, as soon as they exist. They have what ACP leaves out, such as the children's tokens.
    pub fn add_files(&self, session_id: &str) {
        self.follower.attach(&Bridge::from_env(), session_id, None);
    }

    pub fn patches(&self) -> Subscription {
        self.follower.subscribe(Scope::conversation(), None).patch_version(PatchVersion::V2)
    }

    /// Ends the open requests and marks unfinished agents as lost. The stream of patches then ends.
    pub fn agent_exited(&self) {
        self.update(|connection, now| connection.close(now));
        self.follower.close();
    }

    fn update(&self, read: impl FnOnce(&mut Connection, Timestamp) -> Vec<SessionEvents>) {
        // The lock is held until the events are in the follower, so that those of the two sides stay in order.
        let mut connection = self.connection.lock().expect("no thread panics while it reads a message");
        for session in read(&mut connection, SystemTime::now().into()) {
            self.follower.inject(session.events);
        }
    }
}
