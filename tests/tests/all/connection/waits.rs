//! Requests for permission and questions: what they hold, who asks, and what ends them.

use offshoot_sdk::{Body, QuestionKind, Side, Status};
use serde_json::{Value, json};

use super::Frontend;
use crate::support::outline;

impl Frontend {
    fn ask_permission(&mut self, id: u64, call: Value) {
        let options = json!([{"optionId": "yes", "name": "Allow", "kind": "allow_once"}]);
        let params = json!({"sessionId": "s", "toolCall": call, "options": options});
        self.request(Side::Agent, id, "session/request_permission", params);
    }

    fn allow(&mut self, id: u64) {
        self.answer(Side::Client, id, json!({"outcome": {"outcome": "selected", "optionId": "yes"}}));
    }
}

#[test]
fn a_version_2_request_has_its_own_title_and_a_subject() {
    let call = json!({"type": "tool_call", "toolCall": {"toolCallId": "c", "title": "Write"}});
    let command = json!({"type": "command", "command": "rm x", "cwd": "/", "toolCallId": "c"});
    for (subject, description, expected) in
        [(&call, Some("Why"), "Why"), (&command, None, "rm x"), (&command, Some("Why"), "Why\nrm x")]
    {
        let mut frontend = Frontend::prompted(2);
        let params = json!({"sessionId": "s", "title": "May I?", "description": description, "subject": subject});
        frontend.request(Side::Agent, 0, "session/request_permission", params);
        let asked = frontend.root().pending_permissions.remove(0);
        assert_eq!(
            (asked.title.as_deref(), asked.description.as_deref(), asked.tool_call_id.as_deref()),
            (Some("May I?"), Some(expected), Some("c"))
        );
    }
}

#[test]
fn a_request_for_permission_can_hold_questions_and_then_their_answers() {
    let mut frontend = Frontend::prompted(1);
    let questions = json!([{"question": "Which?", "options": [{"label": "Oak"}, {"label": "Elm"}]}]);
    frontend.ask_permission(0, json!({"toolCallId": "c", "_meta": {"qwenQuestions": questions}}));
    let field = frontend.root().pending_permissions.remove(0).fields.remove(0);
    assert_eq!((&*field.id, field.kind, field.options.len()), ("0", QuestionKind::Choice, 2));
    let outcome = json!({"outcome": "selected", "optionId": "yes"});
    frontend.answer(Side::Client, 0, json!({"outcome": outcome, "answers": {"0": "Elm"}}));
    let blocks = json!(frontend.root().blocks());
    assert_eq!(blocks.as_array().unwrap().last().unwrap()["fields"][0]["answer"], "Elm");
}

#[test]
fn a_wait_lasts_through_silence_progress_and_other_calls() {
    let mut frontend = Frontend::prompted(1);
    frontend.ask_permission(0, json!({"toolCallId": "c", "title": "Shell"}));
    frontend.ask_permission(1, json!({"toolCallId": "d", "title": "Shell"}));
    frontend.call("c", json!({"status": "in_progress"}));
    frontend.call("other", json!({"title": "Read", "status": "completed"}));
    frontend.prompt(3, "s", "Queued");
    frontend.allow(1);
    frontend.seconds += 3600;
    assert_eq!((frontend.root().status, frontend.root().pending_permissions.len()), (Status::Waiting, 1));
    frontend.allow(0);
    assert_eq!((frontend.root().status, frontend.root().pending_permissions.len()), (Status::Running, 0));
}

#[test]
fn a_wait_ends_when_it_is_withdrawn_or_its_call_turn_or_process_ends() {
    type Ending = fn(&mut Frontend);
    let endings: [(Ending, Status); 7] = [
        (|frontend| frontend.notify(Side::Agent, "$/cancel_request", json!({"requestId": 2})), Status::Running),
        (|frontend| frontend.notify(Side::Client, "$/cancel_request", json!({"requestId": 2})), Status::Waiting),
        (|frontend| frontend.fail(Side::Client, 2), Status::Running),
        (|frontend| frontend.call("c", json!({"status": "failed"})), Status::Running),
        (|frontend| frontend.stop(2, "end_turn"), Status::Completed),
        (Frontend::cancel, Status::Cancelled),
        (Frontend::close, Status::Lost),
    ];
    for (end, status) in endings {
        for method in ["session/request_permission", "elicitation/create"] {
            let mut frontend = Frontend::prompted(1);
            let params = json!({"sessionId": "s", "toolCallId": "c", "toolCall": {"toolCallId": "c"}});
            frontend.request(Side::Agent, 2, method, params);
            end(&mut frontend);
            let root = frontend.root();
            let open = root.pending_permissions.len() + root.pending_questions.len();
            assert_eq!((root.status, open), (status, usize::from(status == Status::Waiting)), "{method}");
        }
    }
}

#[test]
fn an_agent_that_says_it_waits_does_so_until_it_says_otherwise_or_exits() {
    let mut frontend = Frontend::prompted(2);
    frontend.ask_permission(0, json!({"toolCallId": "c"}));
    frontend.update("state_update", json!({"state": "requires_action"}));
    frontend.allow(0);
    assert_eq!(frontend.root().status, Status::Waiting);
    frontend.close();
    assert_eq!(frontend.root().status, Status::Lost);
}

