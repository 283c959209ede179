//! What counts as the user's words, as part of the conversation, and as a request's tokens.

use offshoot_sdk::Tokens;
use serde_json::{Value, json};

use super::{call, prompt, reply, result, root, system, texts};
use crate::support::{Scratch, at};

const CONTEXT: &str = "<qwen:user-prompt-submit-context>\nBranch: main\n</qwen:user-prompt-submit-context>";

fn with(mut record: Value, fields: Value) -> Value {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

fn said(parts: &[&str], fields: Value) -> Value {
    let parts: Vec<_> = parts.iter().map(|text| json!({"text": text})).collect();
    with(json!({"type": "user", "message": {"role": "user", "parts": parts}}), fields)
}

#[test]
fn a_prompt_and_a_title_have_only_what_the_user_typed() {
    let displayed = |text| json!({"systemPayload": {"displayText": text, "hookContext": "Branch: main"}});
    let files = ["Fix it", "\n--- Content from referenced files ---", "fn main() {}", "\n--- End of content ---"];
    let prompts = [
        said(&["An expanded command", CONTEXT], displayed("Fix it")),
        said(&["Fix it", CONTEXT], displayed("[Pasted Content 1200 chars]")),
        said(&["Fix it", CONTEXT], json!({})),
        said(&["<system-reminder>Plan mode is on.</system-reminder>", "Fix it"], json!({})),
        said(&files, json!({})),
        said(&["\n[User message received during tool execution]: Fix it"], json!({"subtype": "mid_turn_user_message"})),
    ];
    for prompt in prompts {
        let session = root(&Scratch::new(), &[prompt]);
        assert_eq!((session.title.as_deref(), texts(session.root())), (Some("Fix it"), vec!["Fix it"]));
    }
    let question = "What is <system-reminder>x</system-reminder> for?";
    assert_eq!(texts(root(&Scratch::new(), &[said(&[question], json!({}))]).root()), [question]);
    let scheduled = said(&["Check the build"], json!({"subtype": "cron"}));
    assert_eq!(root(&Scratch::new(), &[scheduled, prompt()]).title.as_deref(), Some("Go"));
}

#[test]
fn thoughts_count_once_whether_or_not_the_provider_includes_them_in_the_output() {
    let cases = [
        (10, 4000, json!(5010), 4010),
        (50, 40, json!(1050), 50),
        (50, 40, json!("1090"), 90),
        (10, 4000, json!(null), 4010),
    ];
    for (output, thoughts, total, expected) in cases {
        let usage = json!({"promptTokenCount": 1000.0, "candidatesTokenCount": output, "thoughtsTokenCount": thoughts, "totalTokenCount": total});
        let session = root(&Scratch::new(), &[prompt(), with(reply("Done."), json!({"usageMetadata": usage}))]);
        assert_eq!(session.root().usage.tokens, Tokens::new(1000, 0, 0, expected));
    }
}

#[test]
fn a_rewind_does_not_depend_on_the_clock_and_can_go_back_to_the_start() {
    let early = json!({"timestamp": at(0).to_string()});
    let rewind = |parent: Value| with(system("rewind", json!({})), json!({"parentUuid": parent}));
    let records = [
        prompt(),
        reply("A"),
        said(&["Typo"], early.clone()),
        with(reply("B"), early),
        rewind(json!("r1")),
        reply("C"),
    ];
    assert_eq!(texts(root(&Scratch::new(), &records).root()), ["Go", "A", "C"]);
    let records = [prompt(), reply("A"), rewind(json!(null)), said(&["Anew"], json!({}))];
    assert_eq!(texts(root(&Scratch::new(), &records).root()), ["Anew"]);
}

#[test]
fn a_refused_to_do_list_is_no_plan() {
    for (response, expected) in [(json!({"output": "Saved."}), true), (json!({"error": "Disabled."}), false)] {
        let write = call("t", "todo_write", json!({"todos": [{"content": "Test", "status": "pending"}]}));
        let session = root(&Scratch::new(), &[prompt(), write, result("t", response, json!({}))]);
        assert_eq!(
            json!(session.root().blocks()).as_array().unwrap().iter().any(|block| block["kind"] == "plan"),
            expected
        );
    }
}

#[test]
fn a_notice_has_no_hook_context() {
    for subtype in ["cron", "notification"] {
        let notice = said(&["Check the build", CONTEXT], json!({"subtype": subtype}));
        assert_eq!(texts(root(&Scratch::new(), &[notice]).root()), ["Check the build"]);
    }
}
