//! Proves that the decoders' fast paths run on the sessions in `tests/fixtures`.
//!
//! A fast path handles a line without parsing all of it. So each test damages the end of a line. A full read must
//! report the damage, and a read at a smaller scope must not notice it. Qwen Code's decoder parses every line.

use std::fs;

use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::{DiagnosticKind, Scope};

use crate::support::{Scratch, at, fixture_folder};

/// Whether a read at `scope` gives the same session after the last line that contains `marker` is damaged. The fixture
/// must consist of one file.
fn is_skipped(fixture: &str, scope: Scope, marker: &str) -> bool {
    let folder = fixture_folder(fixture);
    let file = Bridge::new(Home::at(&folder)).sessions().next().unwrap();
    let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
    let mut text = fs::read_to_string(file.path()).unwrap();
    let home = Scratch::new();
    home.write(name, &text);
    let intact = home.read_at(file.id(), scope.clone(), at(300));

    let start = text.rfind(marker).unwrap_or_else(|| panic!("{fixture} has no line with {marker}"));
    let closing_brace = start + text[start..].find('\n').unwrap() - 1;
    text.insert_str(closing_brace, ",]");
    home.write(name, &text);
    let full = home.read_at(file.id(), Scope::full(), at(300));
    assert!(full.diagnostics.iter().any(|diagnostic| diagnostic.kind == DiagnosticKind::Damaged), "{marker}");
    home.read_at(file.id(), scope, at(300)) == intact
}

#[test]
fn claude_does_not_parse_plain_results_or_irrelevant_records_for_a_tree() {
    for marker in [
        r#""tool_use_id":"toolu_read""#,
        r#""tool_use_id":"toolu_build""#,
        r#""tool_use_id":"toolu_lookup""#,
        r#""type":"hook_progress""#,
        r#""type":"todo_reminder""#,
        r#""type":"call-started""#,
        r#""type":"last-prompt""#,
    ] {
        assert!(is_skipped("claude/edits", Scope::tree(), marker), "{marker}");
    }
}

#[test]
fn claude_parses_errors_and_replies_for_a_tree() {
    for marker in [r#""tool_use_id":"toolu_miss""#, r#""tool_use_id":"toolu_nobody""#, r#""type":"assistant""#] {
        assert!(!is_skipped("claude/edits", Scope::tree(), marker), "{marker}");
    }
}

#[test]
fn claude_parses_only_replies_and_the_results_of_launches_for_usage() {
    for marker in [r#""tool_use_id":"toolu_read""#, r#""tool_use_id":"toolu_miss""#, r#""type":"todo_reminder""#] {
        assert!(is_skipped("claude/edits", Scope::usage(), marker), "{marker}");
    }
    for marker in [r#""tool_use_id":"toolu_nobody""#, r#""type":"assistant""#] {
        assert!(!is_skipped("claude/edits", Scope::usage(), marker), "{marker}");
    }
}

#[test]
fn codex_does_not_parse_the_conversation_for_usage() {
    for (fixture, marker) in [
        ("codex/edits", r#""type":"world_state""#),
        ("codex/edits", r#""type":"reasoning""#),
        ("codex/edits", r#""type":"custom_tool_call""#),
        ("codex/edits", r#""type":"custom_tool_call_output""#),
        ("codex/edits", r#""name":"exec_command""#),
        ("codex/edits", r#""call_id":"call_build","output""#),
        ("codex/edits", r#""role":"user""#),
        ("codex/edits", r#""role":"assistant""#),
        ("codex/edits", r#""type":"Reasoning""#),
        ("codex/edits", r#""type":"CommandExecution""#),
        ("codex/edits", r#""type":"AgentMessage""#),
        ("codex/edits", r#""type":"FileChange""#),
        ("codex/early-release", r#""type":"agent_reasoning""#),
        ("codex/early-release", r#""type":"agent_message""#),
    ] {
        assert!(is_skipped(fixture, Scope::usage(), marker), "{marker}");
    }
}

#[test]
fn codex_parses_launches_and_token_counts_for_usage() {
    for marker in [r#""name":"spawn_agent""#, r#""call_id":"call_nobody","output""#, r#""type":"token_usage_record""#] {
        assert!(!is_skipped("codex/edits", Scope::usage(), marker), "{marker}");
    }
}
