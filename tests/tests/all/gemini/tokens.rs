//! Tests that each request counts once and in full, also across a cursor.

use offshoot_sdk::AgentKind::{Root, Subagent};
use offshoot_sdk::Tokens;

use super::*;

fn counts(tokens: Tokens) -> [u64; 4] {
    [tokens.input, tokens.cache_read, tokens.output, tokens.api_calls]
}

fn edit(id: &str, path: &str) -> Value {
    call(id, "write_file", json!({"file_path": path, "content": "x"}))
}

#[test]
fn a_reply_that_is_written_three_times_counts_once_with_its_thoughts() {
    let tokens = json!({"input": 100, "output": 5.0, "cached": "40", "thoughts": 20, "tool": 7, "total": 132});
    let parent = root().prompt("Go").message("gemini", json!({"content": "Writing.", "tokens": tokens, "model": "m"}));
    let parent = parent.calls([edit("e1", "a.md")]).calls([succeeded(edit("e1", "a.md"), "", Value::Null)]);
    let session = check(&[&parent]);
    assert_eq!(counts(session.root().usage.tokens), [67, 40, 25, 1]);
    assert_eq!(session.root().usage.certainty, Certainty::Exact);
}

#[test]
fn a_reply_without_readable_counts_makes_a_lower_bound() {
    for tokens in [Value::Null, json!({"input": 100, "output": "many"})] {
        let fields = json!({"content": "Again.", "tokens": tokens, "model": "m"});
        let session =
            home_of(&[&root().prompt("Go").reply("Hi.", 1).prompt("More").message("gemini", fields)]).read(SESSION);
        assert_eq!(session.root().usage.certainty, Certainty::LowerBound);
        assert_eq!(blocks(session.root())[3], "reply: Again.");
    }
}

#[test]
fn counts_that_come_in_a_later_copy_are_exact() {
    let parent = root().prompt("Go").reply("Hi.", 1);
    let bare = with(parent.last_reply.clone(), json!({"tokens": null}));
    let session = check(&[&root().prompt("Go").line(bare).line(parent.last_reply)]);
    assert_eq!((session.root().usage.tokens.output, session.root().usage.certainty), (1, Certainty::Exact));
}

#[test]
fn the_scan_counts_a_copied_session_once_and_a_child_whose_session_is_gone() {
    let parent = root().prompt("Go").reply("Hi.", 1).calls([launch("c1", "Count")]);
    let home = home_of(&[&parent, &child("a", 3, "Count").reply("One.", 2)]);
    home.write(&ROOT.replace("shop", "5d41402a"), parent.log());
    home.write(&format!("{CHATS}/gone/b.jsonl"), child("b", 3, "Sort").reply("Two.", 4).log());
    let requests = home.bridge().scan_usage().flat_map(|spending| spending.requests);
    let mut found: Vec<_> = requests.map(|request| (request.tokens.output, request.agent_kind)).collect();
    found.sort_by_key(|(output, _)| *output);
    assert_eq!(found, [(1, Root), (2, Subagent), (4, Subagent)]);
}

/// The output tokens and the files that are new since the cursor.
fn since(home: &Scratch, cursor: &mut Option<offshoot_acp_bridge::Cursor>) -> (u64, Vec<String>) {
    let (session, next) = home.bridge().find(SESSION).unwrap().checkpoint(cursor.take()).unwrap();
    *cursor = Some(next.to_string().parse().unwrap());
    assert_eq!(session.diagnostics, []);
    (session.root().total_usage.tokens.output, session.files.into_iter().map(|file| file.path).collect())
}

#[test]
fn a_cursor_counts_each_reply_and_edit_once_even_if_the_clock_steps_back() {
    for as_document in [false, true] {
        let home = Scratch::new();
        let write = |transcript: &Transcript| match as_document {
            true => home.write(&transcript.document_path(), transcript.document()),
            false => home.write(&transcript.path(), transcript.log()),
        };
        let cursor = &mut None;
        let first = root().prompt("Go").reply("Writing.", 1);
        write(&first);
        assert_eq!(since(&home, cursor), (1, vec![]));
        let second = first.calls([succeeded(edit("e1", "a.md"), "", Value::Null), launch("c1", "Count")]);
        write(&second);
        write(&child("a", 3, "Count").reply("One.", 2));
        assert_eq!(since(&home, cursor), (2, vec!["a.md".to_owned()]));
        let earlier = with(root().clock(20).reply("Done.", 4).last_reply, json!({"timestamp": time(0)}));
        write(&second.line(earlier));
        assert_eq!(since(&home, cursor), (4, vec![]));
        assert_eq!(since(&home, cursor), (0, vec![]));
    }
}

#[test]
fn a_cursor_outlasts_the_copy_of_a_document_to_a_log() {
    let old = root().prompt("Go").reply("Writing.", 1).calls([succeeded(edit("e1", "a.md"), "", Value::Null)]);
    let home = Scratch::new();
    home.write(&old.document_path(), old.document());
    let cursor = &mut None;
    assert_eq!(since(&home, cursor), (1, vec!["a.md".to_owned()]));
    home.write(ROOT, old.resume().prompt("More").reply("Done.", 2).log());
    assert_eq!(since(&home, cursor), (2, vec![]));
}
