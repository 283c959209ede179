//! Tests of the Qwen Code harness, with transcripts and metadata files in the formats that Qwen Code writes.

mod finding;
mod hooks;
mod process;
mod prompts;
mod stream;

use offshoot_acp_bridge::produce::{Entry, History, TranscriptWriter};
use offshoot_sdk::{
    AgentKind, ContextWindow, DiagnosticKind, Diff, DiffOperation, Preview, Scope, Session, Status, Tokens, ToolStatus,
};
use serde_json::{Value, json};

use crate::support::{Scratch, at, jsonl, outline, turn_times};

const CHAT: &str = ".qwen/projects/-app/chats/s1.jsonl";

/// Chains the records, a second apart from `start`, unless one names its own parent.
fn chained(name: &str, start: u64, records: &[Value]) -> String {
    let link = |(index, record): (usize, &Value)| {
        let mut full = json!({"uuid": format!("{name}{index}"), "sessionId": "s1", "cwd": "/app", "timestamp": at(start + index as u64).to_string()});
        full["parentUuid"] = json!(index.checked_sub(1).map(|before| format!("{name}{before}")));
        full.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
        full
    };
    jsonl(&records.iter().enumerate().map(link).collect::<Vec<_>>())
}

fn prompt() -> Value {
    json!({"type": "user", "message": {"role": "user", "parts": [{"text": "Go"}]}})
}

fn reply(text: &str) -> Value {
    let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 30, "candidatesTokenCount": 7});
    json!({"type": "assistant", "usageMetadata": usage, "message": {"role": "model", "parts": [{"text": text}]}})
}

fn call(id: &str, name: &str, args: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "model", "parts": [{"functionCall": {"id": id, "name": name, "args": args}}]}})
}

fn launch(id: &str) -> Value {
    call(id, "agent", json!({"subagent_type": "x", "description": id}))
}

fn result(id: &str, response: Value, details: Value) -> Value {
    json!({"type": "tool_result", "toolCallResult": details, "message": {"role": "user", "parts": [{"functionResponse": {"id": id, "name": "tool", "response": response}}]}})
}

fn done(id: &str) -> Value {
    result(id, json!({"output": "ok"}), json!({}))
}

fn system(subtype: &str, payload: Value) -> Value {
    json!({"type": "system", "subtype": subtype, "systemPayload": payload})
}

fn marker(id: &str, ready: impl Into<Value>) -> Value {
    system("agent_session_ready", json!({"callId": id, "subagentSessionReady": ready.into()}))
}

fn child(
    home: &Scratch,
    call: &str,
    parent: Option<&str>,
    (status, second): (&str, u64),
    records: &[Value],
) -> std::path::PathBuf {
    let stem = format!(".qwen/projects/-app/subagents/s1/agent-x-{call}");
    let sidecar = json!({"agentId": format!("x-{call}"), "toolUseId": call, "parentAgentId": parent, "status": status, "createdAt": at(2).to_string(), "lastUpdatedAt": at(second).to_string()});
    home.write(&format!("{stem}.meta.json"), format!("{sidecar:#}"));
    home.write(&format!("{stem}.jsonl"), chained(call, 2, records))
}

/// Reads a log of hook payloads or of headless output, whose format must be recognized from its first record.
fn log(records: &[Value]) -> Session {
    let home = Scratch::new();
    let session = home.read(home.write("log.jsonl", jsonl(records)));
    assert_eq!((session.harness.as_str(), &session.diagnostics[..]), ("qwen", &[][..]));
    session
}

/// The texts of an agent that are not rewound.
fn texts(agent: &offshoot_sdk::Agent) -> Vec<&str> {
    agent.blocks().iter().filter(|block| !block.rewound).filter_map(|block| block.text()).collect()
}

fn root(home: &Scratch, records: &[Value]) -> Session {
    home.write(CHAT, chained("r", 0, records));
    home.check("s1")
}

