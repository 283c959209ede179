//! Renders the sections around a session's tree: the heading, the totals, the changed files and the teams.

use offshoot_sdk::{Agent, AgentKind, Certainty, Session, Status, Task, Team, Tokens, Usage};

use super::line::{Line, Tone, status_mark};
use super::table::{Column, table};
use super::{RenderOptions, text};

/// How many of a team's latest messages are shown. The JSON output and the web interface have the older ones.
const SHOWN_MESSAGES: usize = 8;

pub fn heading(session: &Session, options: RenderOptions<'_>) -> Vec<Line> {
    let id = Some(session.id.as_str()).filter(|id| offshoot_sdk::AgentId::root() != *id);
    let details: Vec<_> = [Some(session.harness.as_str()), id, session.cwd.as_deref()].into_iter().flatten().collect();
    let title = session.title.as_deref().map(|title| Line::of(Tone::Strong, title));
    title.into_iter().chain([Line::of(Tone::Dim, &details.join(" · "))]).map(|line| line.fit(options.width)).collect()
}

pub fn totals(session: &Session, options: RenderOptions<'_>) -> Line {
    let root = session.root();
    let catalog = options.catalog;
    let housekeeping = session.agents.iter().filter(|agent| agent.kind == AgentKind::Housekeeping).count();
    let counted = |key, count| (count > 0).then(|| catalog.count(key, count));
    let tokens = || catalog.format("cli.tokens", &[("count", &text::tokens(&root.total_usage))]);
    let parts = [
        Some(catalog.count("subagents", root.subtree.agents)),
        counted("cli.working", root.subtree.working),
        counted("cli.needInput", root.subtree.needs_input.len()),
        (root.total_usage.certainty != Certainty::Unknown).then(tokens),
        total_cost(&root.total_usage, options),
        root.unrecorded_usage.map(|tokens| unrecorded(tokens, options)),
        counted("cli.filesChanged", session.files.len()),
        counted("cli.housekeeping", housekeeping),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().chain(agent_state(root, options)).collect();
    Line::of(Tone::Dim, &parts.join(" · ")).fit(options.width)
}

/// Describes a cost, and names the models that it leaves out. `None` if there is nothing to say.
pub fn total_cost(usage: &Usage, options: RenderOptions<'_>) -> Option<String> {
    let cost = &usage.cost;
    let mut parts = Vec::new();
    if cost.certainty != Certainty::Unknown && usage.tokens != Tokens::default() {
        parts.push(options.catalog.format("cli.costAtListPrices", &[("cost", cost)]));
    }
    if !cost.unpriced.is_empty() {
        parts.push(options.catalog.format("cli.unpriced", &[("models", &cost.unpriced.join(", "))]));
    }
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// Describes the tokens that a harness has counted, but has written into no transcript.
pub fn unrecorded(tokens: Tokens, options: RenderOptions<'_>) -> String {
    options.catalog.format("state.unrecorded", &[("count", &text::count(tokens.total()))])
}

/// Describes an agent's context window, mode and reported cost, as far as they are known.
pub fn agent_state(agent: &Agent, options: RenderOptions<'_>) -> Vec<String> {
    let catalog = options.catalog;
    let context = agent.context_window.map(|window| {
        catalog.format("state.context", &[("used", &text::count(window.used)), ("size", &text::count(window.size))])
    });
    let mode = agent.mode.as_ref().map(|id| {
        let name = agent.modes.iter().find(|mode| mode.id == *id).map_or(id, |mode| &mode.name);
        catalog.format("state.mode", &[("mode", name)])
    });
    let cost = agent.reported_cost.as_ref().map(|cost| {
        let decimals = if cost.amount > 0.0 && cost.amount < 0.01 { 4 } else { 2 };
        catalog.format("state.reportedCost", &[("cost", &format!("{:.decimals$} {}", cost.amount, cost.currency))])
    });
    [context, mode, cost].into_iter().flatten().collect()
}

/// Renders a table of the changed files and the agents that changed each one.
pub fn files(session: &Session, options: RenderOptions<'_>) -> Vec<Line> {
    let row = |file: &offshoot_sdk::ModifiedFile| {
        let editors = file.agent_ids.iter().filter_map(|id| session.agent(id));
        let names: Vec<_> =
            editors.map(|agent| if agent.kind == AgentKind::Root { &*agent.badge } else { &*agent.title }).collect();
        [Line::of(Tone::Plain, &file.path), Line::of(Tone::Dim, &names.join(", "))]
    };
    table([Column::FIXED, Column::FLEXIBLE], session.files.iter().map(row).collect(), options.width)
}

/// Renders a team's name, members, tasks and latest messages.
pub fn team(team: &Team, options: RenderOptions<'_>) -> Vec<Line> {
    let catalog = options.catalog;
    let name = Line::of(Tone::Strong, &catalog.format("cli.team", &[("name", &team.name)]));
    let name = name
        .and(Tone::Dim, (!team.active).then(|| catalog.get("cli.inactive")))
        .and(Tone::Plain, team.description.as_deref());
    let members = team.members.iter().map(|member| {
        let (mark, tone) = member.status.map_or(("·", Tone::Dim), |status| status_mark(status, options));
        let status = member.status.map(|status| format!("status.{}", status.as_str()));
        [
            Line::of(tone, &format!("  {mark} ")).with(Tone::Plain, &member.name),
            Line::of(Tone::Dim, member.agent_type.as_deref().unwrap_or_default()),
            Line::of(Tone::Dim, member.model.as_deref().unwrap_or_default()),
            Line::of(tone, status.as_deref().map_or("", |key| catalog.get(key))),
            Line::of(Tone::Dim, if member.left { catalog.get("cli.left") } else { "" }),
        ]
    });
    let columns = [Column::FLEXIBLE, Column::optional(2), Column::optional(1), Column::FIXED, Column::FIXED];
    let tasks = team.tasks.iter().map(|task| task_cells(task, team, options)).collect();
    let earlier = team.messages.len().saturating_sub(SHOWN_MESSAGES);
    let mut message_lines = Vec::new();
    if earlier > 0 {
        message_lines.push(Line::of(Tone::Dim, &format!("  {}", catalog.count("cli.earlierMessages", earlier))));
    }
    let messages = team.messages[earlier..].iter().map(|message| {
        Line::of(Tone::Dim, &format!("  {} → {}", message.from, message.to))
            .and(Tone::Plain, Some(&message.text))
            .fit(options.width.min(160))
    });
    message_lines.extend(messages);
    let task_lines = table([Column::FLEXIBLE, Column::FIXED, Column::optional(1)], tasks, options.width);
    let mut lines = vec![name.fit(options.width)];
    lines.extend(table(columns, members.collect(), options.width));
    for section in [task_lines, message_lines] {
        if !section.is_empty() {
            lines.push(Line::new());
            lines.extend(section);
        }
    }
    lines
}

fn task_cells(task: &Task, team: &Team, options: RenderOptions<'_>) -> [Line; 3] {
    let (mark, tone) = step_mark(&task.status, options);
    let is_done = |id: &&String| team.tasks.iter().any(|other| other.id == **id && other.status == "completed");
    let blockers: Vec<_> = task.blocked_by.iter().filter(|id| !is_done(id)).map(|id| format!("#{id}")).collect();
    let blocked =
        (!blockers.is_empty()).then(|| options.catalog.format("cli.blockedBy", &[("tasks", &blockers.join(", "))]));
    [
        Line::of(tone, &format!("  {mark} "))
            .with(Tone::Dim, &format!("#{} ", task.id))
            .with(Tone::Plain, &task.subject),
        Line::of(Tone::Dim, task.owner.as_deref().unwrap_or_default()),
        Line::of(Tone::Warn, &blocked.unwrap_or_default()),
    ]
}

/// Returns the symbol and colour for the status of a task or of a plan's step.
pub fn step_mark(status: &str, options: RenderOptions<'_>) -> (&'static str, Tone) {
    match status {
        "completed" => ("✓", status_mark(Status::Completed, options).1),
        "in_progress" => ("▸", Tone::Active),
        _ => ("○", Tone::Dim),
    }
}
