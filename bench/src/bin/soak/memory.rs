//! Summarizes how much the host's memory grew during the soak test, leaving out the warm-up period.

use std::time::Duration;

use offshoot_sdk::limits::MAX_BACKLOG_AGE;

/// During the warm-up, the backlog of patches for reconnecting clients grows. After that, each new patch replaces an
/// old one.
const WARM_UP: Duration = MAX_BACKLOG_AGE;

/// One measurement of the host's memory. Sizes are in MB.
pub struct MemorySample {
    pub at: Duration,
    pub written: f64,
    pub resident: f64,
    /// The resident memory of a new host that has only just opened the same sessions.
    pub fresh: f64,
}

pub fn summarize(samples: &[MemorySample]) -> String {
    let [warm, .., last] = &samples[samples.partition_point(|sample| sample.at < WARM_UP)..] else {
        return format!("warm-up takes {} s, so this run shows no steady state", WARM_UP.as_secs());
    };
    let start = warm.at.as_secs();
    let end = last.at.as_secs();
    let written = last.written - warm.written;
    let growth = last.resident - warm.resident;
    let needed = last.fresh - warm.fresh;
    format!("{start} to {end} s: {written:.1} MB written; the host grew by {growth:.1} MB, a fresh one by {needed:.1}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_is_counted_from_the_end_of_warm_up() {
        let sample = |(seconds, written, resident, fresh)| MemorySample {
            at: Duration::from_secs(seconds),
            written,
            resident,
            fresh,
        };
        let samples = [(30, 1.0, 10.0, 8.0), (60, 2.0, 20.0, 9.0), (120, 4.0, 23.0, 11.5)].map(sample);
        assert_eq!(summarize(&samples), "60 to 120 s: 2.0 MB written; the host grew by 3.0 MB, a fresh one by 2.5");
        assert!(summarize(&samples[..2]).ends_with("no steady state"));
    }
}
