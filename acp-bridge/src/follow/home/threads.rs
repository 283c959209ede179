//! The two threads of a followed home.
//!
//! The scan thread watches the home's folders, keeps the index current, and asks the reading pool to poll the followed
//! sessions. The list thread updates their rows, releases idle sessions and notifies the readers of the lists. It never
//! reads a file, so a hook reaches the lists at once, whatever is being scanned or read.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::scan_pace::LastScan;
use super::scanner::HomeScanner;
use super::shared_home::SharedHome;
use super::team_scanner::TeamScanner;
use crate::follow::scheduler::PollScheduler;
use crate::follow::spawn;
use crate::follow::wake::StopOnDrop;
use crate::harness::catch_panic;
use crate::live::PollRequest;

/// The time between full polls of the followed sessions: from just after a change, to when they are idle.
const POLL_INTERVAL: RangeInclusive<Duration> = Duration::from_millis(250)..=Duration::from_secs(1);

/// How often the list thread runs when nothing wakes it, for the rules that depend on time alone.
const LIST_INTERVAL: Duration = Duration::from_secs(1);
/// Readers fetch the lists again after each notification, so they are notified no more often than this.
const NOTIFY_INTERVAL: Duration = Duration::from_millis(100);
/// The list thread's pause when nothing has changed, so that a flood of pushed events is handled in batches.
const LIST_DEBOUNCE: Duration = Duration::from_millis(10);

/// Both threads stop when this value is dropped.
#[derive(Debug)]
pub(super) struct HomeThreads {
    home: Arc<SharedHome>,
    _list_thread: StopOnDrop,
    scan_thread: OnceLock<StopOnDrop>,
}

impl HomeThreads {
    /// Starts the list thread alone.
    pub fn start(home: Arc<SharedHome>) -> Self {
        let stop = StopOnDrop(home.notifier.signal.clone());
        let thread_home = home.clone();
        spawn("offshoot-list", move || run_list_thread(&thread_home));
        Self { home, _list_thread: stop, scan_thread: OnceLock::new() }
    }

    /// Finds the home's sessions and starts the scan thread, unless that has been done.
    pub fn start_scanning(&self) {
        self.scan_thread.get_or_init(|| {
            let thread = ScanThread::new(self.home.clone());
            spawn("offshoot-scan", move || thread.run());
            StopOnDrop(self.home.poll_results.signal.clone())
        });
    }
}

fn run_list_thread(home: &SharedHome) {
    let mut next_event_at = None::<Instant>;
    let pause = |until: Option<Instant>| until.map_or(LIST_INTERVAL, |at| at.saturating_duration_since(Instant::now()));
    while home.notifier.signal.wait(pause(next_event_at)).is_some() {
        let is_scanned = home.table().is_scanned;
        if is_scanned {
            for session in home.held_sessions() {
                catch_panic(|| session.shared.try_with_or_wake_list(|state| drop(session.refresh_row(state)))).ok();
            }
        }
        next_event_at = home.notifier.attention.send(home);
        let has_notified = home.notifier.send();
        catch_panic(|| home.release_idle()).ok();
        std::thread::sleep(if has_notified { NOTIFY_INTERVAL } else { LIST_DEBOUNCE });
    }
}

struct ScanThread {
    home: Arc<SharedHome>,
    scanner: HomeScanner,
    last_listing: LastScan,
    last_full_scan: Option<LastScan>,
    team_scanner: TeamScanner,
    last_team_scan: Option<LastScan>,
    must_scan_teams: bool,
}

impl ScanThread {
    fn new(home: Arc<SharedHome>) -> Self {
        let mut scanner = HomeScanner::new(home.clone());
        scanner.request_listing_of_all();
        let last_listing = LastScan::run(|| {
            scanner.list_sessions();
        });
        home.table().is_scanned = true;
        home.poll_results.signal.wake();
        Self {
            team_scanner: TeamScanner::new(home.clone()),
            home,
            scanner,
            last_listing,
            last_full_scan: None,
            last_team_scan: None,
            must_scan_teams: false,
        }
    }

