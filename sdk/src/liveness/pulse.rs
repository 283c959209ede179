//! `Pulse`, which decides when the sender of a patch stream emits a heartbeat. A heartbeat carries a progress text and
//! a notice for each child that has started.

use std::time::Duration;

use super::working_children::WorkingChildren;
use crate::{Catalog, Change, Heartbeat, Patch, Timestamp};

/// The time between heartbeats while children work. It is short enough for the user to see progress.
const WORKING_INTERVAL: Duration = Duration::from_secs(5);
/// The time between heartbeats on a quiet stream. Proxies often close a connection that is idle for 30 seconds.
const IDLE_INTERVAL: Duration = Duration::from_secs(15);

/// Makes the heartbeats for a stream of patches.
///
/// Pass every patch to [`observe`](Self::observe), and call [`poll`](Self::poll) about once a second. While children
/// work, a heartbeat is due every five seconds. Otherwise one is due after fifteen seconds without a patch.
///
/// ```
/// use offshoot_sdk::event::{AgentInfo, Event};
/// use offshoot_sdk::liveness::Pulse;
/// use offshoot_sdk::{Catalog, Reducer, Timestamp};
///
/// let mut reducer = Reducer::new();
/// let mut pulse = Pulse::new(Catalog::english());
/// reducer.apply(Event::new("child", AgentInfo::new()));
/// for patch in reducer.drain() {
///     pulse.observe(&patch, Timestamp::from_millis(0));
/// }
/// let heartbeat = pulse.poll(Timestamp::from_millis(12_000)).unwrap();
/// assert_eq!(heartbeat.text.unwrap(), "Sub-agent processing… (12s)");
/// ```
#[doc(alias("heartbeat", "keepalive"))]
#[derive(Clone, Debug)]
pub struct Pulse {
    catalog: Catalog,
    children: WorkingChildren,
    notices: Vec<String>,
    last_patch: Option<Timestamp>,
    last_heartbeat: Option<Timestamp>,
    last_text: Option<String>,
}

impl Pulse {
    /// Creates a pulse that writes its texts in the language of `catalog`.
    pub fn new(catalog: Catalog) -> Self {
        Self {
            catalog,
            children: WorkingChildren::default(),
            notices: Vec::new(),
            last_patch: None,
            last_heartbeat: None,
            last_text: None,
        }
    }

    /// Records a patch that was sent.
    pub fn observe(&mut self, patch: &Patch, now: Timestamp) {
        if matches!(patch.change, Change::Heartbeat(_)) {
            return;
        }
        self.last_patch = Some(now);
        self.last_heartbeat.get_or_insert(now);
        if let Some(child) = self.children.observe(&patch.change, now) {
            let key = if child.title == child.badge { "heartbeat.started" } else { "heartbeat.started.titled" };
            self.notices.push(self.catalog.format(key, &[("title", &child.title)]));
        }
    }

    /// Returns a heartbeat if one is due. When a child has started, a heartbeat with a notice is due at once.
    pub fn poll(&mut self, now: Timestamp) -> Option<Heartbeat> {
        let working = self.children.working();
        let (since, interval) = match working {
            0 => (self.last_heartbeat.max(self.last_patch)?, IDLE_INTERVAL),
            _ => (self.last_heartbeat?, WORKING_INTERVAL),
        };
        // If the clock was set back, emit a heartbeat at once. Otherwise the stream would be silent until the clock
        // caught up.
        if self.notices.is_empty() && since <= now && now.since(since) < interval {
            return None;
        }
        self.last_heartbeat = Some(now);
        self.last_patch = Some(now);
        // A text must differ from the previous one. If it would be the same, show one more second.
        let text = self.children.since().and_then(|since| {
            let mut texts = (0..2).map(|ahead| self.text(working, now.since(since) + Duration::from_secs(ahead)));
            texts.find(|text| Some(text) != self.last_text.as_ref())
        });
        if text.is_some() {
            self.last_text = text.clone();
        }
        Some(Heartbeat { at: now, working, text, notices: std::mem::take(&mut self.notices) })
    }

    fn text(&self, working: usize, elapsed: Duration) -> String {
        let elapsed = self.catalog.duration_to_the_second(elapsed);
        let key = if working == 1 { "heartbeat.single" } else { "heartbeat.several" };
        self.catalog.format(key, &[("count", &working), ("elapsed", &elapsed)])
    }
}
