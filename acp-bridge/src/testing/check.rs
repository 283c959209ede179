//! Runs each strategy on a fixture, and compares its result with the session that was read whole.

use std::time::{Duration, Instant};

use offshoot_sdk::{AgentId, Catalog, Event, EventKind, Reducer, Scope, Session, Timestamp};

use super::compare::{expect_same, live_part, project, usage_part};
use super::failure::{Failure, Problem, Strategy};
use super::scratch_home::{AddHarness, ScratchHome};
use super::writes::{Contents, WriteOrder};
use crate::follow::{Follower, HomeFollower};
use crate::{Progress, Reader, SessionFile, SessionSummary};

/// How long a follower's thread may take to reach the expected session. It is generous, for the sake of busy machines.
const FOLLOWER_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause that lets a follower's thread run between two writes, or between two looks at its session.
const FOLLOWER_PAUSE: Duration = Duration::from_millis(1);
/// A reader that is stale this many times with no write in between is taken to be in a loop.
const MAX_RESTARTS: usize = 8;

/// Everything that a fixture's author has given.
#[derive(Default)]
pub(super) struct Setup {
    pub contents: Contents,
    pub harnesses: Vec<AddHarness>,
    pub now: Option<Timestamp>,
}

pub(super) fn check(setup: &Setup, id: &str) -> Result<Session, Failure> {
    let checker = Checker::new(setup, id).map_err(|problem| problem.during(Strategy::Whole, "read whole"))?;
    for (name, scope) in checker.smaller_scopes() {
        let run = format!("read at the scope {name}");
        checker.read_scoped(&scope).map_err(|problem| problem.during(Strategy::Scoped, &run))?;
    }
    checker.list().map_err(|problem| problem.during(Strategy::Listed, "taken from the list"))?;
    for order in WriteOrder::ALL {
        let run = format!("polled after each write ({})", order.description());
        checker.poll(order).map_err(|problem| problem.during(Strategy::Polled, &run))?;
    }
    checker.follow().map_err(|problem| problem.during(Strategy::Followed, "followed while it was written"))?;
    Ok(checker.whole)
}

struct Checker<'a> {
    setup: &'a Setup,
    /// The home with the finished files, and the session in it.
    finished: ScratchHome,
    file: SessionFile,
    whole: Session,
    /// Whether any event has a time of its own.
    has_times: bool,
    /// The time of the earliest event.
    started_at: Timestamp,
}

impl<'a> Checker<'a> {
    fn new(setup: &'a Setup, id: &str) -> Result<Self, Problem> {
        let times = event_times(setup, id)?;
        let latest = times.iter().copied().max();
        let (finished, file) = finished_home(setup, id, setup.now.or(latest).unwrap_or(Timestamp::from_millis(0)))?;
        let whole = finished.with_relative_paths(file.read(Scope::full())?);
        let started_at = times.iter().copied().min().unwrap_or(finished.now());
        Ok(Self { setup, finished, file, whole, has_times: latest.is_some(), started_at })
    }

    fn smaller_scopes(&self) -> Vec<(String, Scope)> {
        let mut scopes = vec![
            ("`conversation`".to_owned(), Scope::conversation()),
            ("`tree`".to_owned(), Scope::tree()),
            ("`usage`".to_owned(), Scope::usage()),
        ];
        let children = self.whole.agents.iter().skip(1).map(|agent| agent.id.clone());
        for agent in [AgentId::root()].into_iter().chain(children) {
            scopes.push((format!("`full`, with the blocks of `{agent}` only"), Scope::full().only([agent])));
        }
        scopes
    }

    fn read_scoped(&self, scope: &Scope) -> Result<(), Problem> {
        let mut found = self.file.read(scope.clone())?;
        if !scope.wants_tree() {
            return expect_same(&usage_part(&self.whole), &usage_part(&found));
        }
        found.diagnostics.clone_from(&self.whole.diagnostics);
        expect_same(&project(&self.whole, scope), &found)
    }

    /// Checks the row in the one-time list and in the live list, and the session that each list opens.
    fn list(&self) -> Result<(), Problem> {
        let bridge = &self.finished.bridge;
        let id = self.file.id();
        let expected = SessionSummary::new(&self.file, &self.whole);

        let listed = bridge.sessions().find(|file| file.id() == id).ok_or("`Bridge::sessions` leaves it out")?;
        expect_same(&self.whole, &self.finished.with_relative_paths(listed.read(Scope::full())?))?;
        let row = bridge.summarize([listed], &Catalog::english()).pop().ok_or("`Bridge::summarize` leaves it out")?;
        expect_same(&expected, &row)?;

        let page = HomeFollower::start(bridge, Catalog::english()).sessions(id, 0, 100);
        let row = page.sessions.iter().find(|row| row.summary.id == id).ok_or("the live list leaves it out")?;
        expect_same(&expected, &row.summary)?;

        #[cfg(feature = "hooks")]
        {
            let follower = crate::follow::Monitor::with_scope(bridge, Scope::full()).open(id)?;
            self.wait_for_agreement(&self.finished, &follower)?;
        }
        Ok(())
    }

