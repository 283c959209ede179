//! Tests with malicious and very large input, such as cycles, deep chains and compression bombs. The sizes are reduced
//! here; the `trials` program runs the full sizes.

use std::io::Write;
use std::path::Path;

use offshoot_acp_bridge::{Progress, Reader};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{DiagnosticKind, Event, EventKind, Reducer, Scope, Session};
use offshoot_tests::codex::{Rollout, id};
use offshoot_tests::huge::{self, ExpectedTotals, REQUEST_TOKENS};

use crate::support::{Scratch, at};

fn tokens(session: &Session) -> u64 {
    session.root().total_usage.tokens.total()
}

fn diagnostics(session: &Session) -> Vec<DiagnosticKind> {
    session.diagnostics.iter().map(|diagnostic| diagnostic.kind).collect()
}

fn scanned(home: &Scratch) -> u64 {
    let mut total = 0;
    home.bridge()
        .scan_usage()
        .for_each(|spending| total += spending.requests.iter().map(|r| r.tokens.total()).sum::<u64>());
    total
}

fn read_and_check(generate: impl FnOnce(&Path) -> std::io::Result<ExpectedTotals>) -> Session {
    let home = Scratch::new();
    let truth = generate(home.path()).unwrap();
    let session = home.read_at(&truth.id, Scope::tree(), at(300));
    assert_eq!((session.agents.len(), tokens(&session)), (truth.agents, truth.requests * REQUEST_TOKENS));
    assert_eq!((home.bridge().sessions().count(), scanned(&home)), (1, tokens(&session)));
    session
}

/// Writes a root that uses 1 token, with children that use 10 and 100. Returns the root's id and the first child.
fn family(home: &Scratch) -> (String, Rollout) {
    let [a, b] = [10, 100].map(|spent| Rollout::child(&id(0, 1), 5, spent).turn("Work.").spend(spent));
    Rollout::root(0, 1).turn("Go.").spend(1).spawn("c1", &a.id).spawn("c2", &b.id).save(home.path());
    b.save(home.path());
    (id(0, 1), a)
}

#[test]
fn thousands_of_children() {
    assert_eq!(diagnostics(&read_and_check(|home| huge::wide(home, 2000))), []);
}

#[test]
fn a_chain_thousands_deep() {
    let session = read_and_check(|home| huge::deep(home, 2000));
    assert_eq!((session.walk().last().unwrap().0, session.root().subtree.agents), (2000, 2000));
}

#[test]
fn an_overlong_line_costs_itself() {
    let session = read_and_check(|home| huge::images(home, 1, MAX_LINE_BYTES as u64));
    assert_eq!(diagnostics(&session), [DiagnosticKind::Limit]);
}

#[test]
fn a_zstd_bomb_is_given_up_and_what_came_before_it_stands() {
    let home = Scratch::new();
    let (root, child) = family(&home);
    let mut file = std::fs::File::create(child.path(home.path()).with_extension("jsonl.zst")).unwrap();
    file.write_all(&zstd::encode_all(child.text.as_bytes(), 1).unwrap()).unwrap();
    let frame = zstd::encode_all(&vec![b'A'; 16 << 20][..], 1).unwrap();
    file.write_all(&frame.repeat(64)).unwrap();
    let session = home.read(root);
    assert_eq!(tokens(&session), 111);
    assert!(session.diagnostics.iter().any(|problem| problem.message.contains("unpacks to more than")));
}

#[test]
fn agents_that_name_each_other_as_parent_are_one_session() {
    let home = Scratch::new();
    for (own, other) in [(1, 2), (2, 1), (3, 3)] {
        Rollout::child(&id(0, other), 0, own).turn("Work.").spend(own).spawn("c1", &id(0, other)).save(home.path());
    }
    let sessions = [1, 2, 3].map(|serial| home.read(id(0, serial)));
    let found = sessions.each_ref().map(|session| (session.id.clone(), session.agents.len(), tokens(session)));
    assert_eq!(found, [(id(0, 1), 2, 3), (id(0, 1), 2, 3), (id(0, 3), 1, 3)]);
    assert_eq!((home.bridge().sessions().count(), scanned(&home)), (2, 6));
}

