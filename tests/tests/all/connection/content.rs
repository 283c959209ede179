//! What a chat draws beside text: attachments, locations, terminals, the context window, the mode and plans.

use offshoot_sdk::{AttachmentKind, Body, DiagnosticKind, EventKind, Preview, Side};
use serde_json::{Value, json};

use super::{Frontend, text};

fn shows_terminal() -> Value {
    json!({"title": "Run", "content": [{"type": "terminal", "terminalId": "t"}]})
}

fn shows_text(words: &str) -> Value {
    json!({"content": [{"type": "content", "content": text(words)}]})
}

impl Frontend {
    /// The output in each event so far, and whether it appends.
    fn outputs(&self) -> Vec<(&str, bool)> {
        let outputs = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Tool(update) => Some((update.output.value()?.as_str(), update.chunk)),
            _ => None,
        });
        outputs.collect()
    }
}

#[test]
fn attachments_are_typed_wherever_content_appears() {
    let blocks = [
        json!({"type": "image", "mimeType": "image/png", "data": "AAAA"}),
        json!({"type": "audio", "mimeType": "audio/wav", "data": "BBBB"}),
        json!({"type": "resource_link", "name": "a.rs", "uri": "file:///a.rs", "size": 9}),
        json!({"type": "resource", "resource": {"uri": "file:///b.rs", "text": "fn b() {}"}}),
    ];
    let mut frontend = Frontend::new(1);
    frontend.request(Side::Client, 2, "session/prompt", json!({"sessionId": "s", "prompt": blocks}));
    for kind in ["agent_thought_chunk", "agent_message_chunk"] {
        blocks.iter().for_each(|block| frontend.update(kind, json!({"content": block})));
    }
    frontend.call("c", json!({"content": blocks.clone().map(|block| json!({"type": "content", "content": block}))}));
    for block in &blocks {
        let content = json!({"type": "content", "content": block});
        frontend.update("tool_call_content_chunk", json!({"toolCallId": "d", "content": content}));
    }
    let root = frontend.root();
    assert_eq!((root.blocks().len(), root.blocks()[0].text()), (5, Some("[image]\n[audio]\n[a.rs]\n[file:///b.rs]")));
    for block in root.blocks() {
        let [image, audio, link, file] = block.attachments() else { panic!("{block:?}") };
        use AttachmentKind::*;
        assert_eq!([image.kind, audio.kind, link.kind, file.kind], [Image, Audio, Link, Resource]);
        assert_eq!((image.data.as_deref(), image.mime_type.as_deref()), (Some("AAAA"), Some("image/png")));
        assert_eq!((link.uri.as_deref(), link.placeholder.as_deref()), (Some("file:///a.rs"), Some("[a.rs]")));
        assert_eq!((link.size, file.text.as_deref()), (Some(9), Some("fn b() {}")));
    }
    frontend.call("c", shows_text("Replaced"));
    assert!(frontend.tool("c").attachments.is_empty());
}

#[test]
fn locations_are_kept_and_do_not_replace_a_better_preview() {
    let mut frontend = Frontend::prompted(1);
    frontend.call("c", json!({"rawInput": {"command": "cat a b"}}));
    frontend.call("c", json!({"locations": [{"path": "/a", "line": 3}, {"line": 1}, {"path": "/b"}]}));
    frontend.call("c", json!({"status": "completed", "locations": null}));
    let tool = frontend.tool("c");
    let locations: Vec<_> = tool.locations.iter().map(|location| (&*location.path, location.line)).collect();
    assert_eq!(locations, [("/a", Some(3)), ("/b", None)]);
    assert_eq!(tool.preview, Some(Preview::Command { command: "cat a b".into() }));
}

#[test]
fn output_in_meta_appends_and_no_later_update_clears_or_doubles_it() {
    for key in ["terminal_output", "terminal_output_delta"] {
        for (last, expected) in [
            (shows_terminal(), "ab"),
            (json!({"content": []}), "ab"),
            (json!({"rawOutput": "ab"}), "ab"),
            (shows_text("Exit code 3"), "ab"),
            (shows_text("abc"), "abc"),
        ] {
            let mut frontend = Frontend::prompted(1);
            frontend.call("c", shows_text("A description"));
            for data in ["a", "b"] {
                frontend.call("c", json!({"_meta": {key: {"terminal_id": "t", "data": data}}}));
            }
            assert_eq!(frontend.outputs()[1..], [("a", false), ("b", true)]);
            let exit = json!({"terminal_exit": {"terminal_id": "t", "exit_code": 3, "signal": null}});
            frontend.call("c", json!({"status": "completed", "_meta": exit}));
            frontend.call("c", last);
            let tool = frontend.tool("c");
            assert_eq!((tool.output.as_deref(), tool.terminal.unwrap().exit_code), (Some(expected), Some(3)));
        }
    }
}

