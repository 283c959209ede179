//! Parses and builds the file names of rollouts, which have the form `rollout-<local time>-<thread id>.jsonl`. A thread
//! id is a UUIDv7, which contains its creation time, so a file name can be computed from the id and a time zone.

use std::path::Path;

use offshoot_sdk::Timestamp;

const TIME_BYTES: usize = "2026-01-31T09-30-00".len();

/// Returns the local time and the thread id. `path` is a file name, or a path of any operating system.
fn split_name(path: &str) -> Option<(&str, &str)> {
    let name = path.rsplit(['/', '\\']).next()?;
    let stem = name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")?.strip_prefix("rollout-")?;
    let (time, rest) = stem.split_at_checked(TIME_BYTES)?;
    Some((time, rest.strip_prefix('-').filter(|id| !id.is_empty())?))
}

pub(super) fn thread_id_in(path: &str) -> Option<&str> {
    Some(split_name(path)?.1)
}

pub(super) fn thread_id_of(rollout: &Path) -> Option<&str> {
    thread_id_in(rollout.file_name()?.to_str()?)
}

/// The creation time in a thread id or turn id, in Unix milliseconds. `None` if the id is not a UUIDv7.
pub(super) fn id_created_at(id: &str) -> Option<i64> {
    let id = uuid::Uuid::try_parse(id).ok().filter(|id| id.get_version_num() == 7)?;
    i64::try_from(id.as_u128() >> 80).ok()
}

/// The UTC offset of the machine that wrote the rollout, in milliseconds. It is the difference between the local time
/// in the name and the UTC time in the id, rounded to a quarter of an hour.
pub(super) fn utc_offset_of(rollout: &Path) -> Option<i64> {
    const QUARTER_HOUR: i64 = 15 * 60 * 1000;
    let (time, id) = split_name(rollout.file_name()?.to_str()?)?;
    let (day, clock) = time.split_once('T')?;
    let local: Timestamp = format!("{day}T{}Z", clock.replace('-', ":")).parse().ok()?;
    Some((local.millis() - id_created_at(id)? + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR) * QUARTER_HOUR)
}

/// The day folder (`YYYY/MM/DD`) and the file name for a thread that began at this local time.
pub(super) fn expected_location(id: &str, local_millis: i64) -> Option<(String, String)> {
    let time = Timestamp::from_millis(local_millis).to_string();
    let day = time.split_once('T')?.0;
    let time = time.get(..TIME_BYTES)?;
    Some((day.replace('-', std::path::MAIN_SEPARATOR_STR), format!("rollout-{}-{id}.jsonl", time.replace(':', "-"))))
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
        assert_eq!(thread_id_in("rollout-.jsonl"), None);
        assert_eq!(id_created_at("6cad96d5-0000-4000-8000-000000000001"), None);
    }
}
