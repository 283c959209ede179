//! The groupings of `usage --by`, and the order of their rows, which the table and the CSV share.

use std::cmp::Reverse;

use offshoot_acp_bridge::{SessionShare, Share, UsageReport};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Grouping {
    Session,
    Project,
    Harness,
    #[value(alias = "agent-type")]
    Type,
    Model,
    Day,
    Week,
    Month,
}

pub struct Row<'a> {
    pub name: &'a str,
    pub share: &'a Share,
    /// The session, if the rows are sessions.
    pub session: Option<&'a SessionShare>,
}

impl Grouping {
    /// The heading of the first column in CSV, and the last part of its label's key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Project => "project",
            Self::Harness => "harness",
            Self::Type => "type",
            Self::Model => "model",
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }

    /// Periods come latest first. Other rows come most expensive first, and then by their tokens.
    pub fn rows(self, report: &UsageReport) -> Vec<Row<'_>> {
        let groups = match self {
            Self::Session => return by_size(report.sessions.iter().map(Row::of_session).collect()),
            Self::Project => &report.by_project,
            Self::Harness => &report.by_harness,
            Self::Type => &report.by_agent_type,
            Self::Model => &report.by_model,
            Self::Day => &report.by_day,
            Self::Week => &report.by_week,
            Self::Month => &report.by_month,
        };
        let rows = groups.iter().map(|(name, share)| Row { name, share, session: None });
        match self {
            Self::Day | Self::Week | Self::Month => rows.rev().collect(),
            _ => by_size(rows.collect()),
        }
    }
}

impl<'a> Row<'a> {
    fn of_session(session: &'a SessionShare) -> Self {
        Self { name: &session.id, share: &session.share, session: Some(session) }
    }
}

fn by_size(mut rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    rows.sort_by_key(|row| Reverse((row.share.total.cost.usd, row.share.total.tokens.total())));
    rows
}
