//! A property test of a whole chat: any interleaving of a session's ACP traffic and the writes to its files ends in the
//! same session, with each text once.

use std::collections::{BTreeMap, VecDeque};

use offshoot_acp_bridge::Reader;
use offshoot_sdk::{Body, Connection, DisabledReason, PatchVersion, Reducer, Scope, Session, Side, Status};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::{PROJECT, SESSION, With, call, launch, launched, record, reply, result, texts, user};
use crate::properties::seeded;
use crate::support::{Scratch, at};

/// Something that an agent does after a reply, and before its next one.
#[derive(Clone, Debug)]
enum Action {
    Command { asks: bool },
    Launch(Box<Turn>),
}

#[derive(Clone, Debug)]
struct Turn {
    prompt: &'static str,
    steps: Vec<(&'static str, Action)>,
    answer: &'static str,
    /// Whether the agent is restarted, and the session loaded, after this turn.
    reconnects: bool,
}

/// Few words, some of which begin with others, so that only their place tells texts apart.
fn turn(action: impl Strategy<Value = Action>) -> impl Strategy<Value = Turn> {
    let words = || select(&["OK.", "OK. Next one.", "Done."][..]);
    let steps = prop::collection::vec((words(), action), 0..3);
    (select(&["go", "go on"][..]), steps, words(), prop::bool::weighted(0.3))
        .prop_map(|(prompt, steps, answer, reconnects)| Turn { prompt, steps, answer, reconnects })
}

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let command = || any::<bool>().prop_map(|asks| Action::Command { asks });
    let launch = turn(command()).prop_map(|turn| Action::Launch(Box::new(turn)));
    prop::collection::vec(turn(prop_oneof![2 => command(), 1 => launch]), 1..4)
}

#[derive(Clone, Debug)]
enum Input {
    Message(Side, u64, Value),
    Restart(u64),
    Append(String, String),
}

/// Plays turns, and collects what the connection and each file get.
#[derive(Default)]
struct Script {
    /// Whether children have ACP sessions of their own. Otherwise only their calls are sent, on the root's session.
    is_native: bool,
    second: u64,
    traffic: Vec<Input>,
    files: BTreeMap<String, Vec<Input>>,
    /// The root's updates that a replay repeats.
    history: Vec<Value>,
    /// Each agent's texts, as `texts` gives them.
    expected: BTreeMap<String, Vec<String>>,
    requests: usize,
}

impl Script {
    fn tick(&mut self) -> u64 {
        self.second += 1;
        self.second
    }

    fn send(&mut self, from: Side, message: Value) {
        self.traffic.push(Input::Message(from, self.second, message));
    }

    fn notify(&mut self, session: &str, update: &Value) {
        self.send(Side::Agent, json!({"method": "session/update", "params": {"sessionId": session, "update": update}}));
    }

    fn update(&mut self, agent: &str, update: Value) {
        if agent == SESSION {
            self.history.push(update.clone());
        }
        if agent == SESSION || self.is_native {
            self.notify(agent, &update);
        } else if update.get("toolCallId").is_some() {
            let tag = json!({"_meta": {"claudeCode": {"parentToolUseId": format!("launch-{agent}")}}});
            self.notify(SESSION, &update.with(tag));
        }
    }

    fn append(&mut self, path: String, content: String) {
        self.files.entry(path.clone()).or_default().push(Input::Append(path, content));
    }

    fn write(&mut self, agent: &str, record: Value) {
        if agent == SESSION {
            return self.append(format!("{PROJECT}/{SESSION}.jsonl"), format!("{record}\n"));
        }
        let record = record.with(json!({"isSidechain": true, "agentId": agent}));
        self.append(format!("{PROJECT}/{SESSION}/subagents/agent-{agent}.jsonl"), format!("{record}\n"));
    }

