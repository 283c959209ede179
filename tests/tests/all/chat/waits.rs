//! A wait lasts until it is answered or withdrawn, or until its call, its turn or its process ends.

use offshoot_sdk::event::{Link, ProcessInfo, StatusReport, ToolUpdate};
use offshoot_sdk::{
    Body, Event, EventKind, Permission, PermissionOption, Question, QuestionField, QuestionKind, QuestionOption, Scope,
    Source, Status,
};
use serde_json::Value;

use super::{Chat, call, conversation, file, hook, live, merged, result, user};
use crate::support::at;

fn request(id: u64, call: &str) -> Permission {
    Permission::new(id, "root", vec![PermissionOption::new("yes", "Allow", "allow_once")]).tool_call_id(call)
}

fn answer(id: u64, call: &str) -> Permission {
    let mut answered = request(id, call);
    answered.pending = false;
    answered.selected_option_id = Some("yes".into());
    answered
}

fn from_hook(title: &str) -> Permission {
    Permission::new(Value::Null, "root", Vec::new()).title(title)
}

fn fields() -> Vec<QuestionField> {
    vec![QuestionField::new("db", QuestionKind::Choice, vec![QuestionOption::new("pg", "Postgres")]).text("Which?")]
}

/// The root's status, and the number of its open requests.
fn state(chat: &Chat) -> (Status, usize) {
    (chat.root().status, chat.root().pending_permissions.len() + chat.root().pending_questions.len())
}

#[test]
fn a_request_keeps_its_id_and_options_whichever_source_leads() {
    let written = [file(1, user("go")), file(2, call("a")), file(2, call("b")), file(5, result("b"))];
    let stream = [live(1, user("go")), live(2, call("a")), live(3, request(7, "a"))];
    let session = merged(&[&written, &stream]);
    assert_eq!(conversation(session.root()), ">go | [a] | ?7 | [b]");
    assert_eq!(
        (session.root().status, &session.root().pending_permissions[..]),
        (Status::Waiting, &[request(7, "a")][..])
    );

    let mut tree = Chat::with_scope(Scope::tree());
    tree.send([written.to_vec(), stream.to_vec()].concat());
    assert_eq!(tree.root().pending_permissions, [request(7, "a")]);
    tree.send([live(9, answer(7, "a"))]);
    assert_eq!(state(&tree), (Status::Running, 0));
}

#[test]
fn silence_ends_no_wait_on_a_connection_but_the_end_of_the_process_does() {
    let mut chat = Chat::new();
    let in_child = |event: Event| Event::new("child", event.kind).source(Source::Acp).at(event.at);
    chat.send([live(1, user("go")), in_child(live(2, Link::new("root"))), in_child(live(3, request(0, "a")))]);
    chat.reducer.set_now(at(9000));
    chat.send([]);
    assert_eq!((chat.root().status, &chat.root().subtree.needs_input[..]), (Status::Running, &["child".into()][..]));
    chat.send([live(9001, ProcessInfo::new(false))]);
    let child = &chat.clients[1].agents[1];
    assert_eq!((child.status, child.pending_permissions.len()), (Status::Lost, 0));
    assert!(matches!(&child.blocks()[0].body, Body::Permission(request) if !request.pending));
}

#[test]
fn the_end_of_an_earlier_connection_does_not_end_a_later_one() {
    let mut chat = Chat::new();
    let process = |id: u64, alive| ProcessInfo::new(alive).id(id);
    chat.send([
        live(1, process(1, true)),
        live(2, process(2, true)),
        live(3, request(0, "a")),
        live(4, process(1, false)),
    ]);
    assert_eq!(state(&chat), (Status::Waiting, 1));
}

#[test]
fn an_old_turn_is_not_lost_until_its_replay_has_ended() {
    let mut chat = Chat::new();
    chat.send([
        live(900, ProcessInfo::new(true).since(at(900))),
        live(900, EventKind::ReplayStarted),
        live(1, user("go")),
    ]);
    assert_eq!(chat.root().status, Status::Running);
    chat.send([live(901, EventKind::Resumed)]);
    assert_eq!(chat.root().status, Status::Lost);
}

