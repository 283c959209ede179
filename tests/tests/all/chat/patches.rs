//! With patch version 2, a change costs what it changed, however much the session already holds.

use offshoot_sdk::event::{AgentInfo, Link, MessageInfo, TaskInfo, ToolUpdate};
use offshoot_sdk::limits::MAX_PREVIEW_BYTES;
use offshoot_sdk::{
    Attachment, AttachmentKind, Diff, Event, EventKind, Patch, Permission, Preview, Scope, Status, Task,
};
use serde_json::json;

use super::{Chat, call, chunk, file, live, reply, result, user};

fn bytes(patches: &[Patch]) -> usize {
    json!(patches).to_string().len()
}

/// Checks that the events of step `size` cost about as many bytes after 500 steps as after 5.
#[track_caller]
fn check_constant_cost(step: impl Fn(u64) -> Vec<Event>) {
    let [small, large] = [5, 500].map(|size| {
        let mut chat = Chat::new();
        chat.send((0..size).flat_map(&step));
        bytes(&chat.send(step(size)))
    });
    assert!(small > 0 && large < small + 60, "{small} bytes, then {large}");
}

fn output(text: &str) -> ToolUpdate {
    let mut update = ToolUpdate::new("c").output(text);
    update.chunk = true;
    update
}

#[test]
fn streamed_output_is_appended() {
    check_constant_cost(|_| vec![live(1, output("a line of output\n"))]);
}

#[test]
fn output_and_text_that_are_sent_whole_each_time_are_appended_too() {
    check_constant_cost(|step| vec![live(1, ToolUpdate::new("c").output("line\n".repeat(step as usize + 1)))]);
    check_constant_cost(|step| vec![live(1, reply(&"word ".repeat(step as usize + 1)).key("m"))]);
}

#[test]
fn output_that_grows_inside_a_code_fence_is_not_repeated() {
    let fenced = |step| format!("```\n{}```", "línea\n".repeat(step as usize + 1));
    check_constant_cost(|step| vec![live(1, ToolUpdate::new("c").output(fenced(step)))]);
}

#[test]
fn a_new_diff_or_attachment_does_not_repeat_the_earlier_ones() {
    let link = || vec![Attachment::new(AttachmentKind::Link).uri("file:///a.rs")];
    let diffs = |step| Preview::Diff { diffs: vec![Diff::new("a.rs").new_text("x"); step as usize + 1] };
    check_constant_cost(|step| vec![live(1, ToolUpdate::new("c").preview(diffs(step)))]);
    check_constant_cost(|_| vec![live(1, output("[link]").attachments(link()))]);
    check_constant_cost(|_| vec![live(1, chunk("[link]").attachments(link()))]);
}

#[test]
fn a_chunk_repeats_neither_the_agents_description_nor_its_open_request() {
    let long = "word ".repeat(2000);
    let mut chat = Chat::new();
    let request = Permission::new(1, "root", Vec::new()).title(&*long);
    chat.send([live(1, AgentInfo::new().description(&*long)), live(1, request), live(1, output("a"))]);
    assert!(bytes(&chat.send([live(2, output("b"))])) < 2000);
}

#[test]
fn a_step_of_work_sends_only_the_agents_progress() {
    let mut chat = Chat::new();
    chat.send([live(1, chunk("One"))]);
    let patch = json!(chat.send([live(2, chunk(" two"))])[0].change);
    let keys: Vec<_> = patch.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["agentId", "lastActivityAt", "messageCount", "toolCallCount", "type"]);
}

#[test]
fn a_new_file_turn_task_or_message_does_not_repeat_the_earlier_ones() {
    check_constant_cost(|step| {
        vec![file(1, EventKind::FileModified { path: format!("src/{}.rs", step * 7919 % 1000) })]
    });
    check_constant_cost(|step| vec![file(step * 9, EventKind::TurnStarted), file(step * 9 + 1, Status::Completed)]);
    check_constant_cost(|step| vec![file(1, TaskInfo::new("t", Task::new(step.to_string(), "Do", "pending")))]);
    check_constant_cost(|step| vec![file(step, MessageInfo::new("t", "lead", "ann", format!("note {step}")))]);
}

#[test]
fn the_end_of_a_call_repeats_neither_its_input_nor_its_output() {
    let long = "x".repeat(50_000);
    let mut chat = Chat::new();
    let input = Preview::Command { command: long.clone() };
    chat.send([
        live(1, call("c").preview(input).raw_input(offshoot_sdk::RawJson::from(&json!(long)))),
        live(1, output(&long)),
    ]);
    assert!(bytes(&chat.send([live(2, output("end")), live(2, result("c"))])) < 2000);
}

#[test]
fn a_change_of_an_agent_does_not_repeat_its_final_answer() {
    let mut chat = Chat::new();
    chat.send([live(1, reply(&"x".repeat(50_000))), live(1, Status::Completed)]);
    assert!(bytes(&chat.send([Event::new("child", Link::new("root"))])) < 3000);
}

#[test]
fn events_that_change_nothing_give_no_patch() {
    let events = [live(1, AgentInfo::new().model("m")), live(1, call("c").output("x")), live(1, user("Hi").key("k"))];
    let mut chat = Chat::new();
    chat.send(events.clone());
    assert_eq!(chat.send(events.clone()), []);
    let there_and_back = [live(1, result("c").output("y")), live(1, chunk(""))].into_iter().chain(events);
    assert_eq!(chat.send(there_and_back), []);
}

#[test]
fn output_past_the_limit_of_the_scope_gives_no_patch() {
    let mut chat = Chat::with_scope(Scope::conversation());
    for _ in 0..3 {
        chat.send([live(1, output(&"é".repeat(MAX_PREVIEW_BYTES / 5)))]);
    }
    assert!(chat.root().tool("c").unwrap().output.as_ref().unwrap().ends_with("é…"));
    assert_eq!(chat.send([live(1, output("more"))]), []);
}

#[test]
fn a_large_image_is_fetched_by_its_id_and_a_small_one_stays_in_its_block() {
    let image = |data: &str| Attachment::new(AttachmentKind::Image).mime_type("image/png").data(data);
    let large = "QUJD".repeat(100_000);
    let mut chat = Chat::new();
    let patches = chat.send([
        live(1, user("Look").attachments(vec![image(&large), image("QQ==")])),
        live(2, call("c").attachments(vec![image(&large)])),
    ]);
    assert!(bytes(&patches) < 3000);
    let [large_one, small_one] = chat.root().blocks()[0].attachments() else { panic!("two attachments") };
    assert_eq!((small_one.data.as_deref(), small_one.size, large_one.size), (Some("QQ=="), Some(1), Some(300_000)));
    assert_eq!(chat.root().blocks()[1].attachments()[0].data_id, large_one.data_id);
    assert_eq!(chat.reducer.attachment(large_one.data_id.as_ref().unwrap()).unwrap().data, large);
    assert_eq!(chat.reducer.attachment("other"), None);
}
