//! Property tests: rules that must hold for any generated input, such as "the order in which files are read does not
//! change the session".

use std::collections::BTreeMap;
use std::fs;

use offshoot_acp_bridge::produce::{LaunchHandle, TranscriptWriter};
use offshoot_acp_bridge::{Log, Reader};
use offshoot_sdk::{Event, Launch, Normalizer, Reducer, Scope, Session, Status, Tokens, source};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::normalizer::{call, reduce};
use crate::sources::follow;
use crate::support::{Scratch, at, jsonl};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A small vocabulary, so that messages often concern the same calls and agents.
fn message() -> impl Strategy<Value = Value> {
    let id = || select(&["a", "b", "c"][..]);
    let session = || select(&["s", "s", "k1", "k2"][..]);
    let status = || proptest::option::of(select(&["pending", "in_progress", "completed", "failed", "odd"][..]));
    let meta = move || {
        (any::<Option<bool>>(), proptest::option::of(id()))
            .prop_map(|(flag, parent)| json!({"subagentSessionReady": flag, "parentToolCallId": parent}))
    };
    let update = prop_oneof![
        4 => (id(), status(), meta()).prop_map(|(id, status, meta)| json!({"sessionUpdate": "tool_call", "toolCallId": id, "status": status, "_meta": meta})),
        3 => ("[a-cé😀]{0,3}", proptest::option::of(id()), meta()).prop_map(|(text, key, meta)| json!({"sessionUpdate": "agent_message_chunk", "messageId": key, "content": {"text": text}, "_meta": meta})),
        2 => (session(), select(&["running", "idle", "requires_action"][..])).prop_map(|(child, state)| json!({"sessionUpdate": "subagent_update", "sessionId": child, "state": {"state": state}})),
        1 => (id(), session()).prop_map(|(id, to)| json!({"sessionUpdate": "session_message", "messageId": id, "recipientSessionId": to})),
        1 => (id(), session()).prop_map(|(id, name)| json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "_meta": {"claudeCode": {"toolResponse": {"agentId": name}}}})),
        1 => id().prop_map(|step| json!({"sessionUpdate": "plan", "entries": [{"content": step}]})),
    ];
    prop_oneof![
        12 => (session(), update).prop_map(|(session, update)| json!({"sessionId": session, "update": update})),
        1 => select(&["end_turn", "cancelled", "error"][..]).prop_map(|reason| json!({"id": 1, "result": {"stopReason": reason}})),
        1 => id().prop_map(|id| json!({"id": 2, "method": "session/request_permission", "params": {"toolCall": {"toolCallId": id}}})),
    ]
}

/// What an agent does with one launch.
#[derive(Clone, Debug)]
struct Plan {
    ready: bool,
    outcome: Option<Status>,
    output: u64,
    children: Vec<Plan>,
}

fn plans() -> impl Strategy<Value = Vec<Plan>> {
    let outcome = select(&[Some(Status::Completed), Some(Status::Completed), Some(Status::Failed), None][..]);
    let node = move |children: BoxedStrategy<Vec<Plan>>| {
        let plan = (prop::bool::weighted(0.8), outcome.clone(), 1..99_u64, children);
        prop::collection::vec(
            plan.prop_map(|(ready, outcome, output, children)| Plan { ready, outcome, output, children }),
            0..3,
        )
        .boxed()
    };
    node(node(node(Just(Vec::new()).boxed())))
}

/// Executes plans. It writes the transcripts, and also collects the ACP messages that a client would receive.
#[derive(Default)]
struct Producer {
    frames: Vec<Value>,
    second: u64,
}

impl Producer {
    fn tick(&mut self, writer: &mut TranscriptWriter) {
        self.second += 1;
        writer.set_time(at(self.second));
    }