    fn run(mut self) {
        let results = self.home.poll_results.clone();
        let mut scheduler = PollScheduler::new(results.signal.clone(), POLL_INTERVAL);
        scheduler.watch(self.folders());
        while let Some(request) = scheduler.next() {
            self.schedule_polls(&request);
            if request.poll_all {
                scheduler.add_idle_time(Duration::from_micros(results.idle_micros.swap(0, Ordering::Relaxed)));
            }
            let found = results.found_anything.swap(false, Ordering::Relaxed);
            scheduler.record_poll(&request, found || self.scanner.must_list() || self.scanner.is_awaiting_commit());
            self.scan(&request);
            self.scan_teams(&request);
            // This loads the sessions that the scan has started to follow.
            self.schedule_polls(&PollRequest::default());
            let folders_changed = results.folders_changed.swap(false, Ordering::Relaxed);
            if folders_changed || request.entries_changed {
                scheduler.watch(self.folders());
            }
        }
    }

    fn schedule_polls(&self, request: &PollRequest) {
        for session in self.home.held_sessions() {
            let info = session.info();
            // An open session has a thread of its own.
            if !info.is_followed || info.poll_thread.is_some() || info.is_unreadable {
                continue;
            }
            let is_loaded = info.is_loaded;
            drop(info);
            let reads_changed_path = || {
                let reads = session.shared.try_with(|state| Some(state.live.files()?.reads_any(&request.paths)));
                // A session that is being read cannot be asked, and may have missed the change.
                reads.flatten().unwrap_or(true)
            };
            if !is_loaded || request.poll_all || (!request.paths.is_empty() && reads_changed_path()) {
                self.home.schedule_poll(session, request);
            }
        }
    }

    fn scan(&mut self, request: &PollRequest) {
        self.scanner.start_round();
        for path in &request.paths {
            catch_panic(|| self.scanner.check_path(path, request.entries_changed)).ok();
        }
        catch_panic(|| self.scanner.check_shared_files()).ok();
        if request.paths.is_empty() && request.entries_changed {
            // The system has lost events.
            self.scanner.request_listing_of_all();
        }
        self.list_if_requested();
        let is_first = self.last_full_scan.is_none();
        if self.last_full_scan.is_none_or(|scan| scan.is_due(self.scanner.file_count())) {
            self.last_full_scan = Some(LastScan::run(|| self.scanner.scan_all_transcripts(is_first)));
            self.list_if_requested();
        }
    }

    fn list_if_requested(&mut self) {
        if self.scanner.must_list() && self.last_listing.allows_urgent_scan() {
            self.last_listing = LastScan::run(|| {
                if self.scanner.list_sessions() {
                    self.home.poll_results.folders_changed.store(true, Ordering::Relaxed);
                }
            });
        }
    }

    fn scan_teams(&mut self, request: &PollRequest) {
        self.must_scan_teams |= request.paths.iter().any(|path| self.team_scanner.is_team_path(path));
        let is_due = |scan: LastScan| {
            scan.is_due(self.scanner.file_count()) || (self.must_scan_teams && scan.allows_urgent_scan())
        };
        if self.last_team_scan.is_none_or(is_due) {
            self.must_scan_teams = false;
            self.last_team_scan = Some(LastScan::run(|| {
                if self.team_scanner.scan() {
                    self.home.notifier.mark_changed();
                    self.home.poll_results.folders_changed.store(true, Ordering::Relaxed);
                }
            }));
        }
    }

    fn folders(&self) -> HashSet<PathBuf> {
        let mut folders = self.scanner.folders().clone();
        folders.extend(self.team_scanner.folders());
        for session in self.home.held_sessions() {
            folders.extend(session.info().folders.iter().cloned());
        }
        folders
    }
}
