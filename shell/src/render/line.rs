//! Defines `Line`, one line of styled text with no escape sequences in it, and the symbols and colours of statuses.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use offshoot_sdk::{Detail, DisabledReason, Status};
use unicode_width::UnicodeWidthStr;

use super::RenderOptions;
use super::text::{fit, plain};

/// The style of a span of text, named by its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Active,
    Good,
    Warn,
    Bad,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Dim => Style::new().dimmed(),
            Self::Active => AnsiColor::Cyan.on_default(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warn => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
        }
    }
}

/// Returns the symbol and colour of a status.
pub fn status_mark(status: Status, options: RenderOptions<'_>) -> (&str, Tone) {
    match status {
        Status::Running => (options.spinner, Tone::Active),
        Status::Waiting => ("!", Tone::Warn),
        Status::Completed => ("✓", Tone::Good),
        Status::Failed => ("✗", Tone::Bad),
        Status::Cancelled => ("⊘", Tone::Dim),
        _ => ("?", Tone::Dim),
    }
}

/// Returns the symbol and colour of a row that has no child to open.
pub fn detail_mark<'a>(detail: &Detail, options: RenderOptions<'a>) -> (&'a str, Tone) {
    match detail.reason {
        None => ("·", Tone::Dim),
        Some(DisabledReason::Creating) => ("◌", Tone::Warn),
        Some(DisabledReason::Failed) => status_mark(Status::Failed, options),
        Some(DisabledReason::Cancelled) => status_mark(Status::Cancelled, options),
        Some(_) => status_mark(Status::Lost, options),
    }
}

/// Returns the lines of a text, indented, each with `mark` before it.
pub fn indented<'a>(tone: Tone, mark: &'a str, text: Option<&'a str>) -> impl Iterator<Item = Line> + 'a {
    text.unwrap_or_default().trim_end().lines().map(move |line| Line::of(tone, format!("  {mark}{line}").trim_end()))
}

/// A line of styled spans. All text is added through [`Line::with`], which removes escape sequences and control
/// characters, so a line is always safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line(Vec<(Tone, String)>);

impl Line {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of(tone: Tone, text: &str) -> Self {
        Self::new().with(tone, text)
    }

    pub fn with(mut self, tone: Tone, text: &str) -> Self {
        if !text.is_empty() {
            self.0.push((tone, plain(text).replace('\n', " ")));
        }
        self
    }

    /// Adds two spaces and the text, if there is any.
    pub fn and(self, tone: Tone, text: Option<&str>) -> Self {
        match text {
            Some(text) => self.with(Tone::Plain, "  ").with(tone, text),
            None => self,
        }
    }

    pub fn join(mut self, other: Line) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn spans(&self) -> impl Iterator<Item = (Tone, &str)> {
        self.0.iter().map(|(tone, text)| (*tone, text.as_str()))
    }

    pub fn width(&self) -> usize {
        self.spans().map(|(_, text)| text.width()).sum()
    }

    /// Cuts the line to `width` columns, with an ellipsis if it was longer.
    pub fn fit(mut self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let mut remaining = width;
        let mut kept = 0;
        for (_, text) in &mut self.0 {
            if remaining == 0 {
                break;
            }
            kept += 1;
            if text.width() < remaining {
                remaining -= text.width();
            } else {
                // The added space forces an ellipsis even if this span fits exactly.
                *text = fit(&format!("{text} "), remaining);
                remaining = 0;
            }
        }
        self.0.truncate(kept);
        self
    }

    pub fn write(&self, out: &mut impl Write, coloured: bool) -> io::Result<()> {
        for (tone, text) in self.spans() {
            let style = if coloured { tone.style() } else { Style::new() };
            write!(out, "{style}{text}{style:#}")?;
        }
        writeln!(out)
    }
}