    fn play(&mut self, writer: &mut TranscriptWriter, own: Option<&LaunchHandle>, plans: &[Plan]) {
        let tag = |frame| own.map_or_else(|| Value::clone(&frame), |own| own.of_child(Value::clone(&frame)));
        for plan in plans {
            self.tick(writer);
            let mut launch = LaunchHandle::new(
                format!("c{}", self.second),
                Launch::new().agent_type("x").description("Task").prompt("Go"),
            );
            self.frames.push(tag(launch.preparing()));
            writer.launch(&launch).unwrap();
            if plan.ready {
                let mut child = writer.child(&launch).unwrap();
                self.frames.push(tag(launch.ready()));
                writer.readiness(&launch).unwrap();
                child.assistant("Hi", "m", Tokens::new(5, 0, 0, plan.output)).unwrap();
                let usage = json!({"usage": {"inputTokens": 5, "outputTokens": plan.output}});
                self.frames.push(launch.of_child(
                    json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "Hi"}, "_meta": usage}),
                ));
                // An agent that ends has seen all its foreground launches end.
                let settled = |child: &Plan| Plan { outcome: child.outcome.or(plan.outcome), ..child.clone() };
                self.play(&mut child, Some(&launch), &plan.children.iter().map(settled).collect::<Vec<_>>());
                self.tick(&mut child);
                plan.outcome.inspect(|outcome| child.finish(*outcome).unwrap());
            }
            if let Some(outcome) = plan.outcome.map(|outcome| if plan.ready { outcome } else { Status::Failed }) {
                self.tick(writer);
                self.frames.push(tag(launch.result(outcome, "Hi")));
                writer.launch_result(&launch, outcome, "Hi").unwrap();
            }
        }
    }
}

const CHAT: &str = ".qwen/projects/p/chats/s1.jsonl";

fn written(plans: &[Plan]) -> (Scratch, Vec<Value>) {
    let home = Scratch::new();
    let mut producer = Producer::default();
    let mut root = TranscriptWriter::create(home.path().join(".qwen/projects/p"), "s1", "/app").unwrap();
    root.set_time(at(0));
    root.user("Go").unwrap();
    producer.play(&mut root, None, plans);
    (home, producer.frames)
}

