//! The questions that the normalizer asks of all dialects, about anything other than one session update.

use super::facts::TurnUsage;
use super::{DIALECTS, Dialect};
use crate::acp::Normalizer;
use crate::acp::wire::Params;
use crate::decode::Lazy;
use crate::ids::AgentId;
use crate::model::{DiffOperation, Tokens};
use crate::time::Timestamp;

/// Returns the harness that an agent's name identifies. If several match, the first in alphabetical order is taken.
pub(in crate::acp) fn harness_of(agent_name: &str) -> Option<&'static str> {
    let agent_name = agent_name.to_ascii_lowercase();
    let harnesses = DIALECTS.iter().filter_map(|dialect| dialect.harness);
    harnesses.filter(|(_, words)| words.iter().any(|word| agent_name.contains(word))).map(|(harness, _)| harness).min()
}

pub(in crate::acp) fn is_launch_tool(name: &str) -> bool {
    DIALECTS.iter().flat_map(|dialect| dialect.launch_tools).any(|known| known.eq_ignore_ascii_case(name))
}

pub(in crate::acp) fn is_question_tool(name: &str) -> bool {
    DIALECTS.iter().any(|dialect| dialect.question_tools.contains(&name))
}

pub(in crate::acp) fn diff_operation(meta: Lazy<'_>) -> Option<DiffOperation> {
    DIALECTS.iter().find_map(|dialect| (dialect.diff_operation)(meta))
}

pub(in crate::acp) fn plan_step_id(meta: Lazy<'_>) -> Option<String> {
    DIALECTS.iter().find_map(|dialect| (dialect.plan_step_id)(meta).filled()).map(String::from)
}

/// Returns the position of `key` among the fields that dialects add to a session update.
#[inline]
pub(in crate::acp) fn update_field_index(key: &str) -> Option<usize> {
    DIALECTS.iter().flat_map(|dialect| dialect.update_fields).position(|known| *known == key)
}

pub(in crate::acp) fn is_subagent_update(tag: &str) -> bool {
    DIALECTS.iter().any(|dialect| dialect.subagent_updates.contains(&tag))
}

pub(in crate::acp) fn is_ignored_update(tag: &str) -> bool {
    DIALECTS.iter().any(|dialect| dialect.ignored_updates.contains(&tag))
}

/// Returns the id of the child that owns a session. By default, that is the session's id.
pub(in crate::acp) fn child_of_session(session: &str) -> &str {
    DIALECTS.iter().find_map(|dialect| (dialect.child_of_session)(session)).unwrap_or(session)
}

pub(in crate::acp) fn launch_of_session(session: &str) -> Option<&str> {
    DIALECTS.iter().find_map(|dialect| (dialect.launch_of_session)(session))
}

/// Returns the id of the launch that a child's first message stands for. By default, that is the message's id.
pub(in crate::acp) fn launch_of_message(message: &str) -> &str {
    DIALECTS.iter().find_map(|dialect| (dialect.launch_of_message)(message)).unwrap_or(message)
}

pub(in crate::acp) fn launch_of_reply(message: &str) -> Option<&str> {
    DIALECTS.iter().find_map(|dialect| (dialect.launch_of_reply)(message))
}

pub(in crate::acp) fn message_time(meta: Lazy<'_>) -> Option<Timestamp> {
    if !meta.is_some() {
        return None;
    }
    DIALECTS.iter().find_map(|dialect| (dialect.message_time)(meta))
}

/// Returns the dialect of the session's harness.
fn of_session(normalizer: &Normalizer) -> Option<&'static Dialect> {
    DIALECTS.iter().find(|dialect| dialect.harness.is_some_and(|(name, _)| normalizer.is_harness(name)))
}

pub(in crate::acp) fn sends_empty_old_text(normalizer: &Normalizer) -> bool {
    of_session(normalizer).is_some_and(|dialect| dialect.sends_empty_old_text)
}

/// Returns the root's own tokens in the usage of a turn, or `None` if the usage does not tell them.
pub(in crate::acp) fn turn_tokens(normalizer: &mut Normalizer, usage: TurnUsage) -> Option<Tokens> {
    match of_session(normalizer).and_then(|dialect| dialect.turn_tokens) {
        Some(turn_tokens) => turn_tokens(normalizer, usage),
        None => Some(usage.tokens),
    }
}

pub(in crate::acp) fn on_method(normalizer: &mut Normalizer, agent: &AgentId, method: &str, params: &Params<'_>) {
    for dialect in DIALECTS {
        (dialect.on_method)(normalizer, agent, method, params);
    }
}

pub(in crate::acp) fn on_envelope(normalizer: &mut Normalizer, kind: &str, data: Lazy<'_>) {
    for dialect in DIALECTS {
        (dialect.on_envelope)(normalizer, kind, data);
    }
}
