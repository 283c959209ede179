//! Tests of the ACP encoder, which turns a session into `session/update` messages. They check what a client receives if
//! it reads only the standard fields and ignores `_meta.offshoot`.

use offshoot_acp_bridge::acp::{Encoder, Form};
use offshoot_sdk::event::{AgentInfo, Link, SessionInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::{
    AgentId, AgentKind, Attachment, AttachmentKind, Diff, DiffOperation, Event, EventKind, Launch, Normalizer, Preview,
    Reducer, Status, ToolStatus,
};
use serde_json::{Value, json};

/// The root launches `outer`, which launches `inner` under the same call id. `inner` fails though its call completes.
fn nested() -> Vec<Event> {
    let launch = || ToolUpdate::new("c1").name("Agent").launch(Launch::new().agent_type("scout")).ready(false);
    let root = AgentId::root();
    vec![
        Event::new(&root, SessionInfo::new().id("main")),
        Event::new(&root, launch().status(ToolStatus::Completed)),
        Event::new("outer", Link::new(&root).call("c1")),
        Event::new("outer", TextUpdate::assistant("From the root's history").inherited(true)),
        Event::new("outer", launch().status(ToolStatus::Completed)),
        Event::new("inner", Link::new("outer").call("c1")),
        Event::new("inner", TextUpdate::assistant("Looking")),
        Event::new("inner", Status::Failed),
        Event::new("outer", Status::Completed),
        Event::new("titler", AgentInfo::new().kind(AgentKind::Housekeeping)),
        Event::new("titler", TextUpdate::assistant("A title")),
        Event::new(&root, TextUpdate::assistant("Done")),
        Event::new(&root, Status::Completed),
    ]
}

fn encode(encoder: &mut Encoder, source: &mut Reducer, events: Vec<Event>) -> Vec<Value> {
    let mut sent = Vec::new();
    source.extend(events);
    encoder.encode(source.drain(), |message| sent.push(message)).unwrap();
    sent
}

/// Formats each message as one line, using only its standard fields. Updates that only carry turns are left out.
fn summarize(sent: &[Value]) -> String {
    let line = |message: &Value| {
        let fields = "sessionUpdate sessionId toolCallId status state/state state/stopReason content/text \
                      _meta/subagentSessionReady _meta/parentToolCallId";
        let values = fields.split(' ').filter_map(|field| message.pointer(&format!("/params/update/{field}")));
        let words: Vec<_> = [&message["params"]["sessionId"]].into_iter().chain(values).map(Value::to_string).collect();
        words.join(" ").replace('"', "") + "\n"
    };
    let has_turns = |message: &Value| message.pointer("/params/update/_meta/offshoot/turns").is_some();
    sent.iter().filter(|message| !has_turns(message)).map(line).collect()
}

#[test]
fn the_flat_form_has_unique_ids_and_launches_that_follow_their_children() {
    let sent = encode(&mut Encoder::new("main", Form::FLAT), &mut Reducer::new(), nested());
    let expected = "\
main session_info_update
main tool_call c1 pending false
main tool_call_update c1 in_progress true
main tool_call c1~1 pending false c1
main tool_call_update c1~1 in_progress true c1
main agent_message_chunk Looking c1~1
main tool_call_update c1~1 failed true c1
main tool_call_update c1 completed true
main agent_message_chunk Done
main session_info_update
";
    assert_eq!(summarize(&sent), expected);
}

#[test]
fn the_native_form_announces_each_child_on_its_parent() {
    let sent = encode(&mut Encoder::new("main", Form::NATIVE), &mut Reducer::new(), nested());
    let expected = "\
main session_info_update
main tool_call c1 pending false
main subagent_update outer running
main tool_call_update c1 in_progress true
outer tool_call c1 pending false
outer subagent_update inner running
outer tool_call_update c1 in_progress true
inner agent_message_chunk Looking
outer subagent_update inner idle error
outer tool_call_update c1 completed true
main subagent_update outer idle end_turn
main tool_call_update c1 completed true
main agent_message_chunk Done
main session_info_update
";
    assert_eq!(summarize(&sent), expected);
}

#[test]
fn the_standard_fields_alone_give_the_shape_and_the_outcomes() {
    for form in [Form::FLAT, Form::NATIVE, Form::V2] {
        let mut normalizer = Normalizer::new();
        let mut copy = Reducer::new();
        for mut message in encode(&mut Encoder::new("main", form), &mut Reducer::new(), nested()) {
            message["params"]["update"]["_meta"]["offshoot"].take();
            copy.extend(normalizer.push(message));
        }
        let children: Vec<_> = copy.session().walk().skip(1).map(|(depth, agent)| (depth, agent.status)).collect();
        assert_eq!(children, [(1, Status::Completed), (2, Status::Failed)], "{form:?}");
    }
}

#[test]
fn a_later_snapshot_sends_only_what_differs() {
    let mut encoder = Encoder::new("main", Form::NATIVE);
    let mut source = Reducer::new();
    encode(&mut encoder, &mut source, nested());
    source.reset();
    let mut events = nested();
    events.insert(0, Event::new(AgentId::root(), TextUpdate::user("Moved in front")));
    let sent = summarize(&encode(&mut encoder, &mut source, events));
    assert_eq!(
        sent.lines().filter(|line| !line.ends_with("session_info_update")).collect::<Vec<_>>(),
        ["main user_message_chunk Moved in front"]
    );
}

#[test]
fn after_skipped_history_a_child_is_announced_before_it_speaks() {
    let mut encoder = Encoder::new("main", Form::NATIVE);
    let mut source = Reducer::new();
    source.extend(nested());
    encoder.skip(source.drain()).unwrap();
    let sent = summarize(&encode(&mut encoder, &mut source, vec![Event::new("inner", TextUpdate::assistant("More"))]));
    let places = ["main subagent_update outer", "outer subagent_update inner", "inner agent_message_chunk More"];
    assert!(places.map(|line| sent.find(line).unwrap()).is_sorted(), "{sent}");
    assert!(!sent.contains("Looking") && !sent.contains("Done"), "{sent}");
}

#[test]
fn a_deep_chain_needs_no_deep_stack() {
    let link = |depth: usize| Link::new(if depth == 0 { AgentId::root() } else { format!("a{}", depth - 1).into() });
    let chain = (0..3000).flat_map(|depth| {
        [Event::new(format!("a{depth}"), link(depth)), Event::new(format!("a{depth}"), TextUpdate::user("Go on"))]
    });
    let sent = encode(&mut Encoder::new("main", Form::FLAT), &mut Reducer::new(), chain.collect());
    assert_eq!(summarize(&sent).matches("Go on").count(), 3000);
}

/// The values that the messages give to one field of an update.
fn values_of<'a>(sent: &'a [Value], field: &str) -> Vec<&'a Value> {
    sent.iter().filter_map(|message| message["params"]["update"].get(field)).collect()
}