#[test]
fn sidecars_link_every_depth_and_each_file_has_its_own_tokens_and_edits() {
    let home = Scratch::new();
    let edit = |id, path| call(id, "edit", json!({"file_path": path}));
    let refused = result("e2", json!({"error": "no match"}), json!({}));
    child(
        &home,
        "a",
        None,
        ("completed", 20),
        &[prompt(), launch("b"), marker("b", false), marker("b", true), done("b"), reply("A")],
    );
    let leaf = child(
        &home,
        "b",
        Some("x-a"),
        ("failed", 5),
        &[prompt(), edit("e1", "/app/a.rs"), done("e1"), edit("e2", "/app/b.rs"), refused],
    );
    let session = root(&home, &[prompt(), launch("a"), done("a"), reply("Done")]);
    assert_eq!(outline(&session), "root completed\n  x-a completed\n    x-b failed\n");
    assert_eq!(
        (session.agents[1].usage.tokens, session.root().total_usage.tokens.api_calls),
        (Tokens::new(70, 0, 30, 7), 2)
    );
    assert_eq!(session.agents[2].files_modified, ["a.rs"]);
    assert_eq!(session.agents[2].tool("e2").unwrap().status, ToolStatus::Failed);
    assert!(session.root().tool("a").unwrap().subagent_session_ready.is_ready());
    assert_eq!(home.read(leaf), session);
}

#[test]
fn a_launch_that_never_had_a_session_stays_disabled_after_a_reload() {
    let ended = |id, status| result(id, json!({"error": "no"}), json!({"status": status}));
    let session =
        root(&Scratch::new(), &[prompt(), launch("a"), ended("a", "error"), launch("b"), ended("b", "cancelled")]);
    assert_eq!(outline(&session), "root cancelled\n  (a) [Failed]\n  (b) [Cancelled]\n");
}

#[test]
fn a_cancel_outranks_the_failures_that_sidecars_record_for_it() {
    let home = Scratch::new();
    child(&home, "a", None, ("failed", 3), &[prompt(), launch("b")]);
    child(&home, "b", Some("x-a"), ("failed", 3), &[prompt()]);
    let mut cancel = result(
        "a",
        json!({"error": "aborted"}),
        json!({"status": "cancelled", "resultDisplay": {"status": "failed", "subagentSessionReady": true}}),
    );
    cancel["timestamp"] = at(4).to_string().into();
    assert_eq!(
        outline(&root(&home, &[prompt(), launch("a"), cancel])),
        "root cancelled\n  x-a cancelled\n    x-b cancelled\n"
    );
}

#[test]
fn running_in_a_sidecar_does_not_mean_alive() {
    let home = Scratch::new();
    child(&home, "a", None, ("running", 2), &[prompt(), launch("b"), marker("b", false)]);
    assert_eq!(outline(&root(&home, &[prompt(), launch("a")])), "root running\n  x-a running\n    (b) [Creating…]\n");
    assert_eq!(outline(&home.read_at("s1", Scope::tree(), at(3600))), "root lost\n  x-a lost\n    (b) [Lost]\n");
}

#[test]
fn malformed_and_orphaned_markers_are_diagnostics_with_their_line() {
    let home = Scratch::new();
    child(&home, "a", None, ("running", 2), &[prompt(), launch("b"), marker("b", "yes"), marker("nobody", true)]);
    let session = root(&home, &[prompt(), launch("a")]);
    let problems: Vec<_> = session.diagnostics.iter().map(|problem| (problem.kind, problem.line.unwrap())).collect();
    assert_eq!(problems, [(DiagnosticKind::Damaged, 3), (DiagnosticKind::Orphaned, 4)]);
    assert!(!session.agents[1].tool("b").unwrap().subagent_session_ready.is_ready());
}

#[test]
fn a_child_survives_the_loss_of_its_sidecar_or_its_transcript() {
    let shown = json!({"status": "success", "resultDisplay": {"subagentName": "x", "subagentSessionReady": true, "status": "completed"}});
    for (lost, problems) in [("meta.json", 0), ("jsonl", 1)] {
        let home = Scratch::new();
        std::fs::remove_file(child(&home, "a", None, ("completed", 2), &[prompt()]).with_extension(lost)).unwrap();
        let session = root(&home, &[prompt(), launch("a"), result("a", json!({}), shown.clone()), reply("Done")]);
        assert_eq!(
            (outline(&session), session.diagnostics.len()),
            ("root completed\n  x-a completed\n".into(), problems)
        );
        assert_eq!(session.agents[1].transcript_missing, lost == "jsonl");
    }
}

#[test]
fn a_call_id_that_an_agent_uses_twice_is_two_calls() {
    let failed = result("c", json!({"error": "no"}), json!({}));
    let session = root(
        &Scratch::new(),
        &[prompt(), call("c", "glob", json!({})), done("c"), call("c", "glob", json!({})), failed],
    );
    assert_eq!(
        session.root().tools().map(|tool| tool.status.clone()).collect::<Vec<_>>(),
        [ToolStatus::Completed, ToolStatus::Failed]
    );
}