#[test]
fn a_background_childs_request_outlasts_the_roots_turn() {
    let mut frontend = Frontend::prompted(1);
    let response = json!({"status": "async_launched", "agentId": "kid"});
    let meta = json!({"claudeCode": {"toolName": "Agent", "toolResponse": response}});
    frontend.call("launch", json!({"title": "Agent", "status": "completed", "_meta": meta}));
    let tag = json!({"claudeCode": {"parentToolUseId": "launch"}});
    frontend.ask_permission(0, json!({"toolCallId": "c", "title": "Shell", "_meta": tag}));
    frontend.stop(2, "end_turn");
    assert_eq!(outline(&frontend.session("s")), "root completed\n  kid waiting\n");
    frontend.allow(0);
    // A question names only the call, which is the child's.
    frontend.request(Side::Agent, 1, "elicitation/create", json!({"sessionId": "s", "toolCallId": "c"}));
    assert_eq!(frontend.session("s").agents[1].pending_questions[0].agent_id, "kid");
}

#[test]
fn a_request_after_the_turn_does_not_leave_the_agent_running() {
    let mut frontend = Frontend::prompted(1);
    frontend.stop(2, "end_turn");
    frontend.ask_permission(0, json!({"toolCallId": "c", "title": "Shell"}));
    assert_eq!(frontend.root().status, Status::Waiting);
    frontend.allow(0);
    assert_eq!(frontend.root().status, Status::Completed);
}

#[test]
fn a_form_has_typed_fields_in_the_order_of_its_schema_and_gets_its_answers() {
    let mut frontend = Frontend::prompted(1);
    let request = r#"{"id": "q", "method": "elicitation/create", "params": {"sessionId": "s", "mode": "form",
        "message": "Set up", "requestedSchema": {"required": ["store"], "properties": {
            "store": {"type": "string", "title": "Store", "oneOf": [{"const": "pg", "title": "Postgres"}]},
            "extras": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}},
            "port": {"type": "integer", "default": 5432}, "name": {"type": "string", "description": "Its name?"},
            "ratio": {"type": "number"}, "fast": {"type": "boolean"}, "blob": {"type": "hologram"}}}}}"#;
    frontend.apply(|connection, now| connection.push(Side::Agent, request, now));
    let asked = frontend.root().pending_questions.remove(0);
    assert_eq!((&asked.request_id, asked.message.as_deref()), (&json!("q"), Some("Set up")));
    use QuestionKind::*;
    let kinds: Vec<_> = asked.fields.iter().map(|field| field.kind).collect();
    assert_eq!(kinds, [Choice, MultipleChoice, Integer, Text, Number, Boolean, Unknown]);
    let [store, extras, port, name, ..] = &asked.fields[..] else { panic!() };
    assert_eq!((store.required, &*store.options[0].value, &*store.options[0].label), (true, "pg", "Postgres"));
    assert_eq!((extras.options.len(), &port.default, name.text.as_deref()), (2, &Some(json!(5432)), Some("Its name?")));

    let answer = r#"{"id": "\u0071", "result": {"action": "accept", "content": {"extras": ["b"], "store": "pg"}}}"#;
    frontend.apply(|connection, now| connection.push(Side::Client, answer, now));
    let root = frontend.root();
    let Body::Question(answered) = &root.blocks()[1].body else { panic!() };
    let answers: Vec<_> = answered.fields.iter().filter_map(|field| field.answer.clone()).collect();
    assert_eq!((answered.action.as_deref(), answers), (Some("accept"), vec![json!("pg"), json!(["b"])]));
    assert_eq!(root.status, Status::Running);
}

#[test]
fn a_visit_to_a_url_can_be_about_a_request_and_be_completed_by_the_agent() {
    let mut frontend = Frontend::prompted(1);
    frontend.create(3, "b");
    let params = json!({"requestId": 2, "mode": "url", "url": "https://example.com/in", "elicitationId": "e"});
    frontend.request(Side::Agent, 0, "elicitation/create", params);
    frontend.say("b", "Unrelated");
    frontend.notify(Side::Agent, "elicitation/complete", json!({"elicitationId": "other"}));
    assert_eq!(frontend.root().pending_questions[0].url.as_deref(), Some("https://example.com/in"));
    frontend.notify(Side::Agent, "elicitation/complete", json!({"elicitationId": "e"}));
    assert_eq!(frontend.root().status, Status::Running);
}

#[test]
fn the_call_of_a_question_tool_waits_and_any_other_does_not() {
    let input = json!({"questions": [{"question": "Which?", "options": [{"label": "A"}, {"label": "B"}]}]});
    for (start, status) in [
        (json!({"_meta": {"claudeCode": {"toolName": "AskUserQuestion"}}}), Status::Waiting),
        (json!({"_meta": {"toolName": "ask_user_question"}}), Status::Waiting),
        (json!({"title": "request_user_input"}), Status::Waiting),
        (json!({"name": "create_quiz"}), Status::Running),
    ] {
        let mut frontend = Frontend::prompted(1);
        frontend.call("c", start);
        frontend.call("c", json!({"rawInput": input}));
        assert_eq!(frontend.root().status, status);
        frontend.call("c", json!({"status": "completed"}));
        assert_eq!(frontend.root().status, Status::Running);
    }
}