#[test]
fn a_version_2_call_that_nothing_works_on_is_paused() {
    let call = |status| Event::new(AgentId::root(), ToolUpdate::new("c1").status(status));
    let new_turn = Event::new(AgentId::root(), EventKind::TurnStarted);
    for stop in [new_turn, call(ToolStatus::Pending)] {
        let mut encoder = Encoder::new("main", Form::V2);
        let mut source = Reducer::new();
        let mut sent = encode(&mut encoder, &mut source, vec![call(ToolStatus::InProgress)]);
        sent.extend(encode(&mut encoder, &mut source, vec![stop]));
        assert_eq!(values_of(&sent, "status"), ["in_progress", "paused"]);
    }
}

#[test]
fn version_1_shows_a_move_by_its_kind_and_both_locations() {
    let diffs = vec![Diff::new("/w/new").operation(DiffOperation::Move).old_path("/w/old")];
    let call = ToolUpdate::new("c1").tool_kind("edit").preview(Preview::Diff { diffs });
    let sent =
        encode(&mut Encoder::new("main", Form::FLAT), &mut Reducer::new(), vec![Event::new(AgentId::root(), call)]);
    assert_eq!(values_of(&sent, "kind"), ["move"]);
    assert_eq!(values_of(&sent, "locations"), [&json!([{"path": "/w/old"}, {"path": "/w/new"}])]);
}

#[test]
fn a_large_image_is_sent_whole_and_once() {
    let data = "QUJD".repeat(5000);
    let images = || vec![Attachment::new(AttachmentKind::Image).mime_type("image/png").data(&*data)];
    let changes: [EventKind; 4] = [
        TextUpdate::user("Look").key("k").attachments(images()).into(),
        TextUpdate::user(" here").key("k").chunk(true).into(),
        ToolUpdate::new("c1").attachments(images()).into(),
        ToolUpdate::new("c1").status(ToolStatus::Completed).into(),
    ];
    for form in [Form::FLAT, Form::V2] {
        let mut encoder = Encoder::new("main", form);
        let mut source = Reducer::new();
        let mut sent = String::new();
        for change in changes.clone() {
            source.apply(Event::new(AgentId::root(), change));
            let patches = source.drain();
            let send = |message: Value| sent += &message.to_string();
            encoder.encode_with_attachments(patches, |id| source.attachment(id), send).unwrap();
        }
        assert_eq!(sent.matches(&data).count(), 2, "one for the prompt and one for the call");
    }
}
