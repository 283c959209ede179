//! What a list shows of a Codex session: the date of its conversation, and a title in the user's own words.

use offshoot_tests::codex::Rollout;
use serde_json::json;

use super::{home_with, listed, read, with_log};
use crate::support::at;

#[test]
fn bookkeeping_neither_moves_the_date_nor_makes_a_session() {
    let settings = json!({"type": "thread_settings_applied"});
    let context = json!({"type": "message", "role": "user", "content": [{"text": "<environment_context>x</environment_context>"}]});
    let used = Rollout::root(0, 1).turn("Go").answer("Done.").at(9000).event(settings.clone()).total(0, 0);
    let unused = Rollout::root(50, 2).event(settings).response(context);
    assert_eq!(listed(&home_with(&[&used, &unused])), [(used.id, at(5))]);
}

#[test]
fn a_prompt_and_a_title_have_only_what_the_user_typed() {
    let prompts = [
        "<environment_context>\n<cwd>/p</cwd>\n</environment_context>\nFix it",
        "# AGENTS.md instructions for /p\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>\n\nFix it",
        "Fix it\n<hook_prompt hook_run_id=\"1\">Run the tests.</hook_prompt>",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nFix it\n",
        "PLEASE IMPLEMENT THIS PLAN:\nFix it",
        "<codex_delegation>\n<input>Fix it</input>\n</codex_delegation>",
    ];
    for prompt in prompts {
        let hook = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "turn_id": "t", "prompt": prompt});
        for session in [read(&[&Rollout::root(0, 1).turn(prompt)]), with_log(&[], &[hook])] {
            assert_eq!((session.title.as_deref(), session.root().blocks()[0].text()), (Some("Fix it"), Some("Fix it")));
        }
    }
    for prompt in ["<div>Why</div> is this red?", "What is <skill>x</skill>", "<environment_context> is unclosed"] {
        assert_eq!(read(&[&Rollout::root(0, 1).turn(prompt)]).root().blocks()[0].text(), Some(prompt));
    }
}
