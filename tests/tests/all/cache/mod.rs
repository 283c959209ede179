//! Tests of the cache. This file has the property that the tests of every harness apply to homes of their own: after
//! any change to the files, the answers with the cache are those without it.

mod folder;
mod followers;
mod freshness;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use offshoot_acp_bridge::harness::kit::files_under;
use offshoot_acp_bridge::{Bridge, Cache, Home, SessionSummary, UsageQuery, UsageReport};
use offshoot_sdk::Catalog;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::properties::seeded;
use crate::support::{Scratch, fixture_folder};

type Answers = (UsageReport, Vec<SessionSummary>);

/// What `usage` and `ls` would print. Each call has a new bridge, as a new process would.
fn answers(home: Home) -> Answers {
    let bridge = Bridge::new(home);
    (bridge.usage_report(&UsageQuery::default()), bridge.summarize(bridge.sessions(), &Catalog::english()))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_under(folder, usize::MAX, &[""]);
    files.sort();
    files
}

/// Gives a file a time in the past, because a session that has just been written is not cached.
fn set_age(path: &Path, seconds: u64) {
    // Only Unix can open a folder, and only OpenCode's old format needs the time of one to be set.
    let file = if path.is_dir() { File::open(path) } else { File::options().write(true).open(path) };
    _ = file.and_then(|file| file.set_modified(SystemTime::now() - Duration::from_secs(seconds)));
}

/// A home whose files are old, and an empty folder for its cache.
struct CachedHome<'a> {
    home: &'a Scratch,
    folder: Scratch,
}

impl<'a> CachedHome<'a> {
    fn new(home: &'a Scratch) -> Self {
        for file in files_in(home.path()) {
            file.ancestors().take(2).for_each(|path| set_age(path, 3600));
        }
        Self { home, folder: Scratch::new() }
    }

    fn cache(&self) -> Cache {
        Cache::at(self.folder.path().join("cache"))
    }

    fn with(&self) -> Home {
        self.without().with_cache(self.cache())
    }

    fn without(&self) -> Home {
        Home::at(self.home.path())
    }

    fn stored_files(&self) -> Vec<PathBuf> {
        files_in(self.folder.path())
    }

    /// Runs `work`, and counts the cache's files that it writes. A result that is read again is also written again.
    fn count_writes(&self, work: impl FnOnce()) -> usize {
        self.stored_files().iter().for_each(|file| set_age(file, 600));
        work();
        let age = |file: &PathBuf| file.metadata().unwrap().modified().unwrap().elapsed().unwrap_or_default();
        self.stored_files().iter().filter(|file| age(file) < Duration::from_secs(500)).count()
    }

    #[track_caller]
    fn assert_same_answers(&self) -> Answers {
        let expected = answers(self.without());
        assert_eq!(answers(self.with()), expected);
        expected
    }
}

/// What becomes of one file. Going from one state to another appends, cuts, deletes, or adds a child.
#[derive(Clone, Debug)]
enum FileState {
    Absent,
    Empty,
    Cut(Index),
    Whole,
    /// The file keeps its length, but its counts differ.
    Rewritten,
}

fn file_states() -> impl Strategy<Value = FileState> {
    prop_oneof![
        3 => Just(FileState::Absent),
        2 => any::<Index>().prop_map(FileState::Cut),
        3 => Just(FileState::Whole),
        1 => Just(FileState::Rewritten),
    ]
}

/// Checks that this home's results are cached, and stay right through every single change and through random ones.
#[track_caller]
pub fn check_cache(home: &Scratch) {
    let cached = CachedHome::new(home);
    let (usage, rows) = cached.assert_same_answers();
    assert!(usage.all.total.tokens.output > 0 && !rows.is_empty());
    assert!(cached.stored_files().len() > rows.len(), "each row and the usage are stored");
    assert_eq!(cached.count_writes(|| _ = cached.assert_same_answers()), 0, "the second run reads nothing again");
    followers::assert_same_when_followed(&cached);

    let files: Vec<_> = files_in(home.path()).into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
    let change = |(bytes, path): &(Vec<u8>, PathBuf), state: &FileState| {
        let mut bytes = bytes.clone();
        match state {
            FileState::Absent | FileState::Whole => {}
            FileState::Empty => bytes.clear(),
            FileState::Cut(length) => bytes.truncate(length.index(bytes.len() + 1)),
            FileState::Rewritten => {
                bytes =
                    String::from_utf8(bytes.clone()).map_or(bytes, |text| text.replace("\":1", "\":2").into_bytes());
            }
        }
        fs::write(path, bytes).unwrap();
        if matches!(state, FileState::Absent) {
            fs::remove_file(path).unwrap();
        }
        path.ancestors().take(2).for_each(|path| set_age(path, 3600));
        cached.assert_same_answers();
    };
    for file in &files {
        change(file, &FileState::Absent);
        change(file, &FileState::Empty);
        change(file, &FileState::Whole);
    }
    let changes = prop::collection::vec((any::<Index>(), file_states()), 1..8);
    let run = |changes: Vec<(Index, FileState)>| {
        changes.iter().for_each(|(file, state)| change(file.get(&files), state));
        followers::assert_same_when_followed(&cached);
        changes.iter().for_each(|(file, _)| change(file.get(&files), &FileState::Whole));
        Ok(())
    };
    TestRunner::new(seeded(6)).run(&changes, run).unwrap();
}

fn home_with(fixtures: &[&str]) -> Scratch {
    let home = Scratch::new();
    for folder in fixtures.iter().map(|name| fixture_folder(name)) {
        for file in files_in(&folder) {
            home.write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
    }
    home
}

#[test]
fn claude_code_has_the_same_answers_after_any_change() {
    check_cache(&home_with(&["claude/nested", "claude/background"]));
}

#[test]
fn codex_has_the_same_answers_after_any_change() {
    let home = home_with(&["codex/nested", "codex/fork"]);
    home.write(".codex/session_index.jsonl", r#"{"id":"019ca8d7-2d00-7000-8000-000000000001","thread_name":"Shop"}"#);
    check_cache(&home);
}

#[test]
fn qwen_code_has_the_same_answers_after_any_change() {
    check_cache(&home_with(&["qwen/nested", "qwen/background"]));
}
