//! Tells the host's warm-up from its growth after that.

use std::time::Duration;

use offshoot_sdk::limits::MAX_BACKLOG_AGE;

/// Until then the patches that are kept for resuming pile up. From then on each replaces an old one.
const WARM_UP: Duration = MAX_BACKLOG_AGE;

/// Sizes are in MB.
pub struct Sample {
    pub at: Duration,
    pub written: f64,
    pub resident: f64,
}

pub fn report(samples: &[Sample]) -> String {
    let ([first, ..], [warm, .., last]) = (samples, &samples[samples.partition_point(|sample| sample.at < WARM_UP)..])
    else {
        return format!("warm-up takes {} s, so this run shows no steady state", WARM_UP.as_secs());
    };
    let span = |from: &Sample, to: &Sample| {
        let (start, end, written) = (from.at.as_secs(), to.at.as_secs(), to.written - from.written);
        format!("{start} to {end} s: {:.1} to {:.1} MB resident, {written:.1} MB written", from.resident, to.resident)
    };
    let growth = (last.resident - warm.resident) / (last.written - warm.written);
    format!("warm-up, {}\nsteady state, {}: {growth:.1} MB for each MB written", span(first, warm), span(warm, last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_is_counted_from_the_end_of_warm_up() {
        let samples = [(30, 1.0, 10.0), (60, 2.0, 20.0), (120, 4.0, 23.0)].map(|(seconds, written, resident)| Sample {
            at: Duration::from_secs(seconds),
            written,
            resident,
        });
        assert_eq!(
            report(&samples),
            "warm-up, 30 to 60 s: 10.0 to 20.0 MB resident, 1.0 MB written\n\
             steady state, 60 to 120 s: 20.0 to 23.0 MB resident, 2.0 MB written: 1.5 MB for each MB written"
        );
        assert!(report(&samples[..2]).ends_with("no steady state"));
    }
}
