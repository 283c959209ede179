//! Tests of the ACP encoder, which turns a session into `session/update` messages. They check what a client receives if
//! it reads only the standard fields and ignores `_meta.offshoot`.

use offshoot_acp_bridge::acp::{Encoder, Form};
use offshoot_sdk::event::{AgentInfo, Link, SessionInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::{AgentId, AgentKind, Event, Launch, Normalizer, Reducer, Status, ToolStatus};
use serde_json::Value;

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

/// Formats each message as one line, using only its standard fields.
fn summarize(sent: &[Value]) -> String {
    let line = |message: &Value| {
        let fields = "sessionUpdate sessionId toolCallId status state/state state/stopReason content/text \
                      _meta/subagentSessionReady _meta/parentToolCallId";
        let values = fields.split(' ').filter_map(|field| message.pointer(&format!("/params/update/{field}")));
        let words: Vec<_> = [&message["params"]["sessionId"]].into_iter().chain(values).map(Value::to_string).collect();
        words.join(" ").replace('"', "") + "\n"
    };
    sent.iter().map(line).collect()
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
