//! Parses and builds the file names of rollouts. A thread's first rollout is `rollout-<local time>-<thread id>.jsonl`,
//! and a later one has `_<rollout id>` after the thread id. These ids are UUIDv7, which contains its creation time, so
//! the name of a first rollout can be computed from the id and a time zone.

use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;

use super::layout::RolloutFolder;

const TIME_BYTES: usize = "2026-01-31T09-30-00".len();

pub(super) struct RolloutName<'a> {
    local_time: &'a str,
    pub thread: &'a str,
    /// For a thread's first rollout, this is the thread's id.
    pub rollout: &'a str,
}

impl<'a> RolloutName<'a> {
    pub fn of(rollout: &'a Path) -> Option<Self> {
        Self::parse(rollout.file_name()?.to_str()?)
    }

    fn parse(name: &'a str) -> Option<Self> {
        let stem = name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")?.strip_prefix("rollout-")?;
        let (local_time, rest) = stem.split_at_checked(TIME_BYTES)?;
        let ids = rest.strip_prefix('-').filter(|ids| !ids.is_empty())?;
        let is_pair = |(thread, rollout): &(&str, &str)| uuid::Uuid::try_parse(thread).is_ok() && !rollout.is_empty();
        let (thread, rollout) = ids.split_once('_').filter(is_pair).unwrap_or((ids, ids));
        Some(Self { local_time, thread, rollout })
    }
}

/// `path` is a file name, or a path of any operating system.
pub(super) fn thread_id_in(path: &str) -> Option<&str> {
    Some(RolloutName::parse(path.rsplit(['/', '\\']).next()?)?.thread)
}

pub(super) fn thread_id_of(rollout: &Path) -> Option<&str> {
    Some(RolloutName::of(rollout)?.thread)
}

pub(super) fn is_compressed(rollout: &Path) -> bool {
    rollout.as_os_str().as_encoded_bytes().ends_with(b".zst")
}

/// The creation time in a thread id or turn id, in Unix milliseconds. `None` if the id is not a UUIDv7.
pub(super) fn id_created_at(id: &str) -> Option<i64> {
    let id = uuid::Uuid::try_parse(id).ok().filter(|id| id.get_version_num() == 7)?;
    i64::try_from(id.as_u128() >> 80).ok()
}

/// The UTC offset of the machine that wrote the rollout, in milliseconds. It is the difference between the local time
/// in the name and the UTC time in the id, rounded to a quarter of an hour.
fn utc_offset_of(rollout: &Path) -> Option<i64> {
    const QUARTER_HOUR: i64 = 15 * 60 * 1000;
    let RolloutName { local_time, rollout: id, .. } = RolloutName::of(rollout)?;
    let (day, clock) = local_time.split_once('T')?;
    let local: Timestamp = format!("{day}T{}Z", clock.replace('-', ":")).parse().ok()?;
    Some((local.millis() - id_created_at(id)? + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR) * QUARTER_HOUR)
}

/// The day folder (`YYYY/MM/DD`) and the file name for a thread that began at this local time.
fn expected_location(id: &str, local_millis: i64) -> Option<(String, String)> {
    let time = Timestamp::from_millis(local_millis).to_string();
    let day = time.split_once('T')?.0;
    let time = time.get(..TIME_BYTES)?;
    Some((day.replace('-', std::path::MAIN_SEPARATOR_STR), format!("rollout-{}-{id}.jsonl", time.replace(':', "-"))))
}

/// Where the first rollout of a new thread is likely to be, if it is written in the same time zone as `relative`. The
/// time in the name may be one second later than that in the id.
pub(super) fn likely_paths(thread: &str, relative: &Path, folders: &[RolloutFolder]) -> Vec<PathBuf> {
    let Some(began) = id_created_at(thread) else { return Vec::new() };
    let began = began + utc_offset_of(relative).unwrap_or(0);
    let mut paths = Vec::new();
    for (day, name) in [began, began + 1000].into_iter().filter_map(|time| expected_location(thread, time)) {
        for RolloutFolder { path, depth } in folders {
            paths.push(if *depth > 1 { path.join(&day).join(&name) } else { path.join(&name) });
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_round_trips_through_thread_id_and_utc_offset() {
        let id = "019ca8d7-2d00-7000-8000-000000000001";
        let (day, name) = expected_location(id, id_created_at(id).unwrap() - 11 * 3_600_000).unwrap();
        assert_eq!(day.replace('\\', "/"), "2026/02/28");
        assert_eq!(utc_offset_of(Path::new(&name)), Some(-11 * 3_600_000));
        assert_eq!(thread_id_in(&format!(r"C:\codex\{name}.zst")), Some(id));
        assert_eq!(thread_id_in(&name.replace(".jsonl", "_second.jsonl")), Some(id));
        assert_eq!(thread_id_in("rollout-.jsonl"), None);
        assert_eq!(id_created_at("6cad96d5-0000-4000-8000-000000000001"), None);
    }
}
