//! The flags with which commands filter sessions by harness, project and time. The host takes them as query parameters.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::PossibleValuesParser;
use jiff::{Span, Zoned, civil, tz::TimeZone};
use offshoot_acp_bridge::{Bridge, SessionSummary};
use offshoot_sdk::Timestamp;

use crate::harnesses::{names, registry};

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct SessionFilter {
    /// Include only the sessions of this harness
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(names(&registry())))]
    #[serde(default, deserialize_with = "deserialize_harness")]
    harness: Option<String>,

    /// Include only sessions that ran in this directory or below it, or whose directory path contains this name
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,

    /// Include only the sessions or requests from this time on: 2026-01-31, 2026-01-31T09:30:00Z, or an age such as 3d
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    #[serde(default, deserialize_with = "deserialize_time")]
    since: Option<Timestamp>,

    /// Include only the sessions or requests before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    #[serde(default, deserialize_with = "deserialize_time")]
    until: Option<Timestamp>,
}

impl SessionFilter {
    /// Returns a bridge that reads only the harness named by `--harness`, or all harnesses without that flag.
    pub fn bridge(&self, all: &Bridge) -> Bridge {
        self.harness.as_deref().and_then(|name| all.only(name)).unwrap_or_else(|| all.clone())
    }

    /// Whether a project or time filter is set. `--harness` does not count.
    pub fn is_set(&self) -> bool {
        self.project.is_some() || self.since.is_some() || self.until.is_some()
    }

    /// Returns a test for the rows and events of a monitor, which may have sessions of any harness.
    pub fn selector(&self) -> impl Fn(&SessionSummary) -> bool + Send + Sync + use<> {
        let harness = self.harness.clone();
        let sessions = self.sessions();
        move |session| harness.as_ref().is_none_or(|name| *name == session.harness) && sessions.matches_summary(session)
    }

    /// The project and time filters, as the library takes them.
    pub fn sessions(&self) -> offshoot_acp_bridge::SessionFilter {
        let mut filter = offshoot_acp_bridge::SessionFilter::new();
        if let Some(project) = &self.project {
            filter = filter.project(project);
        }
        if let Some(since) = self.since {
            filter = filter.since(since);
        }
        if let Some(until) = self.until {
            filter = filter.until(until);
        }
        filter
    }
}

/// Parses a timestamp, a date or time in the local time zone, or an age such as `3d`, trying them in that order.
fn parse_time(text: &str) -> Result<Timestamp> {
    let local = || text.parse::<civil::DateTime>().ok()?.to_zoned(TimeZone::system()).ok();
    let ago = || Zoned::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    let time = local().or_else(ago).map(|time| Timestamp::from_millis(time.timestamp().as_millisecond()));
    time.ok_or_else(|| {
        anyhow!("expected a date such as 2026-01-31, a time such as 2026-01-31T09:30:00Z, or an age such as 3d")
    })
}

fn deserialize_time<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let text: String = serde::Deserialize::deserialize(deserializer)?;
    parse_time(&text).map(Some).map_err(serde::de::Error::custom)
}

fn deserialize_harness<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name: String = serde::Deserialize::deserialize(deserializer)?;
    match registry().only(&name) {
        Some(_) => Ok(Some(name)),
        None => Err(serde::de::Error::custom(format!("there is no harness `{name}`"))),
    }
}