    fn poll(&self, order: WriteOrder) -> Result<(), Problem> {
        let home = self.empty_home()?;
        let mut polled = PolledSession {
            home: &home,
            id: self.file.id(),
            started_at: self.started_at,
            reader: None,
            reducer: Reducer::new(),
        };
        for write in self.setup.contents.writes_in(order) {
            write.apply(home.path())?;
            polled.poll()?;
        }
        home.finish_writing();
        polled.poll()?;
        self.expect_same_live(&home, polled.reducer.into_session())
    }

    fn follow(&self) -> Result<(), Problem> {
        let home = self.empty_home()?;
        let mut follower = None;
        for write in self.setup.contents.writes_in(WriteOrder::Alternating) {
            write.apply(home.path())?;
            if follower.is_some() {
                std::thread::sleep(FOLLOWER_PAUSE);
            } else if let Some(file) = home.find_started_at(self.file.id(), self.started_at)? {
                follower = Some(Follower::start(&home.bridge, file, Reducer::new())?);
            }
        }
        home.finish_writing();
        self.wait_for_agreement(&home, &follower.ok_or("it was never found")?)
    }

    fn wait_for_agreement(&self, home: &ScratchHome, follower: &Follower) -> Result<(), Problem> {
        let deadline = Instant::now() + FOLLOWER_TIMEOUT;
        loop {
            let outcome = self.expect_same_live(home, follower.session(&Scope::full()));
            if outcome.is_ok() || Instant::now() > deadline {
                return outcome;
            }
            std::thread::sleep(FOLLOWER_PAUSE * 10);
        }
    }

    fn expect_same_live(&self, home: &ScratchHome, found: Session) -> Result<(), Problem> {
        let found = live_part(home.with_relative_paths(found), self.has_times);
        expect_same(&live_part(self.whole.clone(), self.has_times), &found)
    }

    fn empty_home(&self) -> Result<ScratchHome, Problem> {
        Ok(ScratchHome::new(&self.setup.harnesses, self.finished.now())?)
    }
}

/// Writes the whole fixture into a new home, and finds the session in it.
fn finished_home(setup: &Setup, id: &str, now: Timestamp) -> Result<(ScratchHome, SessionFile), Problem> {
    let home = ScratchHome::new(&setup.harnesses, now)?;
    for write in setup.contents.whole_writes() {
        write.apply(home.path())?;
    }
    home.finish_writing();
    home.set_file_times()?;
    let Some(file) = home.find(id) else {
        let ids: Vec<_> = home.bridge.sessions().map(|file| file.id().to_owned()).collect();
        return Err(format!("no session has the id `{id}`; the fixture's sessions are {ids:?}").into());
    };
    Ok((home, file))
}

/// The times of the session's events. The clock and the files' times are zero for this read, so any later time
/// must come from a record.
fn event_times(setup: &Setup, id: &str) -> Result<Vec<Timestamp>, Problem> {
    let zero = Timestamp::from_millis(0);
    let (_home, file) = finished_home(setup, id, zero)?;
    let mut events: Vec<Event> = Vec::new();
    Reader::new(&file, Scope::full()).read_to_end(&mut events)?;
    // The reader adds this event when no record has a time.
    events.retain(|event| !(matches!(event.kind, EventKind::Activity) && event.at == Some(file.modified())));
    Ok(events.iter().filter_map(|event| event.at).filter(|at| *at > zero).collect())
}

/// A session that is kept up to date in the way that [`Reader::poll`] asks of its callers.
struct PolledSession<'a> {
    home: &'a ScratchHome,
    id: &'a str,
    started_at: Timestamp,
    /// `None` until the session can be found.
    reader: Option<Reader>,
    reducer: Reducer,
}

impl PolledSession<'_> {
    fn poll(&mut self) -> Result<(), Problem> {
        for _ in 0..MAX_RESTARTS {
            if self.reader.is_none() {
                let file = self.home.find_started_at(self.id, self.started_at)?;
                self.reader = file.map(|file| Reader::new(&file, Scope::full()));
            }
            let Some(reader) = &mut self.reader else { return Ok(()) };
            if reader.poll(&mut self.reducer)? == Progress::CaughtUp {
                self.reducer.set_now(self.home.now());
                // This makes the reducer derive the session after every write, as it does for a subscriber.
                self.reducer.drain();
                return Ok(());
            }
            self.reader = None;
            self.reducer.reset();
        }
        Err("each new reader is stale at once, so a follower would restart for ever".into())
    }
}
