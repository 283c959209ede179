//! Tests of following a session while its files are appended to, truncated, replaced or moved.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::time::SystemTime;

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{FileSource, Follower};
use offshoot_acp_bridge::{Progress, Reader};
use offshoot_sdk::event::AgentInfo;
use offshoot_sdk::{Event, Reducer, Scope, Session, Source, Timestamp, source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{CHAT, Client, QwenLines, child_file, eventually, follow, texts_of};
use crate::support::{Scratch, at, jsonl, outline};

/// The writes of a session with a child, a grandchild and a team, in order. The first makes the session's file.
fn session_writes() -> Vec<(String, String)> {
    let mut root = QwenLines::new("r");
    let mut a = QwenLines::new("a");
    let mut b = QwenLines::new("b");
    let created = Timestamp::from(SystemTime::now()).to_string();
    let sidecar = |id: &str, parent: Option<&str>, status: &str| {
        let now = Timestamp::from(SystemTime::now()).to_string();
        let fields = json!({"toolUseId": format!("to-{id}"), "parentAgentId": parent, "status": status, "createdAt": created, "lastUpdatedAt": now});
        (child_file(id, "meta.json"), fields.to_string())
    };
    let task =
        |status| (".qwen/tasks/crew/1.json".into(), json!({"id": "1", "subject": "Dig", "status": status}).to_string());
    vec![
        (CHAT.into(), root.user("Go")),
        (CHAT.into(), root.team_created("crew")),
        (".qwen/teams/crew/config.json".into(), json!({"members": [{"name": "ann"}]}).to_string()),
        task("pending"),
        (CHAT.into(), root.call("to-a", "agent", json!({"description": "Outer"}))),
        sidecar("a", None, "running"),
        (child_file("a", "jsonl"), a.user("Look") + &a.call("to-b", "agent", json!({"description": "Inner"}))),
        sidecar("b", Some("a"), "running"),
        (child_file("b", "jsonl"), b.user("看") + &b.reply("找到了")),
        sidecar("b", Some("a"), "completed"),
        (child_file("a", "jsonl"), a.result("to-b") + &a.reply("Seen")),
        sidecar("a", None, "completed"),
        task("completed"),
        (CHAT.into(), root.result("to-a") + &root.reply("Done")),
    ]
}

/// Writes in two parts, with `between` after each. A document is rewritten in place.
fn write_in_two(home: &Scratch, (name, text): &(String, String), cut: usize, mut between: impl FnMut()) {
    if !name.ends_with(".jsonl") {
        home.write(name, "");
    }
    let (first, second) = text.as_bytes().split_at(cut % text.len());
    for part in [first, second] {
        home.append(name, part);
        between();
    }
}

fn read_afterwards(home: &Scratch) -> Session {
    let session = home.bridge().read("s1").unwrap();
    assert_eq!(outline(&session), "root completed\n  a completed\n    b completed\n");
    assert_eq!(session.teams[0].tasks[0].status, "completed");
    session
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn polling_at_any_moments_reaches_the_state_read_afterwards(moments in prop::collection::vec(any::<(usize, bool)>(), 15)) {
        let home = Scratch::new();
        let writes = session_writes();
        let mut reducer = Reducer::new();
        home.write(&writes[0].0, &writes[0].1);
        let mut reader = Reader::new(&home.bridge().find("s1").unwrap(), Scope::full());
        for (write, (cut, polls)) in writes[1..].iter().zip(moments) {
            write_in_two(&home, write, cut, || assert!(!polls || reader.poll(&mut reducer).unwrap() == Progress::CaughtUp));
        }
        reader.poll(&mut reducer).unwrap();
        prop_assert_eq!(reducer.session(), read_afterwards(&home));
    }
}

#[test]
fn patches_reach_the_state_read_afterwards() {
    let home = Scratch::new();
    let writes = session_writes();
    home.write(&writes[0].0, &writes[0].1);
    let mut client = Client::new(&follow(&home), Scope::full());
    for write in &writes[1..] {
        write_in_two(&home, write, 50, || client.until(|_| true));
    }
    let expected = read_afterwards(&home);
    client.until(|session| *session == expected);
}

/// Polls after each of these lines of Claude Code's, and restarts when the reader asks, as a follower does.
fn assert_line_by_line_equals_whole(lines: &[(&str, serde_json::Value)]) {
    let home = Scratch::new();
    let mut reducer = Reducer::new();
    let mut reader = None;
    for (second, (file, line)) in (0..).zip(lines) {
        let mut line = line.clone();
        (line["timestamp"], line["sessionId"]) = (at(second).to_string().into(), "s1".into());
        home.append(&format!(".claude/projects/-app/{file}.jsonl"), jsonl(&[line]));
        let open = || Reader::new(&home.bridge().find("s1").unwrap(), Scope::full());
        if reader.get_or_insert_with(open).poll(&mut reducer).unwrap() == Progress::Stale {
            reducer.reset();
            assert_eq!(reader.insert(open()).poll(&mut reducer).unwrap(), Progress::CaughtUp);
        }
    }
    assert_eq!(reducer.session(), home.read("s1"));
}

#[test]
fn a_record_that_changes_the_meaning_of_earlier_ones_has_them_read_again() {
    let prompt = |id: &str| json!({"type": "user", "uuid": id, "message": {"role": "user", "content": id}});
    let reply = |parent: &str, origin: &str| {
        let message = json!({"id": format!("m-{parent}"), "content": [{"type": "text", "text": "Hm"}]});
        json!({"type": "assistant", "uuid": format!("r-{parent}"), "parentUuid": parent, "requestSessionId": origin, "message": message})
    };
    let forked = [prompt("copied"), reply("copied", "origin"), prompt("own"), reply("own", "s1")];
    assert_line_by_line_equals_whole(&forked.map(|line| ("s1", line)));
    let child = "s1/subagents/agent-a1";
    assert_line_by_line_equals_whole(&[("s1", prompt("go")), (child, reply("late", "s1")), (child, prompt("late"))]);
}

#[test]
fn a_team_that_was_deleted_before_the_start_is_not_active() {
    let home = Scratch::new();
    let mut qwen = QwenLines::new("r");
    home.write(CHAT, qwen.user("Go") + &qwen.team_created("crew"));
    assert_eq!(follow(&home).session(&Scope::tree()).teams, home.bridge().read("s1").unwrap().teams);
}

#[test]
fn a_writer_that_keeps_its_handle_is_seen_without_events_or_a_new_mtime() {
    let home = Scratch::new();
    let mut qwen = QwenLines::new("r");
    // File events are sent for the directory through which a file was opened, and nothing watches this directory.
    let elsewhere = home.write("elsewhere/link", "");
    fs::remove_file(&elsewhere).unwrap();
    fs::hard_link(home.write(CHAT, qwen.user("Go")), &elsewhere).unwrap();
    let mut file = File::options().append(true).open(elsewhere).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    let mut client = Client::new(&follow(&home), Scope::full());
    for (count, text) in (2..).zip(["one", "two", "three"]) {
        file.write_all(qwen.user(text).as_bytes()).unwrap();
        file.set_modified(modified).unwrap();
        client.until(|session| texts_of(session, "root").len() == count);
    }
}

#[test]
fn only_new_bytes_are_read() {
    let home = Scratch::new();
    let mut qwen = QwenLines::new("r");
    let path = home.write(CHAT, (0..100).map(|_| qwen.user("early")).collect::<String>());
    let mut reader = Reader::new(&home.bridge().find("s1").unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    // Corrupt the bytes that were already read, so that reading them again would produce a diagnostic.
    let mut file = File::options().write(true).open(path).unwrap();
    file.seek(SeekFrom::Start(1000)).and_then(|_| file.write_all(&[b'#'; 5000])).unwrap();
    home.append(CHAT, qwen.user("late"));
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    let session = reducer.session();
    assert_eq!((texts_of(&session, "root").len(), session.diagnostics.len()), (101, 0));
}

#[test]
fn a_rewrite_of_the_same_length_is_noticed_in_any_file_even_if_its_time_is_set_back() {
    let home = Scratch::new();
    let mut paths = Vec::new();
    for (name, mut qwen) in [(CHAT.to_owned(), QwenLines::new("r")), (child_file("a", "jsonl"), QwenLines::new("a"))] {
        paths.push(home.write(&name, qwen.user("the word is swordfish") + &qwen.reply(&"Noted. ".repeat(1000))));
    }
    let mut client = Client::new(&follow(&home), Scope::full());
    for (path, agent) in paths.iter().zip(["root", "a"]) {
        client.until(|session| texts_of(session, agent).first() == Some(&"the word is swordfish"));
        let masked = fs::read_to_string(path).unwrap().replace("swordfish", "*********");
        let mut file = File::options().write(true).open(path).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.write_all(masked.as_bytes()).unwrap();
        if cfg!(unix) {
            file.set_modified(modified).unwrap();
        }
        client.until(|session| texts_of(session, agent).first() == Some(&"the word is *********"));
    }
}

#[test]
fn a_new_time_alone_does_not_have_the_session_read_again() {
    let home = Scratch::new();
    let path = home.write(CHAT, QwenLines::new("r").user("Go"));
    let mut reader = Reader::new(&home.bridge().find("s1").unwrap(), Scope::full());
    reader.poll(&mut Vec::new()).unwrap();
    File::options().write(true).open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(reader.poll(&mut Vec::new()).unwrap(), Progress::CaughtUp);
}

#[test]
fn truncation_replacement_and_archiving_give_the_new_file_and_keep_what_hooks_said() {
    let home = Scratch::new();
    let path = home.write(CHAT, QwenLines::new("r").user("A long first prompt"));
    let follower = follow(&home);
    follower.inject(vec![Event::new("hooked", AgentInfo::new()).source(Source::Hook)]);
    let mut client = Client::new(&follower, Scope::full());
    home.write(CHAT, QwenLines::new("r").user("Cut"));
    client.until_texts("root", &["Cut"]);

    let mut qwen = QwenLines::new("r");
    fs::rename(home.write("new", qwen.user("Replaced by a longer one")), &path).unwrap();
    client.until_texts("root", &["Replaced by a longer one"]);

    let archived = ".qwen/projects/-app/chats/archive/s1.jsonl";
    let away = home.path().join("away");
    fs::rename(&path, &away).unwrap();
    fs::create_dir(path.with_file_name("archive")).unwrap();
    assert_eq!(texts_of(&follower.session(&Scope::full()), "root").len(), 1);
    fs::rename(away, home.path().join(archived)).unwrap();
    home.append(archived, qwen.reply("Archived"));
    client.until_texts("root", &["Replaced by a longer one", "Archived"]);
    assert!(client.session.agent("hooked").is_some());
    assert_eq!(follower.file().unwrap().path(), home.path().join(archived));
}

#[test]
fn a_session_can_be_attached_before_its_file_exists() {
    for by_path in [true, false] {
        let home = Scratch::new();
        let follower = Follower::without_files(Reducer::new());
        follower.inject(vec![Event::new("hooked", AgentInfo::new()).source(Source::Hook)]);
        follower.attach(&home.bridge(), "s1", by_path.then_some(&home.path().join(CHAT)).map(|path| &**path));
        home.write(".qwen/projects/-app/chats/s11.jsonl", QwenLines::new("r").user("Another"));
        let mut client = Client::new(&follower, Scope::full());
        client.until(|session| session.agent("hooked").is_some());
        home.write(CHAT, QwenLines::new("r").user("Go"));
        client.until_texts("root", &["Go"]);
        assert_eq!((client.session.id.as_str(), client.session.agents.len()), ("s1", 2));
    }
}

#[test]
fn the_event_source_follows_and_survives_a_replacement() {
    let home = Scratch::new();
    let mut qwen = QwenLines::new("r");
    home.write(CHAT, qwen.user("Go"));
    let events = FileSource::new(&home.bridge(), home.bridge().find("s1").unwrap(), Scope::full());
    let mut patches = source::patches(events, Reducer::new());
    let mut session = Reducer::new().session();
    let mut until_texts = |texts: &[&str]| {
        eventually(|| {
            patches
                .next()
                .now_or_never()
                .flatten()
                .into_iter()
                .for_each(|patch| session.apply(patch.unwrap()).unwrap());
            texts_of(&session, "root") == texts
        });
    };
    until_texts(&["Go"]);
    home.append(CHAT, qwen.reply("Went"));
    until_texts(&["Go", "Went"]);
    home.write(CHAT, QwenLines::new("r").user("Anew"));
    until_texts(&["Anew"]);
}
