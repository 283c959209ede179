//! Reduces a session to the part that a strategy must reproduce, and finds the first difference between two such parts.

use offshoot_sdk::{AgentId, Body, DiagnosticKind, Scope, Session};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::failure::Problem;

/// How many characters of a differing value a message shows.
const SHOWN_CHARS: usize = 400;

/// The part of a session that is the same whether it was read finished or as it grew.
pub(super) fn live_part(mut session: Session, has_times: bool) -> Session {
    session.diagnostics.retain(|diagnostic| diagnostic.kind != DiagnosticKind::Missing);
    session.diagnostics.sort_by(|a, b| (&a.file, a.line, &a.message).cmp(&(&b.file, b.line, &b.message)));
    if !has_times {
        for agent in &mut session.agents {
            agent.started_at = None;
            agent.ended_at = None;
            agent.last_activity_at = None;
        }
    }
    session
}

/// What a read at `scope` must give, worked out from the full session.
pub(super) fn project(full: &Session, scope: &Scope) -> Session {
    let mut session = full.clone();
    for agent in &mut session.agents {
        let id = if agent.parent_id.is_none() { AgentId::root() } else { agent.id.clone() };
        if !scope.wants_blocks(&id) {
            agent.blocks = None;
        } else if !scope.wants_raw(&id) {
            for block in agent.blocks.iter_mut().flatten() {
                if let Body::Tool(tool) = &mut block.body {
                    tool.shorten();
                }
            }
        }
    }
    session
}

/// The part of a session that [`Scope::usage`] promises. The agents are keyed by id, because that scope need not give
/// their order, or the agents that used no tokens. For that reason, the total is compared without its certainty.
pub(super) fn usage_part(session: &Session) -> Value {
    let mut agents = Map::new();
    for agent in session.agents.iter().filter(|agent| agent.usage.tokens.total() > 0) {
        let fields = json!({"kind": agent.kind, "agentType": agent.agent_type, "usage": agent.usage});
        agents.insert(agent.id.to_string(), fields);
    }
    json!({"agents": agents, "totalUsage": session.root().total_usage.tokens})
}

/// Checks that two values have the same JSON.
pub(super) fn expect_same<T: Serialize + PartialEq>(expected: &T, found: &T) -> Result<(), Problem> {
    if expected == found {
        return Ok(());
    }
    compare("$", Some(&serde_json::to_value(expected)?), Some(&serde_json::to_value(found)?))
}

/// Compares the values at `path`. `None` stands for a key or an index that one side does not have.
fn compare(path: &str, expected: Option<&Value>, found: Option<&Value>) -> Result<(), Problem> {
    match (expected, found) {
        _ if expected == found => Ok(()),
        (Some(Value::Object(expected)), Some(Value::Object(found))) => {
            let mut keys = expected.keys().chain(found.keys());
            keys.try_for_each(|key| compare(&format!("{path}.{key}"), expected.get(key), found.get(key)))
        }
        (Some(Value::Array(expected)), Some(Value::Array(found))) => {
            let mut indexes = 0..expected.len().max(found.len());
            indexes.try_for_each(|index| compare(&format!("{path}[{index}]"), expected.get(index), found.get(index)))
        }
        _ => {
            let message = format!("`{path}` is {}, but reading it whole gives {}", show(found), show(expected));
            Err(Problem { path: Some(path.to_owned()), message })
        }
    }
}

fn show(value: Option<&Value>) -> String {
    let Some(value) = value else { return "nothing".to_owned() };
    let text = value.to_string();
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
