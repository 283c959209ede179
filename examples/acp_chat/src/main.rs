//! A terminal chat with any ACP agent, built on the official `agent-client-protocol` crate.
//!
//! This file talks to the agent. `live_session.rs` has what Offshoot needs, and `screen.rs` draws the result.

mod live_session;
mod screen;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    ClientCapabilities, InitializeRequest, LoadSessionRequest, NewSessionRequest, PromptRequest,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
    SessionId, SubagentCapabilities,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{AcpAgent, Agent, Client, Error, on_receive_request};
use anyhow::{Context, bail};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use offshoot_sdk::Scope;
use serde_json::{Value, json};

use crate::live_session::LiveSession;

const USAGE: &str = "usage: offshoot-acp-chat [--resume SESSION_ID] AGENT [ARGUMENT...]";

/// The requests for permission that this client has not answered, by their JSON-RPC ids.
type Responders = Arc<Mutex<HashMap<Value, Responder<RequestPermissionResponse>>>>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (resume, command) = match &arguments[..] {
        [flag, id, command @ ..] if flag == "--resume" && !command.is_empty() => (Some(id.clone()), command),
        [program, ..] if !program.starts_with('-') => (None, &arguments[..]),
        _ => bail!(USAGE),
    };
    let session = LiveSession::new();
    let agent = session.observe(AcpAgent::from_args(command)?);
    let drawing = tokio::spawn(screen::draw_patches(session.patches()));

    let responders = Responders::default();
    let open_requests = responders.clone();
    let outcome = Client
        .v1()
        .on_receive_request(
            async move |_: RequestPermissionRequest, responder, _| {
                // The dialog is drawn from the session, which also says which child asks.
                open_requests.lock().unwrap().insert(json!(responder.id()), responder);
                Ok(())
            },
            on_receive_request!(),
        )
        .connect_with(agent, async |agent| {
            let session_id = open_session(&agent, resume, &session).await?;
            chat(&agent, session_id, &session, &responders).await
        })
        .await;
    session.agent_exited();
    drawing.await??;
    outcome.context("the connection to the agent failed")
}

async fn open_session(
    agent: &ConnectionTo<Agent>,
    resume: Option<String>,
    session: &LiveSession,
) -> Result<SessionId, Error> {
    let capabilities = ClientCapabilities::new().subagents(SubagentCapabilities::new());
    let greeting = InitializeRequest::new(ProtocolVersion::V1).client_capabilities(capabilities);
    agent.send_request(greeting).block_task().await?;
    let cwd = std::env::current_dir().map_err(Error::into_internal_error)?;
    match resume {
        Some(id) => {
            // The files show the history at once, while the agent is still replaying it.
            session.add_files(&id);
            agent.send_request(LoadSessionRequest::new(id.clone(), cwd)).block_task().await?;
            Ok(id.into())
        }
        None => {
            let id = agent.send_request(NewSessionRequest::new(cwd)).block_task().await?.session_id;
            session.add_files(&id.0);
            Ok(id)
        }
    }
}

/// Sends each line that the user types, until the input has ended and the agent has answered every prompt.
async fn chat(
    agent: &ConnectionTo<Agent>,
    session_id: SessionId,
    session: &LiveSession,
    responders: &Responders,
) -> Result<(), Error> {
    let mut lines = typed_lines();
    let mut turns = FuturesUnordered::new();
    loop {
        tokio::select! {
            Some(line) = lines.recv() => {
                if !answer_request(&line, session, responders)? && !line.trim().is_empty() {
                    let prompt = PromptRequest::new(session_id.clone(), vec![line.into()]);
                    turns.push(agent.send_request(prompt).block_task());
                }
            }
            // The session shows how the turn ended, also if it failed.
            Some(_) = turns.next() => {}
            else => return Ok(()),
        }
    }
}

/// Answers the open request with the option whose number the user typed. Returns false if no request is open.
fn answer_request(line: &str, session: &LiveSession, responders: &Responders) -> Result<bool, Error> {
    let tree = session.follower.session(&Scope::tree());
    let Some((_, request)) = screen::open_request(&tree) else { return Ok(false) };
    let option = line.trim().parse::<usize>().ok().and_then(|number| request.options.get(number.checked_sub(1)?));
    if let Some(option) = option
        && let Some(responder) = responders.lock().unwrap().remove(&request.request_id)
    {
        let selected = SelectedPermissionOutcome::new(option.option_id.clone());
        responder.respond(RequestPermissionResponse::new(RequestPermissionOutcome::Selected(selected)))?;
    }
    Ok(true)
}

/// Reads standard input on a thread of its own. A read inside tokio would keep the program from exiting.
fn typed_lines() -> tokio::sync::mpsc::Receiver<String> {
    let (sender, lines) = tokio::sync::mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.blocking_send(line))
    });
    lines
}
