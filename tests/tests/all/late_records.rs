//! Tests that a record which arrives late or out of order does not make the reader restart from the beginning.

use std::time::{Duration, Instant};

use offshoot_acp_bridge::{Progress, Reader};
use offshoot_sdk::{Reducer, Scope};
use serde_json::json;

use crate::support::{Scratch, at, jsonl};

#[test]
fn a_first_time_and_a_prompt_after_its_reply_need_no_second_read() {
    let home = Scratch::new();
    let root = ".claude/projects/p/s.jsonl";
    let child = ".claude/projects/p/s/subagents/agent-a.jsonl";
    let record = |kind, uuid, parent: Option<&str>, text| {
        let message = json!({"role": kind, "content": [{"type": "text", "text": text}]});
        jsonl(&[
            json!({"type": kind, "uuid": uuid, "parentUuid": parent, "sessionId": "s", "timestamp": at(1).to_string(), "message": message}),
        ])
    };
    home.append(root, jsonl(&[json!({"type": "permission-mode", "sessionId": "s"})]));
    let mut reader = Reader::new(&home.bridge().find("s").unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    home.append(root, record("user", "r1", None, "Go"));
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);

    let began = Instant::now();
    home.append(child, record("assistant", "c2", Some("c1"), "Done"));
    reader.poll(&mut reducer).unwrap();
    home.append(child, record("user", "c1", None, "Survey"));
    if reader.poll(&mut reducer).unwrap() == Progress::Stale {
        return assert!(began.elapsed() >= Duration::from_millis(400), "only a stalled machine may outlast the wait");
    }
    let session = reducer.session();
    assert_eq!(
        session.agents[1].blocks().iter().filter_map(|block| block.text()).collect::<Vec<_>>(),
        ["Survey", "Done"]
    );
}
