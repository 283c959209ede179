//! Tests of how a Claude Code subagent is linked to its parent and to the tool call that launched it.

use offshoot_acp_bridge::{Bridge, Home, Reader};
use offshoot_sdk::{AgentKind, Readiness, Status};

use super::*;
use crate::support::outline;

#[test]
fn the_launch_tool_has_two_names() {
    for tool in ["Task", "Agent"] {
        let home = Scratch::new();
        let input = json!({"description": "Look", "prompt": "p", "subagent_type": "Explore"});
        write_root(&home, &[user(0, "Go"), call(1, "c1", tool, input), launched(5, "c1", "a1", "completed")]);
        write_child(&home, "a1", &[user(2, "p"), reply(3, "Found")]);
        let session = home.check(SESSION);
        let child = agent(&session, "a1");
        assert_eq!(call_of(&session, "a1"), Some("c1"));
        assert_eq!((child.agent_type.as_deref(), child.description.as_deref()), (Some("Explore"), Some("Look")));
        assert_eq!((child.model.as_deref(), child.report.as_deref()), (Some("opus"), Some("Found")));
        assert_eq!((child.message_count, child.last_activity_at, child.ended_at), (2, Some(at(3)), Some(at(3))));
    }
}

#[test]
fn folder_depth_is_not_tree_depth_and_a_child_is_no_second_root() {
    let home = Scratch::new();
    let root = write_root(&home, &[user(0, "Go"), launch(1, "c1")]);
    write_child(&home, "a1", &[user(2, "x"), launch(3, "c2")]);
    let grandchild = write_child(&home, "a0", &[user(4, "y"), reply(5, "Done")]);
    write_sidecar(&home, "a1", json!({"toolUseId": "c1"}));
    write_sidecar(&home, "a0", json!({"toolUseId": "c2", "parentAgentId": "a1"}));
    assert_eq!(outline(&home.read(&grandchild)), "root running\n  a1 running\n    a0 completed\n");
    assert_eq!(home.bridge().sessions().map(|file| file.path().to_owned()).collect::<Vec<_>>(), [root]);
}

#[test]
fn a_workflow_s_agents_are_children_of_its_call_in_launch_order() {
    let home = Scratch::new();
    let started = answer(2, "c1", json!({"status": "async_launched", "runId": "wf_1", "taskId": "w1"}));
    write_root(&home, &[user(0, "Go"), call(1, "c1", "Workflow", json!({})), started, reply(3, "Started")]);
    let run = format!("{SESSION}/subagents/workflows/wf_1/");
    write_agent(&home, &run, "a1", &[user(4, "x"), reply(6, "One")]);
    write_agent(&home, &run, "a2", &[user(5, "y"), reply(7, "Two")]);
    home.write(&format!("{PROJECT}/{run}journal.jsonl"), jsonl(&[json!({"type": "started", "agentId": "a1"})]));
    let steps =
        json!({"workflowProgress": [{"agentId": "a2", "index": 1, "label": "first"}, {"agentId": "a1", "index": 2}]});
    home.write(&format!("{PROJECT}/{SESSION}/workflows/wf_1.json"), steps.to_string());
    let session = home.check(SESSION);
    assert_eq!(outline(&session), "root completed\n  a2 completed\n  a1 completed\n");
    assert_eq!(session.root().tool("c1").unwrap().child_ids, ["a2", "a1"]);
    assert_eq!(agent(&session, "a2").description.as_deref(), Some("first"));
    assert_eq!((session.root().total_usage.tokens.output, session.diagnostics.len()), (40, 0));
}

#[test]
fn a_finished_workflow_whose_agents_left_no_files_says_so() {
    let home = Scratch::new();
    let started = answer(2, "c1", json!({"status": "async_launched", "runId": "wf_1", "taskId": "w1"}));
    let ended = notification("w1", "completed").replacen("<status>", "<tool-use-id>c1</tool-use-id><status>", 1);
    write_root(
        &home,
        &[user(0, "Go"), call(1, "c1", "Workflow", json!({})), started, user(3, ended.as_str()), reply(4, "Done")],
    );
    let detail = home.check(SESSION).root().launches[0].detail.clone();
    assert_eq!((detail.enabled, detail.label.as_str()), (false, "Completed, no transcript"));

    let steps = json!({"workflowProgress": [{"agentId": "a1", "index": 1, "label": "first", "state": "done"}]});
    home.write(&format!("{PROJECT}/{SESSION}/workflows/wf_1.json"), steps.to_string());
    let session = home.check(SESSION);
    assert_eq!(outline(&session), "root completed\n  a1 completed\n");
    assert_eq!((call_of(&session, "a1"), agent(&session, "a1").transcript_missing), (Some("c1"), true));
    assert!(session.root().launches.is_empty());
}

