//! Tests that a monitor shows finished sessions from the cache, and goes back to their files when it must.

use std::fs;

use futures::StreamExt;
use futures::executor::block_on;
use offshoot_acp_bridge::follow::{Follower, Monitor, SessionRow};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::{AgentId, Block, Catalog, Change, Event, Scope, Session, Status};

use super::{CachedHome, files_in, home_with};
use crate::follow::{CHAT, Client, QwenLines};
use crate::support::Scratch;

const PAGE: usize = 100;

fn monitor(home: Home) -> Monitor {
    Monitor::new(&Bridge::new(home))
}

fn open(home: Home) -> Follower {
    monitor(home).open_lazily("s1", &Scope::conversation()).unwrap()
}

fn page(follower: &Follower, agent: &str, start: Option<usize>) -> Option<(usize, usize, Vec<Block>)> {
    follower.page(agent, start, PAGE).map(|page| (page.start, page.total, page.blocks))
}

type Shown = (SessionRow, Session, Vec<Option<(usize, usize, Vec<Block>)>>);

/// Each session's row, its tree, and the first and last page of each agent.
fn shown(monitor: &Monitor, open: impl Fn(&str) -> Follower) -> Vec<Shown> {
    let show = |row: SessionRow| {
        let follower = open(row.target.as_ref().unwrap_or(&row.summary.id));
        let tree = follower.session(&Scope::tree());
        let pages = tree.agents.iter().flat_map(|agent| [None, Some(0)].map(|start| page(&follower, &agent.id, start)));
        let pages = pages.collect();
        (row, tree, pages)
    };
    monitor.sessions("", 0, usize::MAX).sessions.into_iter().map(show).collect()
}

/// Checks that a host shows the same with the cache as without it, both while it fills the cache and afterwards.
#[track_caller]
pub(super) fn assert_same_when_followed(cached: &CachedHome<'_>) {
    for catalog in [Catalog::english(), Catalog::chinese()] {
        let plain = monitor(cached.without()).in_language(&catalog);
        let lazy = monitor(cached.with()).in_language(&catalog);
        assert_eq!(
            shown(&lazy, |id| lazy.open_lazily(id, &Scope::conversation()).unwrap()),
            shown(&plain, |id| plain.open(id).unwrap())
        );
    }
}

/// A finished session `s1` with 600 blocks, and the maker of its further lines.
fn long_session() -> (Scratch, QwenLines) {
    let home = Scratch::new();
    let mut lines = QwenLines::new("r");
    lines.age = std::time::Duration::from_secs(7200);
    let turn = |turn| lines.user(&format!("prompt {turn}")) + &lines.reply(&format!("answer {turn}"));
    home.write(CHAT, (0..300).map(turn).collect::<String>());
    (home, lines)
}

fn filled(home: &Scratch) -> CachedHome<'_> {
    let cached = CachedHome::new(home);
    open(cached.with());
    cached
}

#[test]
fn the_ends_of_a_conversation_and_its_row_need_no_transcript() {
    let (home, _) = long_session();
    let cached = filled(&home);
    let plain = open(cached.without());
    let mut follower = None;
    let writes = cached.count_writes(|| {
        assert_eq!(monitor(cached.with()).sessions("", 0, 1), monitor(cached.without()).sessions("", 0, 1));
        follower = Some(open(cached.with()));
    });
    assert_eq!(writes, 0);
    let follower = follower.unwrap();
    fs::remove_file(home.path().join(CHAT)).unwrap();
    for start in [None, Some(0), Some(100), Some(400), Some(599), Some(1000)] {
        assert_eq!(page(&follower, "s1", start), page(&plain, "s1", start));
    }
    assert_eq!(page(&follower, "s1", Some(250)), None);
    assert_eq!(follower.session(&Scope::tree()), plain.session(&Scope::tree()));
}

#[test]
fn a_page_that_the_cache_lacks_is_read_without_a_new_snapshot() {
    let (home, mut lines) = long_session();
    let cached = filled(&home);
    let follower = open(cached.with());
    let mut client = Client::new(&follower, Scope::tree());
    client.until(|_| true);
    assert_eq!(page(&follower, "s1", Some(150)), page(&open(cached.without()), "s1", Some(150)));
    home.append(CHAT, lines.user("more"));
    let expected = open(cached.without()).session(&Scope::tree());
    client.until(|session| *session == expected);
    assert_eq!(client.snapshots, 1);
}

#[test]
fn a_cached_session_that_goes_on_sends_a_snapshot_and_then_the_patches_of_its_blocks() {
    let (home, mut lines) = long_session();
    let cached = filled(&home);
    let follower = open(cached.with());
    let mut patches = follower.subscribe(Scope::conversation(), None).paged();
    let mut wait_for = |holds: &dyn Fn(&Change) -> bool| {
        let mut changes = std::iter::repeat_with(|| block_on(patches.next()).unwrap().change);
        // The heartbeats end a failing test.
        assert!(changes.by_ref().take(10).any(|change| holds(&change)));
    };
    wait_for(&|change| matches!(change, Change::Snapshot { .. }));
    home.append(CHAT, lines.user("more"));
    wait_for(&|change| matches!(change, Change::Snapshot { .. }));
    home.append(CHAT, lines.reply("done"));
    wait_for(&|change| matches!(change, Change::Block { index: 601, .. }));
    assert_eq!(page(&follower, "s1", None), page(&open(cached.without()), "s1", None));
}

#[test]
fn a_cached_session_takes_pushed_events_whether_it_is_open_or_only_listed() {
    let (home, _) = long_session();
    let cached = filled(&home);
    for is_open in [true, false] {
        let monitor = monitor(cached.with());
        monitor.sessions("", 0, 1);
        let follower = is_open.then(|| monitor.open_lazily("s1", &Scope::tree()).unwrap());
        let now = cached.without().now();
        monitor.inject("qwen", "s1", vec![Event::new(AgentId::root(), Status::Waiting).at(now)]);
        if let Some(follower) = follower {
            assert_eq!(follower.session(&Scope::tree()).root().status, Status::Waiting);
        }
        crate::follow::scripted::until_row(&monitor, "s1", |row| row.summary.status == Status::Waiting);
    }
    assert_ne!(open(cached.with()).session(&Scope::tree()).root().status, Status::Waiting);
}

#[test]
fn a_cache_that_is_deleted_under_an_open_session_costs_only_a_read() {
    let (home, _) = long_session();
    let cached = filled(&home);
    let follower = open(cached.with());
    files_in(cached.cache().folder()).iter().for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(page(&follower, "s1", None), page(&open(cached.without()), "s1", None));
}

#[test]
fn a_session_with_missing_children_is_cached_only_while_no_other_project_has_them() {
    let home = home_with(&["claude/nested"]);
    let file = home.bridge().sessions().next().unwrap();
    let whole = file.read(Scope::tree()).unwrap();
    let aside = home.path().join("aside");
    fs::rename(file.path().with_extension(""), &aside).unwrap();
    let cached = CachedHome::new(&home);
    let open = || monitor(cached.with()).open_lazily(file.id(), &Scope::tree()).unwrap();
    assert_eq!(cached.count_writes(|| drop(open())), 1);

    let other_project = home.path().join(".claude/projects/-elsewhere");
    fs::create_dir(&other_project).unwrap();
    fs::rename(aside, other_project.join(file.id())).unwrap();
    // Each follower finds the children a moment after its first read, and none may leave that first read in the cache.
    for _ in 0..2 {
        Client::new(&open(), Scope::tree()).until(|session| session.root().total_usage == whole.root().total_usage);
    }
}
