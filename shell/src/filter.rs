//! The flags that choose among sessions.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::{Span, Zoned, civil, tz::TimeZone};
use offshoot_acp_bridge::Bridge;
use offshoot_sdk::Timestamp;

#[derive(Debug, clap::Args)]
pub struct SessionFilter {
    /// Only this harness
    #[arg(long, value_name = "NAME", value_parser = ["claude", "codex", "qwen"])]
    harness: Option<String>,

    /// Only sessions that worked in this folder or below it, or whose folder has this name in it
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,

    /// Only from this time on: 2026-01-31, 2026-01-31T09:30:00Z, or an age such as 3d
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,

    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Timestamp>,
}

impl SessionFilter {
    pub fn bridge(&self, all: &Bridge) -> Bridge {
        self.harness.as_deref().and_then(|name| all.only(name)).unwrap_or_else(|| all.clone())
    }

    pub fn is_set(&self) -> bool {
        self.project.is_some() || self.since.is_some() || self.until.is_some()
    }

    pub fn matches_time(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }

    /// `project` is asked for only if it matters, since it opens a file.
    pub fn matches_project(&self, project: impl FnOnce() -> Option<String>) -> bool {
        let Some(wanted) = &self.project else { return true };
        project().is_some_and(|project| {
            let directories = [wanted.canonicalize().ok(), std::path::absolute(wanted).ok()];
            let is_name = wanted.file_name().is_some_and(|name| name == wanted.as_os_str());
            directories.into_iter().flatten().any(|directory| Path::new(&project).starts_with(directory))
                || (is_name && project.contains(&*wanted.to_string_lossy()))
        })
    }
}

fn parse_time(text: &str) -> Result<Timestamp> {
    let local = || text.parse::<civil::DateTime>().ok()?.to_zoned(TimeZone::system()).ok();
    let ago = || Zoned::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let time =
        text.parse().ok().or_else(|| Some(Timestamp::from_millis(local().or_else(ago)?.timestamp().as_millisecond())));
    time.ok_or_else(|| {
        anyhow!("expected a date such as 2026-01-31, a time such as 2026-01-31T09:30:00Z, or an age such as 3d")
    })
}