#[test]
fn a_launch_that_a_resume_trimmed_keeps_its_child() {
    let home = Scratch::new();
    let mut resumed = prompt();
    resumed["parentUuid"] = "a1".into();
    child(&home, "a", None, ("completed", 20), &[prompt(), reply("A"), launch("b"), marker("b", true), resumed]);
    child(&home, "b", Some("x-a"), ("running", 2), &[prompt(), reply("B")]);
    home.write(CHAT, chained("r", 0, &[prompt(), launch("a")]));
    // Only the launch gives the type of `x-b`, and the usage scope does not read it. So the strategies disagree.
    let session = home.read("s1");
    assert_eq!(outline(&session), "root running\n  x-a completed\n    x-b lost\n");
    assert_eq!(
        session.agents[1].blocks().iter().map(|block| block.rewound).collect::<Vec<_>>(),
        [false, false, true, false]
    );
}

#[test]
fn telemetry_counts_only_for_what_has_no_record() {
    let response = |agent: &str| {
        let event = json!({"event.name": "qwen-code.api_response", "prompt_id": format!("s1#{agent}#0"), "input_token_count": 5, "response_text": "Hi"});
        system("ui_telemetry", json!({"uiEvent": event}))
    };
    let home = Scratch::new();
    home.write(
        ".qwen/teams/crew/config.json",
        json!({"leadAgentId": "leader@crew", "leadSessionId": "s1", "members": [{"name": "mate"}]}).to_string(),
    );
    let mail =
        json!([{"from": "mate", "text": "Hi", "summary": "mate completed a turn", "timestamp": at(9).to_string()}]);
    home.write(".qwen/teams/crew/inboxes/leader.json", mail.to_string());
    let formed = result("t", json!({}), json!({"resultDisplay": {"type": "team_result", "teamName": "crew"}}));
    let session = root(
        &home,
        &[
            prompt(),
            call("t", "team_create", json!({})),
            formed,
            call("m", "agent", json!({"name": "mate"})),
            response("mate@crew"),
            done("m"),
            response("x-elsewhere"),
            response(""),
            response(""),
            reply("Done"),
        ],
    );
    assert_eq!(outline(&session), "root completed\n  mate@crew completed\n  side-calls completed\n");
    let spent: Vec<_> = session.agents.iter().map(|agent| (agent.kind, agent.usage.tokens.input)).collect();
    assert_eq!(spent, [(AgentKind::Root, 70), (AgentKind::Teammate, 5), (AgentKind::Housekeeping, 5)]);
    assert_eq!(session.teams[0].members.iter().map(|member| &*member.name).collect::<Vec<_>>(), ["leader", "mate"]);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let home = Scratch::new();
    let clean = chained("r", 0, &[prompt(), reply("Done")]);
    let expected = home.read(home.write("moved/s1.jsonl", &clean));
    for saved in [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n\r\n"), clean.trim_end().into()] {
        assert_eq!(home.read(home.write("moved/s1.jsonl", saved)), expected);
    }
    let bannered = home.read(home.write("moved/s1.jsonl", format!("Welcome!\n{clean}")));
    assert_eq!((bannered.agents, bannered.diagnostics[0].line), (expected.agents, Some(1)));
}

#[test]
fn history_trims_unfinished_calls_and_their_markers_and_keeps_a_failure() {
    let home = Scratch::new();
    let failure = result("bad", json!({"error": "No such type"}), json!({"status": "error"}));
    let records = [
        prompt(),
        launch("bad"),
        marker("bad", false),
        failure,
        reply("Again"),
        reply(" "),
        launch("b"),
        marker("b", false),
        launch("c"),
        marker("b", true),
    ];
    let path = child(&home, "a", None, ("running", 2), &records);
    let history = History::read(&path).unwrap();
    assert!(
        matches!(&history.entries[..], [Entry::User(_), Entry::Call { .. }, Entry::Result { status: ToolStatus::Failed, .. }, Entry::Assistant(last)] if last == "Again")
    );
    assert_eq!(history.unfinished, ["b", "c"]);
    assert!(TranscriptWriter::resume(&path).unwrap_err().to_string().contains("only read"));
}