#[test]
fn a_request_with_the_id_of_an_answered_one_is_a_new_request() {
    let session = merged(&[&[live(1, request(0, "a")), live(2, answer(0, "a")), live(9, request(0, "a"))]]);
    assert_eq!((conversation(session.root()).as_str(), session.root().status), ("?0 | ?0", Status::Waiting));
}

#[test]
fn a_wait_from_a_hook_outlasts_a_parallel_call_and_ends_with_its_own() {
    for request in [from_hook("Bash: b"), from_hook("Bash"), from_hook("Other words").tool_call_id("b")] {
        let mut chat = Chat::new();
        chat.send([file(1, call("a").name("Read")), file(1, call("b")), hook(2, request)]);
        chat.send([file(3, result("a")), file(3, Status::Running), hook(3, Status::Running)]);
        assert_eq!(state(&chat), (Status::Waiting, 1));
        assert_eq!(conversation(chat.root()), "[a] | [b]");
        chat.send([file(4, result("b"))]);
        assert_eq!(state(&chat), (Status::Running, 0));
    }
}

#[test]
fn a_wait_from_a_hook_ends_with_the_turn_or_the_dialog() {
    let dialog_closed = file(2, Status::Running).source(Source::Process);
    for end in [file(3, Status::Cancelled), hook(3, Status::Completed), file(3, EventKind::TurnStarted), dialog_closed]
    {
        let mut chat = Chat::new();
        chat.send([hook(2, from_hook("Bash: b"))]);
        assert_eq!(state(&chat), (Status::Waiting, 1));
        chat.send([end]);
        assert!(matches!(state(&chat), (status, 0) if status != Status::Waiting));
    }
}

#[test]
fn a_request_that_a_hook_and_a_connection_both_have_is_one() {
    let mut chat = Chat::new();
    chat.send([live(1, call("a")), hook(2, from_hook("Bash: a")), live(2, request(0, "a"))]);
    assert_eq!(chat.root().pending_permissions, [request(0, "a")]);
    chat.send([live(60, answer(0, "a"))]);
    assert_eq!(state(&chat), (Status::Running, 0));
}

#[test]
fn a_wait_that_a_process_or_a_connection_states_outlasts_later_records() {
    for source in [Source::Process, Source::Acp] {
        let waiting = file(2, StatusReport::new(Status::Waiting)).source(source);
        let written = [file(1, EventKind::TurnStarted), file(20, Status::Running)];
        assert_eq!(merged(&[&written, std::slice::from_ref(&waiting)]).root().status, Status::Waiting);
        let over = [waiting, file(3, Status::Running).source(source)];
        assert_eq!(merged(&[&written, &over]).root().status, Status::Running);
    }
}

#[test]
fn a_question_tool_makes_its_agent_wait_and_is_listed_once() {
    let mut chat = Chat::with_scope(Scope::tree());
    chat.send([file(1, call("q").questions(fields())), hook(1, from_hook("Bash: q"))]);
    assert_eq!(state(&chat), (Status::Waiting, 1));
    assert_eq!(chat.root().pending_questions, [Question::new(Value::Null, "root", fields()).tool_call_id("q")]);

    let mut asked = Question::new(4, "root", fields()).tool_call_id("q");
    chat.send([live(2, asked.clone())]);
    assert_eq!(chat.root().pending_questions, [asked.clone()]);
    asked.pending = false;
    chat.send([live(9, asked)]);
    assert_eq!(state(&chat), (Status::Running, 0));

    chat.send([file(10, ToolUpdate::new("r").questions(fields()))]);
    assert_eq!(state(&chat), (Status::Waiting, 1));
    chat.send([file(11, result("r"))]);
    assert_eq!(state(&chat), (Status::Running, 0));
}

#[test]
fn a_late_hook_about_the_previous_turn_does_not_end_a_request() {
    let stream = [live(10, EventKind::TurnStarted), live(11, call("c")), live(11, request(1, "c"))];
    let session = merged(&[&stream, &[hook(12, Status::Completed)]]);
    assert_eq!((session.root().status, session.root().pending_permissions.len()), (Status::Waiting, 1));
}
