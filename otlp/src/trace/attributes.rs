//! The attributes that every trace has. They hold ids, names and numbers, and never conversation text.

use offshoot_sdk::{Agent, AgentKind, Certainty, Request, Session, Tool};
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;

use super::span::Span;

/// How a model's name begins, and the conventions' name of the company that serves it.
const PROVIDERS: &[(&str, &str)] = &[
    ("claude", "anthropic"),
    ("gpt", "openai"),
    ("codex", "openai"),
    ("o1", "openai"),
    ("o3", "openai"),
    ("o4", "openai"),
    ("gemini", "gcp.gemini"),
    ("grok", "x_ai"),
    ("deepseek", "deepseek"),
    ("mistral", "mistral_ai"),
    ("devstral", "mistral_ai"),
    ("codestral", "mistral_ai"),
    ("kimi", "moonshot_ai"),
    ("qwen", "alibaba_cloud"),
];

pub(super) fn of_session(span: &mut Span, session: &Session) {
    span.text("gen_ai.workflow.name", session.harness.as_str());
    span.text("session.id", session.id.as_str());
    span.text("offshoot.harness", session.harness.as_str());
    span.text("offshoot.usage.certainty", certainty_name(session.root().total_usage.certainty));
}

/// A turn has no `gen_ai.usage.*`. Back ends add that up over all spans, and would count each request twice.
pub(super) fn of_turn(span: &mut Span, agent: &Agent, name: &str, number: Option<usize>, model: Option<&str>) {
    span.text("gen_ai.agent.name", name);
    span.text("gen_ai.agent.id", agent.id.as_str());
    span.text("gen_ai.provider.name", provider(model));
    span.text("gen_ai.request.model", model);
    span.text("offshoot.agent.id", agent.id.as_str());
    span.text("offshoot.agent.parent_id", agent.parent_id.as_deref());
    span.text("offshoot.agent.kind", kind_name(agent.kind));
    span.flag("offshoot.agent.background", agent.background);
    if let Some(number) = number {
        span.count("offshoot.turn.number", number as u64);
    }
}

pub(super) fn of_request(span: &mut Span, request: &Request<'_>) {
    let tokens = request.tokens;
    span.kind = SpanKind::Client;
    span.text("gen_ai.provider.name", provider(request.model));
    span.text("gen_ai.request.model", request.model);
    span.text("gen_ai.response.model", request.model);
    // In the conventions, unlike in `Tokens`, the input includes the tokens of the cache.
    let input = tokens.input.saturating_add(tokens.cache_read).saturating_add(tokens.cache_write);
    span.count("gen_ai.usage.input_tokens", input);
    span.count("gen_ai.usage.output_tokens", tokens.output);
    span.count("gen_ai.usage.cache_read.input_tokens", tokens.cache_read);
    span.count("gen_ai.usage.cache_write.input_tokens", tokens.cache_write);
    // This is the conventions' earlier name for the same count. Many back ends know only this one.
    span.count("gen_ai.usage.cache_creation.input_tokens", tokens.cache_write);
    span.text("offshoot.agent.id", request.agent_id.as_str());
    span.count("offshoot.usage.api_calls", tokens.api_calls);
    let certainty = if request.exact { Certainty::Exact } else { Certainty::LowerBound };
    span.text("offshoot.usage.certainty", certainty_name(certainty));
    if request.cost.certainty() != Certainty::Unknown {
        span.number("offshoot.cost.usd", request.cost.usd().as_f64());
    }
    span.text("offshoot.cost.certainty", certainty_name(request.cost.certainty()));
}

pub(super) fn of_tool(span: &mut Span, agent: &Agent, tool: &Tool, name: &str) {
    span.text("gen_ai.tool.name", name);
    span.text("gen_ai.tool.call.id", tool.tool_call_id.as_str());
    span.text("gen_ai.tool.type", "function");
    span.text("offshoot.agent.id", agent.id.as_str());
    span.text("offshoot.tool.kind", tool.tool_kind.as_deref().filter(|kind| is_identifier(kind)));
}

/// The agent's type. Its title and its name are not used, because a model writes those. A harness may give a
/// teammate's name as its type too.
pub(super) fn agent_name<'a>(session: &'a Session, agent: &'a Agent) -> &'a str {
    match agent.agent_type.as_ref().filter(|agent_type| agent.name.as_ref() != Some(agent_type)) {
        Some(agent_type) => agent_type,
        None if agent.kind == AgentKind::Root => &session.harness,
        None => kind_name(agent.kind),
    }
}

/// The tool's name, or its category if the source gives none. The title is not used, because it has the call's input.
pub(super) fn tool_name(tool: &Tool) -> &str {
    let names = [tool.name.as_deref(), tool.is_launch().then_some("subagent"), tool.tool_kind.as_deref()];
    names.into_iter().flatten().find(|name| is_identifier(name)).unwrap_or("tool")
}

/// An agent may send any text as a tool's name. Text with spaces is a description or a command.
fn is_identifier(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_whitespace)
}

/// Transcripts do not say which service answered, so this goes by the model's name.
fn provider(model: Option<&str>) -> &'static str {
    let model = model.unwrap_or_default().to_ascii_lowercase();
    if model.starts_with("arn:aws:bedrock") || model.contains("anthropic.claude") {
        return "aws.bedrock";
    }
    let name = model.rsplit('/').next().unwrap_or_default();
    PROVIDERS.iter().find(|(prefix, _)| name.starts_with(prefix)).map_or("unknown", |(_, provider)| provider)
}

fn kind_name(kind: AgentKind) -> &'static str {
    match kind {
        AgentKind::Root => "root",
        AgentKind::Subagent => "subagent",
        AgentKind::Teammate => "teammate",
        AgentKind::Housekeeping => "housekeeping",
        _ => "unknown",
    }
}

fn certainty_name(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Exact => "exact",
        Certainty::LowerBound => "lowerBound",
        _ => "unknown",
    }
}
