//! Tests of `HomeFollower`, which keeps the lists of sessions and teams in a home directory up to date.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::follow::HomeFollower;
use offshoot_acp_bridge::harness::{Decoder, Harness, Output};
use offshoot_sdk::{AgentId, Catalog, Event, Status};
use serde_json::json;

use super::{CHAT, QwenLines, child_file, eventually};
use crate::support::Scratch;

pub(super) const DAY: Duration = Duration::from_secs(86_400);

pub(super) fn age(path: PathBuf, by: Duration) {
    File::options().append(true).open(path).unwrap().set_modified(SystemTime::now() - by).unwrap();
}

/// A session that ended this many days ago.
pub(super) fn finished(home: &Scratch, id: &str, prompt: &str, days: u32) {
    let mut qwen = QwenLines { age: DAY * days, ..QwenLines::new("r") };
    age(home.write(&CHAT.replace("s1", id), qwen.user(prompt) + &qwen.reply("Done")), DAY * days);
}

pub(super) fn start(home: &Scratch) -> HomeFollower {
    HomeFollower::start(&home.bridge(), Catalog::english())
}

fn ids(follower: &HomeFollower, query: &str, offset: usize, limit: usize) -> (String, bool) {
    let page = follower.sessions(query, offset, limit);
    (page.sessions.iter().map(|row| row.summary.id.as_str()).collect::<Vec<_>>().join(" "), page.more)
}

#[test]
fn pages_and_searches_have_the_rows_of_a_plain_list() {
    let home = Scratch::new();
    for (days, prompt) in (1..).zip(["Fix the Parser", "Write docs", "parser again"]) {
        finished(&home, &format!("s{days}"), prompt, days);
    }
    let follower = start(&home);
    let bridge = home.bridge();
    assert_eq!([0, 2].map(|offset| ids(&follower, "", offset, 2)), [("s1 s2".into(), true), ("s3".into(), false)]);
    assert_eq!([0, 1].map(|offset| ids(&follower, "PARSER", offset, 1)), [("s1".into(), true), ("s3".into(), false)]);
    // The second round is answered from what the first has cached.
    for _ in 0..2 {
        let queries = ["parser fix", " again\u{3000}PARSER ", "app docs", "Qwen Code write", "fix docs", "claude docs"];
        assert_eq!(queries.map(|query| ids(&follower, query, 0, 9).0), ["s1", "s3", "s2", "s2", "", ""]);
    }
    let rows: Vec<_> = follower.sessions("", 0, usize::MAX).sessions.into_iter().map(|row| row.summary).collect();
    assert_eq!(rows, bridge.summarize(bridge.sessions(), &Catalog::english()));
}

#[test]
fn sessions_come_and_go_and_each_change_is_told() {
    let home = Scratch::new();
    let follower = start(&home);
    let mut changes = follower.changes();
    let mut until_listed = |listed: &str| {
        eventually(|| changes.next().now_or_never().is_some() && ids(&follower, "", 0, 9).0 == listed);
    };
    until_listed("");
    finished(&home, "s1", "Old", 2);
    finished(&home, "s2", "New", 1);
    until_listed("s2 s1");
    home.append(CHAT, QwenLines { lines: 2, ..QwenLines::new("r") }.user("Again"));
    until_listed("s1 s2");
    eventually(|| follower.sessions("", 0, 1).sessions[0].summary.status == Status::Running);
    std::fs::remove_file(home.path().join(CHAT)).unwrap();
    until_listed("s2");
}

#[test]
fn a_background_child_is_noticed_while_its_root_stands_still() {
    let home = Scratch::new();
    let mut qwen = QwenLines { age: DAY, ..QwenLines::new("a") };
    finished(&home, "s1", "Go", 1);
    age(home.write(&child_file("a", "jsonl"), qwen.user("Dig")), DAY);
    let follower = start(&home);
    let running =
        || follower.sessions("", 0, 1).sessions[0].running.iter().map(|child| child.id.clone()).collect::<Vec<_>>();
    assert!(running().is_empty());
    qwen.age = Duration::ZERO;
    home.append(&child_file("a", "jsonl"), qwen.call("c", "run_shell_command", json!({})));
    eventually(|| running() == ["a"]);
    let ended = offshoot_sdk::Timestamp::from(SystemTime::now()).to_string();
    home.write(&child_file("a", "meta.json"), json!({"status": "completed", "lastUpdatedAt": ended}).to_string());
    eventually(|| running().is_empty());
}

#[test]
fn a_session_known_from_hooks_takes_up_its_file_and_follows_it_into_the_archive() {
    let home = Scratch::new();
    let mut qwen = QwenLines::new("r");
    let follower = start(&home);
    let rows = || follower.sessions("", 0, 9).sessions;
    follower.inject("s1", vec![Event::new("hooked", offshoot_sdk::event::AgentInfo::new())]);
    eventually(|| rows().len() == 1);
    let path = home.write(CHAT, qwen.user("Go"));
    eventually(|| matches!(&rows()[..], [row] if row.summary.title.is_some() && row.running.len() == 1));
    let archived = ".qwen/projects/-app/chats/archive/s1.jsonl";
    std::fs::rename(path, home.write(archived, "")).unwrap();
    home.append(archived, qwen.reply("Done"));
    eventually(|| matches!(&rows()[..], [row] if row.summary.status == Status::Completed));
}

#[test]
fn a_team_whose_lead_is_gone_is_listed_and_not_active() {
    let home = Scratch::new();
    let mut qwen = QwenLines::new("r");
    home.write(CHAT, qwen.user("Go") + &qwen.team_created("crew"));
    for (team, lead) in [("crew", "s1"), ("adrift", "deleted")] {
        let config = json!({"leadSessionId": lead, "members": [{"name": "ann"}]});
        home.write(&format!(".qwen/teams/{team}/config.json"), config.to_string());
        home.write(&format!(".qwen/tasks/{team}/1.json"), json!({"id": "1", "subject": "Dig"}).to_string());
    }
    let teams = start(&home).teams();
    let facts =
        teams.iter().map(|led| (&*led.team.name, led.session_id.as_deref(), led.team.active, led.team.tasks.len()));
    assert_eq!(facts.collect::<Vec<_>>(), [("crew", Some("s1"), true, 1), ("adrift", None, false, 1)]);
}

/// Counts the records that are read.
#[derive(Clone, Debug, Default)]
struct CountingHarness(Arc<AtomicUsize>);

impl Harness for CountingHarness {
    fn name(&self) -> &str {
        "counting"
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(self.clone())
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("COUNTING_HOME", "counting")
    }
}

impl Decoder for CountingHarness {
    fn record(&mut self, _: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        self.0.fetch_add(1, Ordering::SeqCst);
        out.emit(Event::new(AgentId::root(), Status::Completed));
        Ok(())
    }
}

#[test]
fn of_many_quiet_sessions_only_those_shown_or_written_to_are_read() {
    let home = Scratch::new();
    let counting = CountingHarness::default();
    (1..=300).for_each(|n| age(home.write(&format!("counting/{n}.jsonl"), "{}\n"), DAY * n));
    let follower = HomeFollower::start(&home.bridge().with_harness(counting.clone()), Catalog::english());
    let read = || counting.0.load(Ordering::SeqCst);
    assert_eq!([(); 2].map(|()| ids(&follower, "", 0, 3).0), ["1 2 3"; 2]);
    assert_eq!(read(), 3);
    home.append("counting/300.jsonl", "{}\n");
    eventually(|| read() == 5);
    home.append("counting/300.jsonl", "{}\n");
    eventually(|| read() == 6);
}
