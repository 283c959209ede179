//! Draws the session as plain text: each agent with its conversation, and the request that waits for an answer.

use std::io::Write;

use futures::StreamExt;
use offshoot_acp_bridge::follow::Subscription;
use offshoot_sdk::{Agent, Block, Body, Certainty, Permission, Reducer, Session};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Applies the patches and draws the session again after each batch, until the stream ends.
pub async fn draw_patches(patches: Subscription) -> anyhow::Result<()> {
    let mut session = Reducer::new().into_session();
    let mut batches = patches.ready_chunks(1024);
    while let Some(batch) = batches.next().await {
        for patch in batch {
            session.apply(patch)?;
        }
        // What an agent writes is untrusted, and must not be able to control the terminal.
        let text: String = lines(&session).join("\n").chars().filter(|&c| c == '\n' || !c.is_control()).collect();
        writeln!(std::io::stdout(), "{CLEAR_SCREEN}{text}")?;
    }
    Ok(())
}

/// The first request for permission in the tree, with the agent that asks.
pub fn open_request(session: &Session) -> Option<(&Agent, &Permission)> {
    session.agents.iter().find_map(|agent| Some((agent, agent.pending_permissions.first()?)))
}

fn lines(session: &Session) -> Vec<String> {
    let mut lines = vec![format!("Session {}", session.id)];
    for (depth, agent) in session.walk() {
        let indent = "    ".repeat(depth);
        lines.push(format!("\n{indent}== {}: {}, {} tokens", agent.title, agent.status_label, tokens(agent)));
        lines.extend(agent.blocks().iter().filter_map(describe).map(|line| format!("{indent}{line}")));
    }
    if let Some((agent, request)) = open_request(session) {
        lines.push(format!("\n{} asks for permission: {}", agent.title, request.title.as_deref().unwrap_or_default()));
        lines.extend(request.options.iter().zip(1..).map(|(option, number)| format!("  {number}. {}", option.name)));
    }
    lines.push("\nType a prompt, or the number of an option.".to_owned());
    lines
}

fn tokens(agent: &Agent) -> String {
    match agent.usage.certainty {
        Certainty::Exact => agent.usage.tokens.total().to_string(),
        Certainty::LowerBound => format!("≥{}", agent.usage.tokens.total()),
        _ => "–".to_owned(),
    }
}

fn describe(block: &Block) -> Option<String> {
    Some(match &block.body {
        Body::User(prompt) => format!("> {}", prompt.text),
        Body::Assistant(reply) => reply.text.clone(),
        Body::Notice(notice) | Body::Error(notice) => format!("! {}", notice.text),
        Body::Tool(tool) => {
            let state = tool.detail.as_ref().filter(|detail| !detail.enabled).map(|detail| detail.label.as_str());
            format!("* {} ({})", tool.title.as_deref().unwrap_or("Subagent"), state.unwrap_or(tool.status.as_str()))
        }
        Body::Permission(request) => format!("? {}", request.selected_option_id.as_deref().unwrap_or("no answer")),
        _ => return None,
    })
}
