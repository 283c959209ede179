//! The lock that Codex holds for each loaded thread shows whether its process is alive.

#![cfg(target_os = "linux")]

use std::fs::File;

use offshoot_acp_bridge::Reader;
use offshoot_sdk::Status::{Completed, Lost, Running};
use offshoot_sdk::{Reducer, Scope};
use offshoot_tests::codex::{Rollout, id};

use super::{home_with, statuses};
use crate::support::{Scratch, at, eventually};

fn lock(home: &Scratch, thread: &str) -> File {
    let file = File::open(home.write(&format!(".codex/thread-writer-locks/{thread}.lock"), "")).unwrap();
    file.lock().unwrap();
    file
}

#[test]
fn a_held_lock_keeps_a_silent_thread_running_and_an_unheld_one_shows_a_kill() {
    let [loaded, left] = [2, 3].map(|serial| Rollout::child(&id(0, 1), 5, serial).turn("Look"));
    let root = Rollout::root(0, 1).turn("Go").spawn("a", &loaded.id).spawn("b", &left.id);
    let home = home_with(&[&root, &loaded, &left]);
    let statuses_at = |seconds| statuses(&home.read_at(&root.id, Scope::tree(), at(seconds)));
    assert_eq!((statuses_at(60), statuses_at(3600)), (vec![Running; 3], vec![Lost; 3]));

    let locks = [lock(&home, &root.id), lock(&home, &loaded.id)];
    assert_eq!(statuses_at(3600), [Running, Running, Lost]);
    locks.iter().for_each(|lock| lock.unlock().unwrap());
    assert_eq!(statuses_at(60), [Lost; 3]);
}

#[test]
fn a_follower_sees_the_lock_go_and_a_finished_turn_stays_finished() {
    for (rollout, expected) in
        [(Rollout::root(0, 1).turn("Go"), Lost), (Rollout::root(0, 1).turn("Go").answer("Done."), Completed)]
    {
        let home = home_with(&[&rollout]);
        let held = lock(&home, &rollout.id);
        let mut reader = Reader::new(&home.bridge().find(&rollout.id).unwrap(), Scope::tree());
        let mut reducer = Reducer::new();
        reader.poll(&mut reducer).unwrap();
        assert_ne!(reducer.session().root().status, Lost);
        held.unlock().unwrap();
        eventually(|| reader.poll(&mut reducer).is_ok() && reducer.session().root().status == expected);
    }
}
