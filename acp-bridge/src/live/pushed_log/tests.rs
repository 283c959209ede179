//! Tests of what a trimmed log still gives when its session is read again.

use offshoot_sdk::event::{Link, ProcessInfo, RequestUsage, TextUpdate, ToolUpdate};
use offshoot_sdk::{Certainty, Permission, Reducer, Session, Status, Tokens, ToolStatus};

use super::*;

fn log_with_a_waiting_child() -> PushedLog {
    let mut log = PushedLog::default();
    log.push(Event::new(AgentId::root(), TextUpdate::user("Take stock")));
    log.push(Event::new(AgentId::root(), RequestUsage::new("first", Tokens::new(1, 0, 0, 1))));
    log.push(Event::new("child", Link::new(AgentId::root())));
    log.push(Event::new("child", Status::Waiting));
    log
}

fn replayed(log: &PushedLog, has_files: bool) -> Session {
    let mut reducer = Reducer::new();
    reducer.extend(log.replay(has_files));
    reducer.into_session()
}

#[test]
fn old_text_is_dropped_before_anything_that_shapes_the_tree() {
    let mut log = log_with_a_waiting_child();
    for number in 0..40 {
        log.push(Event::new(AgentId::root(), TextUpdate::assistant(format!("{number}{}", " ".repeat(1 << 20)))));
    }
    assert!(log.bytes() <= MAX_INBOX_BYTES);
    let session = replayed(&log, false);
    assert_eq!(session.agents[1].status, Status::Waiting);
    assert_eq!(session.title.as_deref(), Some("Take stock"));
    assert_eq!(session.root().blocks().last().unwrap().text().unwrap().trim(), "39");
    assert_eq!(session.diagnostics[0].kind, DiagnosticKind::Limit);
    assert_eq!(replayed(&log, true).diagnostics, []);
}

#[test]
fn superseded_statuses_are_dropped_without_a_loss() {
    let mut log = log_with_a_waiting_child();
    let before = log.bytes();
    for _ in 0..100 {
        log.push(Event::new("child", Status::Running));
        log.push(Event::new("child", Status::Waiting));
    }
    log.trim_to(before);
    assert_eq!(replayed(&log, false), replayed(&log_with_a_waiting_child(), false));
}

#[test]
fn tokens_are_not_exact_once_a_request_was_dropped() {
    let mut log = log_with_a_waiting_child();
    let before = log.bytes();
    log.push(Event::new(AgentId::root(), RequestUsage::new("second", Tokens::new(1, 0, 0, 1))));
    log.trim_to(log.bytes() - before);
    let session = replayed(&log, true);
    assert_eq!(session.root().usage.certainty, Certainty::LowerBound);
    assert_eq!(session.diagnostics[0].kind, DiagnosticKind::Limit);
}

fn live(kind: impl Into<EventKind>) -> Event {
    Event::new(AgentId::root(), kind).source(Source::Acp)
}

fn output_chunk(call: &str, text: String) -> Event {
    let mut update = ToolUpdate::new(call).output(text).status(ToolStatus::InProgress);
    update.chunk = true;
    live(update)
}

#[test]
fn streamed_output_loses_its_start_and_says_so() {
    let mut log = PushedLog::default();
    log.push(live(TextUpdate::assistant("I will build it.")));
    log.push(live(ToolUpdate::new("build").title("make")));
    let line = |number: usize| format!("{number:999}\n");
    for number in 0..300 {
        log.push(output_chunk("build", line(number)));
        if number % 100 == 99 {
            log.trim_to(50_000);
            assert!(log.bytes() <= 50_000);
        }
    }
    let session = replayed(&log, false);
    let call = session.root().tool("build").unwrap();
    let tail = call.output.as_deref().unwrap().strip_prefix(GAP_MARK).unwrap();
    assert!(tail.len() > 20_000 && (0..300).map(line).collect::<String>().ends_with(tail));
    assert_eq!(call.title.as_deref(), Some("make"));
    assert!(session.root().blocks().iter().any(|block| block.text() == Some("I will build it.")));
}

#[test]
fn output_that_was_sent_again_in_full_is_dropped_without_a_loss() {
    let mut log = PushedLog::default();
    log.push(live(ToolUpdate::new("build").title("make")));
    for lines in 1..200 {
        log.push(live(ToolUpdate::new("build").output("line\n".repeat(lines))));
    }
    let before = replayed(&log, false);
    log.trim_to(5000);
    assert_eq!(replayed(&log, false), before);
}

#[test]
fn a_message_or_a_call_is_kept_whole_or_not_at_all() {
    let full_log = || {
        let mut log = PushedLog::default();
        for number in 0..5 {
            let call = format!("call{number}");
            for word in ["one ", "two ", "three"] {
                log.push(live(TextUpdate::assistant(word).chunk(true)));
            }
            log.push(live(ToolUpdate::new(&*call).title("make")));
            log.push(live(ToolUpdate::new(&*call).output("done")));
            log.push(live(ToolUpdate::new(&*call).status(ToolStatus::Completed)));
        }
        log
    };
    for limit in (0..full_log().bytes()).step_by(100) {
        let mut log = full_log();
        log.trim_to(limit);
        assert!(log.bytes() <= limit);
        for block in replayed(&log, false).root().blocks() {
            match block.tool() {
                Some(call) => assert_eq!((call.title.as_deref(), call.output.as_deref()), (Some("make"), Some("done"))),
                None => assert_eq!(block.text(), Some("one two three")),
            }
        }
    }
}

#[test]
fn open_requests_processes_and_the_bounds_of_a_replay_go_last() {
    let essential = [
        live(ProcessInfo::new(true).id(1)),
        live(ProcessInfo::new(false).id(2)),
        live(EventKind::ReplayStarted),
        live(EventKind::Resumed),
        live(ToolUpdate::new("remove").title("rm")),
        live(Permission::new(7, AgentId::root(), Vec::new()).tool_call_id("remove")),
    ];
    let mut log = PushedLog::default();
    for event in essential.clone() {
        log.push(event);
    }
    let limit = log.bytes();
    let mut answered = Permission::new(8, AgentId::root(), Vec::new());
    log.push(live(answered.clone()));
    answered.pending = false;
    log.push(live(answered));
    log.push(live(RequestUsage::new("request", Tokens::new(1, 0, 0, 1))));
    log.push(live(ToolUpdate::new("other").title("ls")));
    log.trim_to(limit);
    assert!(log.events.iter().map(|(event, _)| event).eq(&essential));
}