    fn connect(&mut self, method: &str) {
        self.send(Side::Client, json!({"id": 0, "method": "initialize", "params": {"protocolVersion": 1}}));
        self.send(Side::Agent, json!({"id": 0, "result": {"protocolVersion": 1}}));
        let session = (method == "session/load").then_some(SESSION);
        self.send(
            Side::Client,
            json!({"id": 1, "method": method, "params": {"sessionId": session, "cwd": "/work/app"}}),
        );
        for update in self.history.clone() {
            self.notify(SESSION, &update);
        }
        self.send(Side::Agent, json!({"id": 1, "result": {"sessionId": SESSION}}));
    }

    fn root_turn(&mut self, turn: &Turn) {
        let second = self.tick();
        let prompt = json!({"type": "text", "text": turn.prompt});
        let params = json!({"sessionId": SESSION, "prompt": [prompt]});
        self.send(Side::Client, json!({"id": 2, "method": "session/prompt", "params": params}));
        self.history.push(json!({"sessionUpdate": "user_message_chunk", "content": prompt}));
        self.work(SESSION, turn, second);
        self.send(Side::Agent, json!({"id": 2, "result": {"stopReason": "end_turn"}}));
        if turn.reconnects {
            let second = self.tick();
            self.traffic.push(Input::Restart(second));
            self.connect("session/load");
        }
    }

    fn work(&mut self, agent: &str, turn: &Turn, prompted_at: u64) {
        self.write(agent, user(prompted_at, turn.prompt));
        self.expected.entry(agent.to_owned()).or_default().push(format!("user: {}", turn.prompt));
        for (words, action) in &turn.steps {
            self.say(agent, words, "tool_use");
            match action {
                Action::Command { asks } => self.command(agent, *asks),
                Action::Launch(turn) => self.launch(turn),
            }
        }
        self.say(agent, turn.answer, "end_turn");
    }

    fn say(&mut self, agent: &str, words: &str, stop_reason: &str) {
        let second = self.tick();
        for part in [&words[..2], &words[2..]] {
            self.update(
                agent,
                json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": part}}),
            );
        }
        self.write(agent, reply(second, words).with_message(json!({"stop_reason": stop_reason})));
        self.expected.entry(agent.to_owned()).or_default().push(format!("assistant: {words}"));
    }

