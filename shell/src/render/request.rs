//! Renders what an agent asks of the user: requests for permission, and questions with their options and answers.

use offshoot_sdk::{Agent, Permission, PermissionOption, Question, QuestionField};
use serde_json::Value;

use super::RenderOptions;
use super::line::{Line, Tone, indented};

/// Renders a permission request with all options while it is pending, and with only the chosen one afterwards.
pub fn permission(permission: &Permission, options: RenderOptions<'_>) -> Vec<Line> {
    let is_shown = |option: &&PermissionOption| {
        permission.pending || permission.selected_option_id.as_ref() == Some(&option.option_id)
    };
    let names: Vec<_> = permission.options.iter().filter(is_shown).map(|option| option.name.as_str()).collect();
    let mut lines =
        vec![heading("cli.permission", permission.pending, options).and(Tone::Plain, permission.title.as_deref())];
    let description = permission.description.as_deref().filter(|text| permission.title.as_deref() != Some(text));
    lines.extend(indented(Tone::Plain, "", description));
    lines.extend(indented(Tone::Dim, "", Some(&names.join(" · "))));
    lines
}

/// Renders a question that arrived as a request of its own.
pub fn question(question: &Question, options: RenderOptions<'_>) -> Vec<Line> {
    let refusal = match question.action.as_deref() {
        Some("decline") => Some(options.catalog.get("question.declined")),
        Some("cancel") => Some(options.catalog.get("status.cancelled")),
        _ => None,
    };
    let mut lines = vec![heading("question", question.pending, options).and(Tone::Dim, refusal)];
    let is_in_a_field = |message: &&str| question.fields.iter().any(|field| field.text.as_deref() == Some(message));
    lines.extend(indented(Tone::Plain, "", question.message.as_deref().filter(|message| !is_in_a_field(message))));
    lines.extend(indented(Tone::Dim, "", question.url.as_deref()));
    lines.extend(fields(&question.fields, options));
    lines
}

fn heading(key: &str, is_pending: bool, options: RenderOptions<'_>) -> Line {
    Line::of(if is_pending { Tone::Warn } else { Tone::Dim }, &format!("! {}", options.catalog.get(key)))
}

/// Renders each field with its options. The chosen options are marked, and an answer that is no option follows them.
pub fn fields(fields: &[QuestionField], options: RenderOptions<'_>) -> Vec<Line> {
    let mut lines = Vec::new();
    for field in fields {
        lines.extend(indented(Tone::Plain, "", Some(field_label(field))));
        let mut answers = field.answer.as_ref().map_or_else(Vec::new, |answer| answer_texts(answer, options));
        for option in &field.options {
            let is_chosen = answers.extract_if(.., |answer| *answer == option.value).count() > 0;
            let mark = if is_chosen { Line::of(Tone::Good, "    ✓ ") } else { Line::of(Tone::Dim, "    ○ ") };
            lines.push(mark.with(Tone::Plain, &option.label).and(Tone::Dim, option.description.as_deref()));
        }
        lines.extend(answers.iter().map(|answer| Line::of(Tone::Good, "    ✓ ").with(Tone::Plain, answer)));
    }
    lines
}

fn field_label(field: &QuestionField) -> &str {
    field.text.as_deref().or(field.title.as_deref()).unwrap_or(&field.id)
}

fn answer_texts(answer: &Value, options: RenderOptions<'_>) -> Vec<String> {
    match answer {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Bool(yes) => vec![options.catalog.get(if *yes { "question.yes" } else { "question.no" }).to_owned()],
        Value::Array(answers) => answers.iter().flat_map(|answer| answer_texts(answer, options)).collect(),
        other => vec![other.to_string()],
    }
}

/// Says what an agent waits for: its oldest open request, and how many more there are. `None` if it has none.
pub fn waiting_for(agent: &Agent, options: RenderOptions<'_>) -> Option<String> {
    let (key, subject) = match (agent.pending_permissions.first(), agent.pending_questions.first()) {
        (Some(permission), _) => (
            "cli.permission",
            permission.title.as_deref().or(permission.description.as_deref()).or(agent.activity.as_deref()),
        ),
        (None, Some(question)) => {
            ("question", question.message.as_deref().or(question.fields.first().map(field_label)))
        }
        (None, None) => return None,
    };
    let kind = options.catalog.get(key);
    let text = match subject {
        Some(subject) => options.catalog.format("request.about", &[("kind", &kind), ("subject", &subject)]),
        None => kind.to_owned(),
    };
    Some(match agent.pending_permissions.len() + agent.pending_questions.len() - 1 {
        0 => text,
        more => format!("{text} (+{more})"),
    })
}