#[test]
fn version_2_output_is_base64_and_may_split_a_character_or_precede_its_call() {
    let mut frontend = Frontend::prompted(2);
    let chunk = |frontend: &mut Frontend, data| {
        frontend.update("terminal_output_chunk", json!({"terminalId": "t", "data": data}));
    };
    frontend.update("terminal_update", json!({"terminalId": "t", "command": "make"}));
    // The bytes of "a€b" are 61, e2 82 ac, 62.
    chunk(&mut frontend, "YeI=");
    frontend.call("c", shows_terminal());
    for data in ["gg==", "!!", "rGI"] {
        chunk(&mut frontend, data);
    }
    frontend.call("c", json!({"status": "completed"}));
    let exit = json!({"signal": "SIGTERM"});
    frontend.update("terminal_update", json!({"terminalId": "t", "output": {"data": "YeKCrGJj"}, "exitStatus": exit}));
    assert_eq!(frontend.outputs(), [("a", true), ("€b", true), ("c", true)]);
    let tool = frontend.tool("c");
    assert_eq!((tool.output.as_deref(), tool.terminal.unwrap().signal.as_deref()), (Some("a€bc"), Some("SIGTERM")));
    assert_eq!(tool.preview, Some(Preview::Command { command: "make".into() }));
    assert_eq!(frontend.session("s").diagnostics[0].kind, DiagnosticKind::Damaged);

    frontend.update("terminal_update", json!({"terminalId": "t", "output": {"data": "eA=="}}));
    assert_eq!(frontend.tool("c").output.as_deref(), Some("x"));
}

#[test]
fn output_that_no_call_names_is_bounded() {
    let mut frontend = Frontend::prompted(2);
    for terminal in ["t", "u", "v"] {
        frontend.update("terminal_output_chunk", json!({"terminalId": terminal, "data": "eHh4".repeat(1 << 20)}));
    }
    assert_eq!(frontend.session("s").diagnostics[0].kind, DiagnosticKind::Limit);
}

#[test]
fn the_clients_own_terminal_is_read_from_its_responses() {
    let mut frontend = Frontend::prompted(1);
    frontend.call("c", shows_terminal());
    for (method, result) in [
        ("terminal/output", json!({"output": "a", "truncated": false})),
        ("terminal/wait_for_exit", json!({"exitCode": 1})),
        ("terminal/output", json!({"output": "ab", "truncated": false})),
    ] {
        frontend.request(Side::Agent, 2, method, json!({"sessionId": "s", "terminalId": "t"}));
        frontend.answer(Side::Client, 2, result);
    }
    assert_eq!(frontend.outputs(), [("a", true), ("b", true)]);
    assert_eq!(frontend.tool("c").terminal.unwrap().exit_code, Some(1));
}

#[test]
fn the_context_window_and_the_cost_are_not_tokens_spent() {
    let mut frontend = Frontend::prompted(1);
    frontend.update("usage_update", json!({"used": 10, "size": 200, "cost": {"amount": 0.5, "currency": "USD"}}));
    frontend.update("usage_update", json!({"used": 20, "size": 200}));
    let root = frontend.root();
    assert_eq!((root.context_window.unwrap().used, root.reported_cost.unwrap().amount), (20, 0.5));
    assert_eq!(root.usage.tokens.input, 0);
}

#[test]
fn the_mode_follows_responses_updates_and_options() {
    let mut frontend = Frontend::default();
    let modes = json!({"currentModeId": "ask", "availableModes": [{"id": "ask", "name": "Ask"}]});
    frontend.answer(Side::Agent, 1, json!({"sessionId": "s", "modes": modes}));
    assert_eq!((frontend.root().mode.unwrap(), &*frontend.root().modes[0].name), ("ask".into(), "Ask"));
    frontend.update("current_mode_update", json!({"currentModeId": "plan"}));
    frontend.request(Side::Client, 2, "session/set_mode", json!({"sessionId": "s", "modeId": "refused"}));
    frontend.fail(Side::Agent, 2);
    frontend.request(Side::Client, 3, "session/set_mode", json!({"sessionId": "s", "modeId": "auto"}));
    assert_eq!(frontend.root().mode.unwrap(), "plan");
    frontend.answer(Side::Agent, 3, json!({}));
    assert_eq!(frontend.root().mode.unwrap(), "auto");
    let groups = json!([{"name": "All", "options": [{"value": "edit", "name": "Edit"}]}]);
    let mode = json!({"category": "mode", "currentValue": "edit", "options": groups});
    frontend
        .update("config_option_update", json!({"configOptions": [{"category": "model", "currentValue": "m"}, mode]}));
    assert_eq!((frontend.root().mode.unwrap(), &*frontend.root().modes[0].id), ("edit".into(), "edit"));
}

#[test]
fn a_plan_is_removed_by_its_id() {
    let mut frontend = Frontend::prompted(2);
    for id in ["a", "b"] {
        frontend.update("plan_update", json!({"plan": {"type": "markdown", "planId": id, "content": id}}));
    }
    for (removed, shown) in [("unknown", Some("b")), ("b", Some("a")), ("a", None)] {
        frontend.update("plan_removed", json!({"planId": removed}));
        let root = frontend.root();
        let Body::Plan(plan) = &root.blocks()[1].body else { panic!() };
        assert_eq!(plan.markdown.as_deref(), shown);
    }
}

#[test]
fn the_reason_for_a_failure_follows_the_terminals_output_and_a_copy_of_that_output_does_not() {
    for (words, expected) in [("Timed out", "building\nTimed out"), ("```\nbuilding\n```", "building")] {
        let mut frontend = Frontend::prompted(1);
        frontend.call("c", json!({"_meta": {"terminal_output": {"terminal_id": "t", "data": "building"}}}));
        frontend.call("c", json!({"status": "failed", "content": shows_text(words)["content"]}));
        assert_eq!(frontend.tool("c").output.as_deref(), Some(expected));
    }
}