    fn command(&mut self, agent: &str, asks: bool) {
        let second = self.tick();
        let id = format!("call{second}");
        self.write(agent, call(second, &id, "Bash", json!({"command": "make"})));
        self.update(agent, json!({"sessionUpdate": "tool_call", "toolCallId": id, "title": "make", "kind": "execute"}));
        if asks {
            self.requests += 1;
            let session = if self.is_native { agent } else { SESSION };
            let params = json!({"sessionId": session, "toolCall": {"toolCallId": id}, "options": [{"optionId": "y"}]});
            self.send(Side::Agent, json!({"id": 2, "method": "session/request_permission", "params": params}));
            self.send(Side::Client, json!({"id": 2, "result": {"outcome": {"outcome": "selected", "optionId": "y"}}}));
        }
        let second = self.tick();
        self.write(agent, result(second, &id, "built"));
        self.update(agent, json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed"}));
    }

    fn launch(&mut self, turn: &Turn) {
        let second = self.tick();
        let child = format!("a{second}");
        let id = format!("launch-{child}");
        self.write(SESSION, launch(second, &id));
        let sidecar = json!({"agentType": "Explore", "description": "Look", "toolUseId": id});
        self.append(format!("{PROJECT}/{SESSION}/subagents/agent-{child}.meta.json"), sidecar.to_string());
        let state = |state: Value| json!({"sessionUpdate": "subagent_update", "sessionId": child, "state": state});
        if self.is_native {
            let task = json!({
                "sessionUpdate": "session_message", "messageId": id, "senderSessionId": SESSION,
                "recipientSessionId": child, "content": [{"type": "text", "text": turn.prompt}],
            });
            self.update(SESSION, state(json!({"state": "running"})));
            self.update(SESSION, task.clone());
            self.update(&child, task);
        } else {
            let name = json!({"claudeCode": {"toolName": "Agent"}});
            self.update(
                SESSION,
                json!({"sessionUpdate": "tool_call", "toolCallId": id, "title": "Look", "_meta": name}),
            );
        }
        let prompted_at = self.tick();
        self.work(&child, turn, prompted_at);
        let second = self.tick();
        self.write(SESSION, launched(second, &id, &child, "completed"));
        let response = json!({"claudeCode": {"toolResponse": {"agentId": child}}});
        let flat_end =
            json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed", "_meta": response});
        let end = if self.is_native { state(json!({"state": "idle", "stopReason": "end_turn"})) } else { flat_end };
        self.update(SESSION, end);
    }
}

/// Delivers the inputs to a client that applies patches. `pick` chooses the queue from which the next one is taken.
fn deliver(script: &Script, mut pick: impl FnMut(usize) -> usize) -> Session {
    let home = Scratch::new();
    let root = home.append(&format!("{PROJECT}/{SESSION}.jsonl"), format!("{}\n", record("queue-operation", 0)));
    let mut reader = Reader::new(&home.bridge().find(root).unwrap(), Scope::full());
    let mut connection = Connection::new();
    let mut reducer = Reducer::new().patch_version(PatchVersion::V2);
    let mut client = reducer.session();
    let mut openable = Vec::new();
    let mut pushed = Vec::new();
    let mut queues: Vec<VecDeque<Input>> =
        [&script.traffic].into_iter().chain(script.files.values()).map(|queue| queue.clone().into()).collect();
    while !queues.is_empty() {
        let queue = pick(queues.len());
        let sessions = match queues[queue].pop_front().unwrap() {
            Input::Message(from, second, message) => connection.push(from, message, at(second)),
            Input::Restart(second) => std::mem::take(&mut connection).close(at(second)),
            Input::Append(path, content) => {
                home.append(&path, content);
                Vec::new()
            }
        };
        queues.retain(|queue| !queue.is_empty());
        let mut events: Vec<_> = sessions.into_iter().flat_map(|session| session.events).collect();
        pushed.extend(events.clone());
        reader.poll(&mut events).unwrap();
        if events.iter().any(|event| event.kind == offshoot_sdk::EventKind::Reset) {
            events.extend(pushed.clone());
        }
        reducer.extend(events);
        for patch in reducer.drain() {
            client.apply(patch).unwrap();
        }
        for tool in client.root().tools() {
            let Some(detail) = &tool.detail else { continue };
            assert!(detail.reason != Some(DisabledReason::Creating) || !openable.contains(&tool.tool_call_id));
            openable.extend(detail.enabled.then(|| tool.tool_call_id.clone()));
        }
    }
    assert_eq!(client, reducer.session());
    client
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_interleaving_of_the_stream_and_the_files_ends_in_the_same_session(
        turns in turns(),
        is_native: bool,
        picks in prop::collection::vec(any::<Index>(), 1..60),
    ) {
        let mut script = Script { is_native, ..Script::default() };
        script.connect("session/new");
        for turn in &turns {
            script.root_turn(turn);
        }
        let stream_first = deliver(&script, |_| 0);
        let mut picks = picks.iter().cycle();
        prop_assert_eq!(&deliver(&script, |queues| picks.next().unwrap().index(queues)), &stream_first);
        prop_assert_eq!(&deliver(&script, |queues| queues - 1), &stream_first);

        let agents = &stream_first.agents;
        let shown: BTreeMap<_, _> = agents.iter().map(|agent| (agent.id.to_string(), texts(agent))).collect();
        prop_assert_eq!(shown, script.expected);
        let blocks = agents.iter().flat_map(|agent| agent.blocks());
        prop_assert_eq!(blocks.filter(|block| matches!(block.body, Body::Permission(_))).count(), script.requests);
        prop_assert!(agents.iter().all(|agent| agent.status == Status::Completed));
        prop_assert_eq!(stream_first.root().turns.len(), turns.len());
    }
}