#[test]
fn a_skill_is_a_launch_only_when_it_is_forked() {
    let home = Scratch::new();
    let skill = |second, id| call(second, id, "Skill", json!({"skill": "pages"}));
    write_root(
        &home,
        &[user(0, "Go"), skill(1, "c1"), result(2, "c1", "ok"), skill(3, "c2"), launched(6, "c2", "a1", "forked")],
    );
    write_child(&home, "a1", &[user(4, "Write").with(json!({"isMeta": true})), reply(5, "Done")]);
    let session = home.check(SESSION);
    assert!(!session.root().tool("c1").unwrap().is_launch());
    assert_eq!(call_of(&session, "a1"), Some("c2"));
    assert_eq!(texts(agent(&session, "a1")), ["user: Write", "assistant: Done"]);
}

#[test]
fn structure_outranks_text_and_the_first_launcher_stays() {
    let home = Scratch::new();
    let trailer = |id| format!("Done\nagentId: {id} (to go on)\n<usage>1</usage>");
    write_root(
        &home,
        &[
            user(0, "Go"),
            launch(1, "c1"),
            result(2, "c1", trailer("a9")).with(json!({"toolUseResult": {"status": "completed", "agentId": "a1"}})),
            launch(3, "c2"),
            result(4, "c2", trailer("a2")),
            launch(5, "c3"),
            result(6, "c3", trailer("a1")),
            call(7, "c4", "Bash", json!({})),
            result(8, "c4", trailer("a8")),
            call(9, "c5", "Task", json!({"resume": "a2"})),
            launched(10, "c5", "a2", "completed"),
        ],
    );
    let session = home.check(SESSION);
    assert_eq!((session.agents.len(), call_of(&session, "a1"), call_of(&session, "a2")), (3, Some("c1"), Some("c2")));
}

#[test]
fn inline_sidechains_are_told_apart_by_prompt_and_then_by_report() {
    let home = Scratch::new();
    let task = |second, id, prompt| call(second, id, "Task", json!({"prompt": prompt, "subagent_type": id}));
    let side = |record: Value, parent: Value| record.with(json!({"isSidechain": true, "parentUuid": parent}));
    write_root(
        &home,
        &[
            user(0, "Go"),
            task(1, "c1", "same"),
            task(2, "c2", "same"),
            task(3, "c3", "other"),
            side(user(4, "other"), Value::Null),
            side(user(5, "same"), Value::Null),
            side(user(6, "same"), Value::Null),
            side(reply(7, "For two"), json!("u5")),
            side(reply(8, "For one"), json!("u6")),
            result(9, "c2", "For two"),
            result(10, "c1", "For one"),
        ],
    );
    for scope in [Scope::full(), Scope::usage()] {
        let session = home.read_at(SESSION, scope, at(20));
        assert_eq!(["u6", "u5", "u4"].map(|id| call_of(&session, id)), ["c1", "c2", "c3"].map(Some));
        assert_eq!((session.root().usage.tokens.api_calls, agent(&session, "u5").usage.tokens.api_calls), (3, 1));
    }
}

#[test]
fn files_beside_the_session_are_its_own_only_if_they_say_so() {
    let home = Scratch::new();
    let old = |records: &[Value]| all_with(records, json!({"version": "2.0.60"}));
    let root = write_root(
        &home,
        &old(&[user(1, "Go"), launch(2, "c1"), launched(4, "c1", "11", "completed"), launch(5, "c2")]),
    );
    let child = write_agent(&home, "", "11", &old(&[reply(3, "Done")]));
    write_agent(&home, "", "22", &old(&[call(6, "c9", "Bash", json!({}))]));
    write_agent(&home, "", "33", &old(&[reply(0, "Ready")]));
    write_agent(&home, "", "44", &all_with(&[reply(7, "Not ours")], json!({"sessionId": OTHER})));
    let session = home.read(SESSION);
    assert_eq!(outline(&session), "root running\n  33 completed\n  11 completed\n  22 running\n");
    assert_eq!(
        (agent(&session, "33").kind, agent(&session, "11").kind),
        (AgentKind::Housekeeping, AgentKind::Subagent)
    );
    assert_eq!((call_of(&session, "22"), session.root().subtree.agents), (Some("c2"), 2));
    assert_eq!(home.bridge().find(child).unwrap().path(), root);
}

#[test]
fn a_launch_is_ready_once_its_child_can_be_opened() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(2, "c1", "a1", "async_launched")]);
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    let mut ready = || {
        reader.poll(&mut reducer).unwrap();
        reducer.session().root().tool("c1").unwrap().subagent_session_ready
    };
    assert_eq!(ready().get(), Some(false));
    write_child(&home, "a1", &[user(3, "x")]);
    assert_eq!(ready(), Readiness::READY);
}

#[test]
fn a_moved_transcript_is_known_by_its_shape() {
    let home = Scratch::new();
    let session = home.read(home.write("elsewhere/saved.txt", jsonl(&[user(0, "Go"), reply(1, "Done")])));
    assert_eq!((session.harness.as_str(), session.id.as_str()), ("claude", SESSION));
}