#[test]
fn children_that_share_a_file_are_reported_and_all_their_tokens_count() {
    let home = Scratch::new();
    home.write(CHAT, chained("r", 0, &[prompt(), launch("a"), done("a"), launch("a"), done("a")]));
    let [first, second] = [("p", 2), ("q", 4)].map(|(name, start)| chained(name, start, &[prompt(), reply("Done")]));
    home.write(".qwen/projects/-app/subagents/s1/agent-x-a.jsonl", first.repeat(2) + &second);
    let session = home.check("s1");
    assert_eq!(session.agents[1].usage.tokens.api_calls, 2);
    assert_eq!(
        session.diagnostics.iter().map(|problem| (problem.line, problem.count)).collect::<Vec<_>>(),
        [(Some(5), 1)]
    );
}

#[test]
fn a_question_makes_its_agent_wait_and_then_has_its_answer() {
    let home = Scratch::new();
    let ask =
        call("q", "ask_user_question", json!({"questions": [{"question": "Which?", "options": [{"label": "A"}]}]}));
    assert_eq!(root(&home, &[prompt(), ask.clone()]).root().status, Status::Waiting);
    let display = json!({"resultDisplay": {"answers": [{"question": "Which?", "answer": "A"}]}});
    let session = root(&home, &[prompt(), ask, result("q", json!({"output": "ok"}), display)]);
    assert_eq!(session.root().status, Status::Running);
    assert_eq!(session.root().tools().next().unwrap().questions[0].answer, Some(json!("A")));
}

#[test]
fn the_result_of_a_write_shows_whether_its_file_existed() {
    let written = |operation| Diff::new("a").new_text("new").operation(operation);
    let overwrote = "Successfully overwrote file: a.";
    for (output, display, expected) in [
        ("Successfully created and wrote to new file: a.", json!({"originalContent": ""}), written(DiffOperation::Add)),
        (overwrote, json!({"originalContent": "old"}), written(DiffOperation::Modify).old_text("old")),
        (
            overwrote,
            json!({"originalContent": "o…d", "originalContentTruncated": true}),
            written(DiffOperation::Modify),
        ),
        (overwrote, Value::Null, written(DiffOperation::Modify)),
    ] {
        let write = call("w", "write_file", json!({"file_path": "a", "content": "new"}));
        let done = result("w", json!({"output": output}), json!({"resultDisplay": display}));
        let session = root(&Scratch::new(), &[prompt(), write, done]);
        assert_eq!(session.root().tools().next().unwrap().preview, Some(Preview::Diff { diffs: vec![expected] }));
    }
}

#[test]
fn images_and_the_context_window_are_typed() {
    let image = |data| json!({"inlineData": {"mimeType": "image/png", "data": data}});
    let mut records = [prompt(), call("r", "read_file", json!({"file_path": "a.png"})), done("r"), reply("Seen")];
    records[0]["message"]["parts"] = json!([{"text": "Look"}, image("QQ==")]);
    records[2]["message"]["parts"][0]["functionResponse"]["parts"] = json!([image("Qg==")]);
    records[2]["message"]["parts"].as_array_mut().unwrap().push(image("Qw=="));
    records[3]["contextWindowSize"] = json!(1000);
    let session = root(&Scratch::new(), &records);
    let images = session.root().blocks().iter().flat_map(|block| block.attachments());
    assert_eq!(images.map(|image| image.data.as_deref().unwrap()).collect::<Vec<_>>(), ["QQ==", "Qg==", "Qw=="]);
    assert_eq!(session.root().context_window, Some(ContextWindow::new(100, 1000)));
}

#[test]
fn a_notification_starts_a_turn_only_after_a_reply() {
    let mut notification = prompt();
    notification["subtype"] = json!("notification");
    let first_turn = [prompt(), call("c", "glob", json!({})), done("c"), notification.clone(), reply("Seen")];
    let session = root(&Scratch::new(), &[&first_turn[..], &[notification, reply("Woken")]].concat());
    assert_eq!(turn_times(session.root()), [(0, 4), (5, 6)]);
}

#[test]
fn a_branch_has_only_its_own_turns() {
    let mut records = [prompt(), reply("Copied"), prompt(), reply("Own"), prompt(), reply("Again")];
    for record in &mut records[..2] {
        record["forkedFrom"] = json!({"sessionId": "s0"});
    }
    let session = root(&Scratch::new(), &records);
    assert_eq!((session.root().started_at, turn_times(session.root())), (Some(at(2)), vec![(2, 3), (4, 5)]));
}
