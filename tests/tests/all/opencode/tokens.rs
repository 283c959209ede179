//! Tests of OpenCode's token counts, and of cursors over them.

use offshoot_acp_bridge::{Cursor, Error};
use offshoot_sdk::{Certainty, Tokens};
use serde_json::json;

use super::script::Write;
use super::*;

fn checkpoint(storage: &Storage, since: Option<&Cursor>) -> (Session, Cursor) {
    let since = since.map(|cursor| cursor.to_string().parse().unwrap());
    storage.home.bridge().find(ROOT).unwrap().checkpoint(since).unwrap()
}

#[test]
fn reasoning_counts_once_however_the_release_reports_it() {
    for (total, output) in [(json!(130), 20), (json!(135), 25), (json!(null), 20), (json!("135"), 25)] {
        let tokens =
            json!({"total": total, "input": 100.0, "output": 20, "reasoning": 5, "cache": {"read": 7, "write": 3}});
        let session = check(Script::new().prompt(ROOT, "Go").reply(ROOT).finish_with(ROOT, "stop", tokens));
        assert_eq!(session.root().usage.tokens, Tokens::new(100, 3, 7, output), "{total}");
    }
}

#[test]
fn a_cancelled_request_counts_and_makes_the_sum_a_lower_bound() {
    let usage = check(delegation().prompt(ROOT, "More").reply(ROOT).abort(ROOT)).root().usage.clone();
    assert_eq!((usage.tokens.api_calls, usage.tokens.output, usage.certainty), (3, 12, Certainty::LowerBound));
}

#[test]
fn a_fork_owns_nothing_that_it_copied() {
    let mut script = Script::new();
    script.message_age = 60_000;
    script.prompt(ROOT, "Earlier").reply(ROOT).call_task(ROOT, "call").result(
        "call",
        "",
        json!({"sessionId": "ses_theirs"}),
    );
    script.call(ROOT, "write", "write", json!({"filePath": "a", "content": ""})).result("write", "", json!({}));
    script.finish(ROOT, "stop", 1).message_age = 0;
    let session = check(script.prompt(ROOT, "Own").reply(ROOT).finish(ROOT, "stop", 2));
    let root = session.root();
    assert_eq!(
        (session.agents.len(), root.launches.len(), root.files_modified.len(), root.usage.tokens.output),
        (1, 0, 0, 2)
    );
    assert_eq!(root.blocks().iter().map(|block| block.inherited).collect::<Vec<_>>(), [true, true, true, false]);
}

#[test]
fn messages_from_a_clock_that_was_set_back_are_no_copies() {
    let mut script = Script::new();
    script.now -= 3_600_000;
    assert_eq!(check(script.prompt(ROOT, "Go").reply(ROOT).finish(ROOT, "stop", 2)).root().usage.tokens.output, 2);
}

#[test]
fn tokens_that_only_the_sessions_row_has_are_reported() {
    let storage = Storage::of(&delegation(), Form::Database);
    storage.sql("UPDATE session SET tokens_input = 200, tokens_output = 3");
    assert_eq!(storage.home.read(ROOT).root().unrecorded_usage, None);
    storage.sql("UPDATE session SET tokens_input = 250 WHERE id = 'ses_count'");
    assert_eq!(storage.home.read(ROOT).root().unrecorded_usage.map(|tokens| tokens.total()), Some(50));
}

#[test]
fn checkpoints_after_every_write_add_up_to_the_whole() {
    for form in [Form::Database, Form::DatabaseWithoutLog, Form::Files] {
        let mut storage = Storage::new(form);
        let (mut sum, mut files, mut cursor) = (Tokens::default(), 0, None);
        for write in &delegation().prompt(ROOT, "More").reply(ROOT).finish(ROOT, "stop", 16).writes {
            storage.apply(write);
            let (session, next) = checkpoint(&storage, cursor.as_ref());
            assert_eq!(session.diagnostics, []);
            sum += session.root().total_usage.tokens;
            files += session.files.len();
            cursor = Some(next);
        }
        assert_eq!((sum.input, sum.output, sum.api_calls, files), (500, 31, 5, 1), "{form:?}");
    }
}

#[test]
fn a_cursor_survives_the_import_into_a_database_an_undo_and_a_clock_that_is_set_back() {
    let mut script = delegation();
    let mut storage = Storage::of(&script, Form::Files);
    let (_, cursor) = checkpoint(&storage, None);
    storage.change_form(Form::Database);
    script.writes.push(Write::RemoveMessage(script.messages[ROOT].clone()));
    script.now -= 20_050;
    script.prompt("ses_count", "More").reply("ses_count").finish("ses_count", "stop", 16);
    script.writes.iter().for_each(|write| storage.apply(write));
    assert_eq!(checkpoint(&storage, Some(&cursor)).0.root().total_usage.tokens, Tokens::new(100, 0, 0, 16));
    assert_eq!(storage.home.bridge().scan_usage().flat_map(|spending| spending.requests).count(), 4);
}

/// A stored cursor must keep its meaning in every later release.
#[test]
fn the_text_of_a_cursor_stays_as_it_is() {
    let storage = Storage::of(delegation().session("ses_other", json!({})), Form::Database);
    let (_, cursor) = checkpoint(&storage, None);
    assert_eq!(cursor.to_string(), "v2.q7oG4BnwYysDAAAAAAAAAKu6BuAZ8GMruFn1K8y9KFWaUS2gabC66UkOCwVFv8SQ");
    let other = storage.home.bridge().find("ses_other").unwrap();
    assert!(matches!(other.checkpoint(Some(cursor)), Err(Error::Cursor { .. })));
}

#[test]
fn a_reply_from_a_clock_that_was_set_back_is_not_taken_for_a_counted_one() {
    for form in [Form::Database, Form::DatabaseWithoutLog, Form::Files] {
        let mut script = delegation();
        let (_, cursor) = checkpoint(&Storage::of(&script, form), None);
        script.prompt(ROOT, "More").now -= 1550;
        let storage = Storage::of(script.reply(ROOT).finish(ROOT, "stop", 16), form);
        assert_eq!(checkpoint(&storage, Some(&cursor)).0.root().total_usage.tokens.output, 16, "{form:?}");
    }
}
