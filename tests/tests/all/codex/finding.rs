//! Tests of how Codex rollouts are found on disk and linked into one tree.

use offshoot_acp_bridge::{Bridge, Home, Reader};
use offshoot_sdk::{DiagnosticKind, DisabledReason, Reducer, Scope};
use offshoot_tests::codex::{Rollout, id};
use serde_json::json;

use super::{home_with, own_tokens, read};
use crate::support::{Scratch, outline};

/// A root, its child and its grandchild, which use 1, 2 and 3 tokens.
fn family(later: i64) -> [Rollout; 3] {
    let inner = Rollout::child(&id(later, 2), later + 5, 3).turn("Inner.").spend(3).answer("Three.");
    let outer = Rollout::child(&id(0, 1), later, 2).turn("Outer.").spend(2).spawn("c1", &inner.id).answer("Two.");
    [Rollout::root(0, 1).turn("Go.").spend(1).spawn("c1", &outer.id).answer("One."), outer, inner]
}

fn activity(kind: &str, call: &str, child: &str) -> serde_json::Value {
    json!({"type": "SubAgentActivity", "id": call, "kind": kind, "agent_thread_id": child, "agent_path": "/root/docs"})
}

#[test]
fn any_rollout_leads_to_the_whole_tree_and_only_the_root_is_listed() {
    let [root, outer, inner] = family(3 * 24 * 3600);
    let home = home_with(&[&root, &outer, &inner]);
    let expected = format!("root completed\n  {} completed\n    {} completed\n", outer.id, inner.id);
    for session in [home.check(&root.id), home.read(&inner.id), home.read(inner.path(home.path()))] {
        assert_eq!((outline(&session), &session.id, &session.diagnostics[..]), (expected.clone(), &root.id, &[][..]));
    }
    assert_eq!(home.bridge().sessions().map(|file| file.id().to_owned()).collect::<Vec<_>>(), [root.id]);
}

#[test]
fn a_child_is_found_wherever_its_name_and_folder_disagree_with_its_id() {
    let [root, outer, inner] = family(10);
    let home = home_with(&[&root]);
    home.write(&format!(".codex/sessions/2026/02/28/rollout-2026-02-28T23-00-10-{}.jsonl", outer.id), &outer.text);
    home.write(&format!(".codex/archived_sessions/rollout-2020-01-01T00-00-00-{}.jsonl", inner.id), &inner.text);
    assert_eq!(own_tokens(&home.read(&root.id)), [1, 2, 3]);
}

#[test]
fn a_compressed_rollout_alone_or_beside_its_twin_is_one_session() {
    let rollouts = family(10);
    let home = home_with(&rollouts.each_ref());
    for keep_plain in [true, false] {
        for rollout in &rollouts {
            let path = rollout.path(home.path());
            std::fs::write(path.with_extension("jsonl.zst"), zstd::encode_all(rollout.text.as_bytes(), 1).unwrap())
                .unwrap();
            if !keep_plain {
                std::fs::remove_file(path).unwrap();
            }
        }
        let mut scanned = Vec::new();
        home.bridge().scan_usage().for_each(|spending| scanned.push(spending.requests.len()));
        assert_eq!((own_tokens(&home.read(&rollouts[0].id)), scanned), (vec![1, 2, 3], vec![3]));
        assert_eq!(home.bridge().sessions().count(), 1);
    }
}

#[test]
fn rollouts_that_were_moved_out_are_known_by_their_shape() {
    let [root, outer, inner] = family(10);
    let home = Scratch::new();
    for child in [&outer, &inner] {
        home.write(&format!("bug/{}", child.path(home.path()).file_name().unwrap().display()), &child.text);
    }
    let session = home.read(home.write("bug/renamed.txt", &root.text));
    assert_eq!((session.harness.as_str(), &session.id, own_tokens(&session)), ("codex", &root.id, vec![1, 2, 3]));
}

#[test]
fn codex_home_is_one_literal_path_and_empty_means_unset() {
    let home = Scratch::new();
    let root = Rollout::root(0, 1).turn("Go");
    let moved = home.path().join(if cfg!(windows) { "a;b" } else { "a:b" });
    root.save(&moved);
    let sessions = |value| Bridge::new(Home::at(home.path()).with_variable("CODEX_HOME", value)).sessions().count();
    assert_eq!([sessions(moved.join(".codex")), sessions("".into())], [1, 0]);
}

