//! Renders sessions and their attention events as lines, for `watch --all` and `wait`.

use offshoot_acp_bridge::SessionSummary;
use offshoot_acp_bridge::follow::{AttentionEvent, InputKind, InputRequest, SessionRow};
use offshoot_sdk::Catalog;
use offshoot_sdk::liveness::SessionState;

use crate::render::line::{Line, Tone, status_mark};
use crate::render::table::{Column, table};
use crate::render::{RenderOptions, text};

const PROJECT_WIDTH: usize = 24;
/// In a single line, the title is cut to this width so that what follows it can be seen.
const TITLE_WIDTH: usize = 48;
/// A session lists this many of its requests, or of its working children. The others are counted.
const MAX_DETAILS: usize = 3;

/// One session of the list: it is at work, or has ended while the list was shown.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    AtWork(&'a SessionRow),
    Ended(&'a AttentionEvent),
}

impl<'a> Entry<'a> {
    pub fn summary(self) -> &'a SessionSummary {
        match self {
            Self::AtWork(row) => &row.summary,
            Self::Ended(event) => &event.session,
        }
    }

    /// What opens the session.
    pub fn target(self) -> &'a str {
        let target = match self {
            Self::AtWork(row) => &row.target,
            Self::Ended(event) => &event.target,
        };
        target.as_deref().unwrap_or(&self.summary().id)
    }

    pub fn key(self) -> (String, String) {
        (self.summary().harness.clone(), self.summary().id.clone())
    }

    pub fn state(self) -> SessionState {
        match self {
            Self::AtWork(row) => row.summary.state,
            Self::Ended(event) => event.state,
        }
    }

    /// The lines below the session's row: who asks and what for, or else which children work, or else the error.
    fn details(self, options: RenderOptions<'_>) -> Vec<Line> {
        let mut lines: Vec<_> = match self {
            Self::AtWork(row) if !row.requests.is_empty() => {
                row.requests.iter().map(|request| Line::of(Tone::Warn, &describe(request, options.catalog))).collect()
            }
            Self::AtWork(row) => {
                let children = row.running.iter();
                children
                    .map(|child| Line::of(Tone::Dim, &child.title).and(Tone::Dim, child.activity.as_deref()))
                    .collect()
            }
            Self::Ended(event) if event.state == SessionState::Done => Vec::new(),
            Self::Ended(event) => event.message.iter().map(|error| Line::of(Tone::Dim, error)).collect(),
        };
        if lines.len() > MAX_DETAILS + 1 {
            let more = options.catalog.count("cli.moreRows", lines.len() - MAX_DETAILS);
            lines.truncate(MAX_DETAILS);
            lines.push(Line::of(Tone::Dim, &more));
        }
        lines.into_iter().map(|line| Line::of(Tone::Plain, "    ").join(line).fit(options.width)).collect()
    }
}

/// Renders the table's header, and for each entry its row and the lines below that.
pub fn list(entries: &[Entry<'_>], options: RenderOptions<'_>) -> (Line, Vec<Vec<Line>>) {
    let headings = ["status", "project", "title", "atWork", "tokens", "cost", "harness", "session"];
    let header = headings.map(|key| Line::of(Tone::Dim, options.catalog.get(&format!("cli.column.{key}"))));
    let row = |entry: &Entry<'_>| {
        let session = entry.summary();
        let agents = session.subtree.working + usize::from(session.status.is_active());
        [
            state_label(entry.state(), options),
            Line::of(Tone::Plain, project_name(session)).fit(PROJECT_WIDTH),
            Line::of(Tone::Plain, session.title.as_deref().unwrap_or_default()),
            Line::of(Tone::Active, &if agents > 0 { agents.to_string() } else { String::new() }),
            Line::of(Tone::Plain, &text::tokens(&session.total_usage)),
            Line::of(Tone::Plain, &session.total_usage.cost.to_string()),
            Line::of(Tone::Dim, &session.harness),
            Line::of(Tone::Dim, entry.target()),
        ]
    };
    let columns = [
        Column::FIXED,
        Column::optional(6),
        Column::FLEXIBLE,
        Column::optional(4).right(),
        Column::optional(3).right(),
        Column::optional(5).right(),
        Column::optional(2),
        Column::optional(1),
    ];
    let mut rows = table(columns, [header].into_iter().chain(entries.iter().map(row)).collect(), options.width);
    let header = rows.remove(0);
    let with_details = |(row, entry): (Line, &Entry<'_>)| [vec![row], entry.details(options)].concat();
    (header, rows.into_iter().zip(entries).map(with_details).collect())
}

/// Renders a session in one line: its state, its project and title, its tokens and cost, and what it waits for or its
/// error.
pub fn status_line(
    session: &SessionSummary,
    state: SessionState,
    requests: &[InputRequest],
    message: Option<&str>,
    options: RenderOptions<'_>,
) -> Line {
    let title = session.title.as_deref().map(|title| text::fit(&text::one_line(title), TITLE_WIDTH));
    let request = requests.first().map(|request| describe(request, options.catalog));
    state_label(state, options)
        .and(Tone::Strong, Some(project_name(session)).filter(|name| !name.is_empty()))
        .and(Tone::Plain, title.as_deref())
        .and(Tone::Dim, Some(&text::tokens(&session.total_usage)))
        .and(Tone::Dim, Some(&session.total_usage.cost.to_string()))
        .and(Tone::Warn, request.as_deref())
        .and(Tone::Dim, message.filter(|_| state != SessionState::Done))
}

/// Says what is asked for, and by which child, such as `Permission: cargo test (from Review the parser)`.
pub fn describe(request: &InputRequest, catalog: &Catalog) -> String {
    let kind = catalog.get(match request.kind {
        InputKind::Permission => "cli.permission",
        InputKind::Question => "question",
        _ => "status.waiting",
    });
    let what = match &request.subject {
        Some(subject) if request.kind == InputKind::Unknown => subject.clone(),
        Some(subject) => catalog.format("request.about", &[("kind", &kind), ("subject", subject)]),
        None => kind.to_owned(),
    };
    match &request.agent_title {
        Some(name) => catalog.format("watch.askedBy", &[("request", &what), ("name", name)]),
        None => what,
    }
}

fn state_label(state: SessionState, options: RenderOptions<'_>) -> Line {
    let (mark, tone) = status_mark(state.status(), options);
    Line::of(tone, &format!("{mark} {}", state.label(options.catalog)))
}

fn project_name(session: &SessionSummary) -> &str {
    text::folder_name(session.project.as_deref().unwrap_or_default())
}