/// Returns the fields of each child and launch that both ACP messages and transcript files carry.
fn comparable(session: &Session) -> Vec<Value> {
    let of = |agent: &offshoot_sdk::Agent| {
        let calls: Vec<_> = agent
            .tools()
            .map(|tool| json!([tool.tool_call_id, tool.subagent_session_ready, tool.detail, tool.child_ids]))
            .collect();
        json!([agent.tool_call_id, agent.status, agent.usage.tokens, agent.report, agent.launches, calls])
    };
    session.agents.iter().map(of).collect()
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = "sessionUpdate tool_call toolCallId _meta rawOutput update params method session/update result type user assistant \
                 system uuid message parts functionCall name agent subtype systemPayload status content sessionId subagent_update";
    let word = select(words.split_whitespace().collect::<Vec<_>>());
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        word.clone().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 6, move |inner| {
        let object = prop::collection::vec((word.clone(), inner.clone()), 0..6).prop_map(Value::from_iter);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 3 => object]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn readiness_is_the_highest_value_that_any_update_gave(flags in prop::collection::vec((any::<Option<bool>>(), any::<bool>()), 1..8)) {
        let mut normalizer = Normalizer::new();
        let mut reducer = Reducer::new();
        let mut highest = None;
        for (flag, in_output) in flags {
            let place = if in_output { "rawOutput" } else { "_meta" };
            reducer.extend(normalizer.push(call("c", json!({place: {"subagentSessionReady": flag}}))));
            highest = highest.max(flag);
            prop_assert_eq!(reducer.session().root().tool("c").unwrap().subagent_session_ready.get(), highest);
        }
    }

    #[test]
    fn a_snapshot_and_its_patches_give_the_later_snapshot(steps in prop::collection::vec((message(), any::<bool>()), 0..40)) {
        let mut normalizer = Normalizer::new();
        let mut reducer = Reducer::new();
        let mut client = reducer.session();
        for (message, drains) in steps {
            reducer.extend(normalizer.push(message));
            if drains {
                for patch in reducer.drain() {
                    client.apply(serde_json::from_str(&json!(patch).to_string()).unwrap()).unwrap();
                }
                prop_assert_eq!(&client, &reducer.session());
            }
        }
    }

    #[test]
    fn any_split_of_a_stream_gives_the_same_session(messages in prop::collection::vec(message(), 0..20), size in 1..200_usize) {
        let log = jsonl(&messages);
        let split = follow(source::from_reader(futures::io::BufReader::with_capacity(size, log.as_bytes())));
        let whole = follow(source::from_reader(log.as_bytes()));
        prop_assert_eq!(split, whole);
    }

    #[test]
    fn a_tree_is_the_full_session_without_its_blocks(messages in prop::collection::vec(message(), 0..30)) {
        let mut normalizer = Normalizer::new();
        let mut tree = Reducer::with_scope(Scope::tree());
        let mut full = Reducer::new();
        for event in messages.iter().flat_map(|message| normalizer.push(message)) {
            tree.apply(serde_json::from_value(json!(event)).unwrap());
            full.apply(event);
        }
        prop_assert_eq!(tree.into_session(), full.session_in(&Scope::tree()));
        prop_assert_eq!(full.session(), full.into_session());
    }

    #[test]
    fn no_input_panics(records in prop::collection::vec(any_json(), 0..8), noise in any::<Vec<u8>>(), qwen: bool) {
        let first = if qwen { json!({"uuid": "u", "type": "user", "message": {"parts": []}}) } else { json!({"jsonrpc": "2.0"}) };
        let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
        let mut reducer = Reducer::new();
        for bytes in [jsonl(&[first]).as_bytes(), jsonl(&records).as_bytes(), &noise] {
            log.feed(bytes, None, &mut reducer);
        }
        prop_assert!(log.finish(&mut reducer).is_ok());
        prop_assert!(serde_json::from_value::<Session>(json!(reducer.session())).is_ok());
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn what_the_writer_writes_replays_to_the_state_that_was_live(plans in plans()) {
        let (home, frames) = written(&plans);
        let replayed = home.read("s1");
        prop_assert_eq!(comparable(&replayed), comparable(&reduce(&frames)));
        prop_assert_eq!(replayed.diagnostics, []);
    }

    #[test]
    fn any_interleaving_and_repetition_of_files_gives_the_same_session(plans in plans(), picks in prop::collection::vec(any::<Index>(), 50)) {
        let (home, _) = written(&plans);
        let mut events = Vec::<Event>::new();
        Reader::new(&home.bridge().find("s1").unwrap(), Scope::full()).read_to_end(&mut events).unwrap();
        let mut queues: BTreeMap<_, Vec<_>> = BTreeMap::new();
        events.iter().chain(&events).rev().for_each(|event| queues.entry((event.agent.clone(), event.source)).or_default().push(event.clone()));
        let mut queues = Vec::from_iter(queues.into_values());
        let mut reducer = Reducer::new();
        for pick in picks.iter().cycle() {
            queues.retain(|queue| !queue.is_empty());
            if queues.is_empty() { break }
            reducer.extend(pick.get_mut(&mut queues).pop());
        }
        reducer.set_now(at(300));
        prop_assert_eq!(reducer.session(), home.read("s1"));
    }

    #[test]
    fn files_that_grow_in_any_order_read_as_they_do_whole(plans in plans(), steps in prop::collection::vec((any::<Index>(), 1..900_usize), 20)) {
        let (source, _) = written(&plans);
        let home = Scratch::new();
        let children = fs::read_dir(source.path().join(".qwen/projects/p/subagents/s1")).into_iter().flatten();
        let names = children.map(|entry| format!(".qwen/projects/p/subagents/s1/{}", entry.unwrap().file_name().to_str().unwrap()));
        let mut files: Vec<_> = names.chain([CHAT.to_owned()]).map(|name| (fs::read(source.path().join(&name)).unwrap(), name)).collect();
        files.sort_by(|a, b| a.1.cmp(&b.1));
        let mut reader = Reader::new(&home.bridge().find(home.append(CHAT, "")).unwrap(), Scope::full());
        let mut reducer = Reducer::new();
        let mut client = reducer.session();
        reducer.set_now(at(300));
        let first_line = files[0].0.iter().position(|byte| *byte == b'\n').unwrap();
        home.append(CHAT, files[0].0.drain(..=first_line).as_slice());
        for (pick, size) in steps.iter().cycle() {
            files.retain(|(rest, _)| !rest.is_empty());
            let last = files.is_empty();
            if !last {
                let (rest, name) = pick.get_mut(&mut files);
                home.append(name, rest.drain(..rest.len().min(*size)).as_slice());
            }
            reader.poll(&mut reducer).unwrap();
            for patch in reducer.drain() {
                client.apply(patch).unwrap();
            }
            if last { break }
        }
        prop_assert_eq!(client, source.read("s1"));
    }
}