#[test]
fn a_launch_is_creating_until_its_childs_rollout_appears() {
    let child = Rollout::child(&id(0, 1), 24 * 3600, 2);
    let root = Rollout::root(0, 1).turn("Go.").call("c1", "spawn_agent", json!({"task_name": "docs"}));
    let home = home_with(&[&root]);
    let mut reader = Reader::new(&home.bridge().find(&root.id).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    let mut launch = || {
        reader.poll(&mut reducer).unwrap();
        let session = reducer.session();
        assert_eq!(session.diagnostics, []);
        let tool = session.root().tool("c1").unwrap();
        (tool.subagent_session_ready.get(), tool.detail.as_ref().unwrap().reason, tool.child_ids.len())
    };
    assert_eq!(launch(), (Some(false), Some(DisabledReason::Creating), 0));
    root.item(activity("started", "c1", &child.id)).output("c1", json!({"task_name": "/root/docs"})).save(home.path());
    assert_eq!(launch(), (Some(false), Some(DisabledReason::Creating), 1));
    child.save(home.path());
    assert_eq!(launch(), (Some(true), None, 1));
}

#[test]
fn a_message_to_a_sibling_is_not_parentage_but_a_lost_start_heals() {
    let b = Rollout::child(&id(0, 1), 9, 3).turn("B.").answer("Done.");
    let a = Rollout::child(&id(0, 1), 5, 2).turn("A.").item(activity("interacted", "m1", &b.id)).answer("Done.");
    let root =
        Rollout::root(0, 1).turn("Go.").spawn("c1", &a.id).call("c2", "spawn_agent", json!({"task_name": "docs"}));
    let root = root.output("c2", json!({"task_name": "/root/docs"})).item(activity("completed", "x", &b.id));
    let session = read(&[&root, &a, &b]);
    assert_eq!(outline(&session), format!("root running\n  {} completed\n  {} completed\n", a.id, b.id));
    assert_eq!((session.agents[2].tool_call_id.as_deref(), &*session.agents[2].title), (Some("c2"), "docs"));
}

#[test]
fn the_children_of_a_script_belong_to_the_models_call_and_refused_launches_fail() {
    let script = |root: Rollout, call| {
        let input = "await tools.multi_agent_v1__spawn_agent({message: 'Go.'})";
        root.response(json!({"type": "custom_tool_call", "name": "exec", "call_id": call, "input": input}))
    };
    let [a, b] = [3, 2].map(|serial| Rollout::child(&id(0, 1), 5, serial).turn(&format!("Task {serial}.")));
    let mut root = script(Rollout::root(0, 1).turn("Go."), "s1");
    for child in [&a, &b] {
        let receivers = [&child.id];
        root = root.item(json!({"type": "CollabAgentToolCall", "id": "exec-1", "tool": "spawn_agent", "receiver_thread_ids": receivers}));
    }
    let root = script(root.output("s1", "Script completed"), "s2").output("s2", "Script completed");
    let session = read(&[&root.call("c3", "spawn_agent", json!({})).output("c3", "too many agents"), &a, &b]);
    let children: Vec<_> =
        session.agents[1..].iter().map(|a| (&*a.title, a.tool_call_id.as_deref().unwrap())).collect();
    assert_eq!(children, [("Task 3.", "s1"), ("Task 2.", "s1")]);
    assert!(outline(&session).starts_with("root running\n  (s2) [Failed]\n  (c3) [Failed]\n"));
}

#[test]
fn each_child_belongs_to_its_own_script_among_several() {
    let script = |root: Rollout, call, input: &str| {
        root.response(json!({"type": "custom_tool_call", "name": "exec", "call_id": call, "input": input}))
    };
    let spawning = |message| format!("await tools.multi_agent_v1__spawn_agent({{message: {message}}})");
    let children = [2, 3, 4, 5].map(|serial| Rollout::child(&id(0, 1), 5, serial).turn("Work."));
    let spawned = |root: Rollout, child: usize, prompt| {
        let receivers = [&children[child].id];
        root.item(json!({"type": "CollabAgentToolCall", "id": "exec-1", "tool": "spawn_agent", "prompt": prompt, "receiver_thread_ids": receivers}))
    };
    let mut root = script(Rollout::root(0, 1).turn("Go."), "killed", "await tools.exec_command({})").turn("Again.");
    for (call, message) in [("first", "tasks[0]"), ("second", "tasks[1]"), ("early", "'Be quick.'"), ("slow", "task")] {
        root = script(root, call, &spawning(message));
    }
    root = spawned(spawned(root, 0, "Be quick."), 1, "One.").output("first", "Script completed");
    root = spawned(root, 2, "Two.").output("second", "Script completed").output("early", "Script completed");
    root = script(root.output("slow", "Script running with cell ID 1"), "plain", "await tools.exec_command({})");
    root = spawned(root, 3, "Three.");
    let session = read(&[&root].into_iter().chain(&children).collect::<Vec<_>>());
    let calls = children.each_ref().map(|child| session.agent(&child.id).unwrap().tool_call_id.as_deref().unwrap());
    assert_eq!((calls, session.root().launches.len()), (["early", "first", "second", "slow"], 0));
}

#[test]
fn a_missing_or_empty_child_and_an_unsafe_id_each_cost_themselves() {
    let [gone, mut empty, whole] = [2, 3, 4].map(|serial| Rollout::child(&id(0, 1), 5, serial).turn("Work.").spend(5));
    empty.text.clear();
    let root = Rollout::root(0, 1).turn("Go.").spawn("c1", &gone.id).spawn("c2", &empty.id).spawn("c3", "../../x");
    let session = read(&[&root.spawn("c4", &whole.id), &empty, &whole]);
    assert_eq!(own_tokens(&session), [0, 0, 0, 5]);
    let mut kinds: Vec<_> = session.diagnostics.iter().map(|diagnostic| diagnostic.kind).collect();
    kinds.sort();
    assert_eq!(kinds, [DiagnosticKind::Missing, DiagnosticKind::Missing, DiagnosticKind::Damaged]);
}

#[test]
fn the_latest_name_in_the_index_is_the_title_also_while_following() {
    let root = Rollout::root(0, 1).turn("The prompt.");
    let home = home_with(&[&root]);
    let name = |id: &str, name| format!("{}\n", json!({"id": id, "thread_name": name}));
    let mut reader = Reader::new(&home.bridge().find(&root.id).unwrap(), Scope::tree());
    let mut reducer = Reducer::new();
    let steps =
        [(name("other", "No"), "The prompt."), (name(&root.id, "A") + "torn\n", "A"), (name(&root.id, "B"), "B")];
    for (lines, title) in steps {
        home.append(".codex/session_index.jsonl", lines);
        reader.poll(&mut reducer).unwrap();
        assert_eq!(reducer.session().title.as_deref(), Some(title));
    }
}