#[test]
fn children_that_name_each_other_as_parent_stay_in_the_tree() {
    let home = Scratch::new();
    for (own, other) in [(2, 3), (3, 2)] {
        Rollout::child(&id(0, other), 0, own).turn("Work.").spend(own).spawn("c1", &id(0, other)).save(home.path());
    }
    let session = home.read(Rollout::root(0, 1).turn("Go.").spend(1).spawn("c1", &id(0, 2)).save(home.path()));
    assert_eq!((session.agents.len(), tokens(&session), scanned(&home)), (3, 6, 6));
}

#[cfg(unix)]
#[test]
fn loops_of_links_are_left() {
    let home = Scratch::new();
    let (root, child) = family(&home);
    let path = child.path(home.path());
    std::os::unix::fs::symlink(&path, &path).unwrap();
    for name in ["up", "again"] {
        std::os::unix::fs::symlink("..", home.path().join(".codex/sessions/2026").join(name)).unwrap();
    }
    let session = home.read(root);
    assert_eq!((tokens(&session), diagnostics(&session)), (101, vec![DiagnosticKind::Missing]));
    assert_eq!((home.bridge().sessions().count(), scanned(&home)), (1, 101));
}

#[cfg(unix)]
#[test]
fn a_fifo_in_a_transcripts_place_is_never_opened() {
    let home = Scratch::new();
    let (root, child) = family(&home);
    let fifo = child.path(home.path());
    let index = home.path().join(".codex/session_index.jsonl");
    assert!(std::process::Command::new("mkfifo").args([&fifo, &index]).status().unwrap().success());
    Rollout::child(&child.id, 9, 7).turn("Work.").spend(1000).save(home.path());
    let session = home.read(root);
    assert_eq!((tokens(&session), diagnostics(&session)), (101, vec![DiagnosticKind::Missing]));
    assert!(home.bridge().find(&fifo).is_err());
    assert_eq!(scanned(&home), 1101);
}

/// Calls a function on each request, while the reader is in the middle of a file.
struct OnRequest<F>(Reducer, F);

impl<F: FnMut()> Extend<Event> for OnRequest<F> {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        for event in events {
            if matches!(event.kind, EventKind::Usage(_)) {
                self.1();
            }
            self.0.apply(event);
        }
    }
}

#[cfg(unix)]
#[test]
fn files_that_vanish_in_mid_read_cost_themselves() {
    // At the root's request no child has been found yet. At the first child's, the second has been, and is unread.
    for (vanishing_at, expected) in [(1, 1), (2, 11)] {
        let home = Scratch::new();
        let (root, child) = family(&home);
        child.save(home.path());
        let file = home.bridge().find(root).unwrap();
        let mut requests = 0;
        let mut sink = OnRequest(Reducer::new(), || {
            requests += 1;
            if requests == vanishing_at {
                std::fs::remove_dir_all(home.path().join(".codex")).unwrap();
            }
        });
        let mut reader = Reader::new(&file, Scope::tree());
        reader.read_to_end(&mut sink).unwrap();
        let session = sink.0.session();
        assert_eq!((session.agents.len(), tokens(&session)), (3, expected));
        assert_eq!(diagnostics(&session), [DiagnosticKind::Missing]);
        assert_eq!(reader.poll(&mut Vec::new()).unwrap(), Progress::Stale);
        assert!(file.read(Scope::tree()).is_err());
    }
}

#[test]
fn a_raw_value_with_a_number_that_clients_cannot_read_is_left_out() {
    let has_raw = |json: &str| serde_json::from_str::<offshoot_sdk::decode::Lazy<'_>>(json).unwrap().raw().is_some();
    assert!(has_raw(r#"{"a":[1,-2.5e-400,1e308],"b":"2e308"}"#));
    assert!(!has_raw(r#"{"a":[1,-2e308]}"#));
    assert!(!has_raw(&format!("[{}]", "9".repeat(400))));
}