#[test]
fn projects_that_share_a_folder_stay_apart() {
    let home = Scratch::new();
    for (id, cwd) in [(SESSION, r"E:\a_b"), (OTHER, r"E:\a.b")] {
        home.write(&format!(".claude/projects/E--a-b/{id}.jsonl"), jsonl(&[user(0, "Go").with(json!({"cwd": cwd}))]));
    }
    assert_eq!([SESSION, OTHER].map(|id| home.read(id).cwd.unwrap()), [r"E:\a_b", r"E:\a.b"]);
}

#[cfg(unix)]
#[test]
fn the_config_variable_is_one_literal_path_and_empty_means_unset() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go")]);
    home.write(&format!("a:b/projects/p/{OTHER}.jsonl"), jsonl(&[user(0, "Go")]));
    let ids = |value: PathBuf| {
        let bridge = Bridge::new(Home::at(home.path()).with_variable("CLAUDE_CONFIG_DIR", value));
        bridge.sessions().map(|file| file.id().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!((ids(home.path().join("a:b")), ids(PathBuf::new())), (vec![OTHER.into()], vec![SESSION.into()]));
}

#[test]
fn titles_prefer_the_person_s_and_never_come_from_the_harness() {
    let home = Scratch::new();
    let summary = |leaf| json!({"type": "summary", "summary": format!("Up to {leaf}"), "leafUuid": leaf});
    let caveat = user(0, "Caveat: local commands follow").with(json!({"isMeta": true}));
    let prompt = json!([{"type": "image"}, {"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Fix it"}]);
    write_root(
        &home,
        &[
            summary("elsewhere"),
            caveat,
            user(1, "<command-name>/clear</command-name>"),
            user(2, prompt),
            reply(3, "Done"),
        ],
    );
    assert_eq!(texts(home.check(SESSION).root()), ["notice: /clear", "user: Fix it\n[image]", "assistant: Done"]);
    for (record, title) in [
        (json!({"type": "mode"}), "Fix it"),
        (summary("u3"), "Up to u3"),
        (json!({"type": "custom-title", "customTitle": "Mine"}), "Mine"),
        (json!({"type": "ai-title", "aiTitle": "Made up"}), "Mine"),
    ] {
        write_root(&home, &[record]);
        assert_eq!(home.check(SESSION).title.unwrap(), title);
    }
}

#[test]
fn a_background_child_is_followed_into_the_session_that_replaced_its_own() {
    let write = |second, id| call(second, id, "Write", json!({"file_path": format!("/work/app/{id}.md")}));
    let before = [user(3, "Do c1"), write(4, "one"), result(5, "one", "ok")];
    let after = [write(6, "two"), result(7, "two", "ok"), reply(8, "Done")];
    for (rest, own_calls) in [(after.to_vec(), 2), ([&before[..], &after].concat(), 3)] {
        let home = Scratch::new();
        write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(2, "c1", "a1", "async_launched")]);
        write_child(&home, "a1", &before);
        home.write(&format!("{PROJECT}/{OTHER}.jsonl"), jsonl(&[user(9, "Anew").with(json!({"sessionId": OTHER}))]));
        write_agent(&home, &format!("{OTHER}/subagents/"), "a1", &rest);
        let session = home.read(SESSION);
        let child = agent(&session, "a1");
        assert_eq!((child.status, child.usage.tokens.api_calls, child.blocks().len()), (Status::Completed, 3, 4));
        assert_eq!(
            (&child.files_modified[..], session.diagnostics.len()),
            (&["one.md", "two.md"].map(String::from)[..], 0)
        );
        assert_eq!(agent(&home.read(OTHER), "a1").usage.tokens.api_calls, own_calls);

        let file = home.bridge().find(SESSION).unwrap();
        let mut first = Reader::new(&file, Scope::tree());
        let mut reducer = Reducer::new();
        first.read_to_end(&mut Vec::new()).unwrap();
        let next = Reader::new(&file, Scope::tree()).since(first.cursor());
        next.unwrap().read_to_end(&mut reducer).unwrap();
        let since = reducer.session();
        assert_eq!((since.root().total_usage.tokens.total(), since.diagnostics.len()), (0, 0));
    }
}

#[test]
fn a_child_is_matched_to_the_open_launch_behind_many_refused_ones_with_its_prompt() {
    let home = Scratch::new();
    let same_prompt = |second: u64| call(second, &format!("c{second}"), "Agent", json!({"prompt": "Look"}));
    let mut records = vec![user(0, "Go")];
    for second in (1..100).step_by(2) {
        records.extend([same_prompt(second), result(second + 1, &format!("c{second}"), "Refused")]);
    }
    records.push(same_prompt(200));
    write_root(&home, &records);
    write_child(&home, "a1", &[user(201, "Look")]);
    assert_eq!(agent(&home.read(SESSION), "a1").tool_call_id.as_deref(), Some("c200"));
}
