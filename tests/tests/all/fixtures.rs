//! Runs each session in `tests/fixtures` through every strategy of the test helper, and checks its tree.
//!
//! Every request in these fixtures has 100 input tokens, cached ones included. The output counts within a session are
//! different powers of two, so a wrong sum shows which request was lost or counted twice.

use std::fmt::Write as _;

use offshoot_acp_bridge::testing::Fixture;
use offshoot_sdk::Session;

use crate::support::fixture_folder;

/// Formats one line per agent, and one per launch that has no child.
fn tree(session: &Session) -> Vec<String> {
    let mut lines = Vec::new();
    for (depth, agent) in session.walk() {
        let indent = "  ".repeat(depth);
        let tokens = agent.usage.tokens;
        let mut line = format!("{indent}{}", agent.tool_call_id.as_deref().unwrap_or("root"));
        if let Some(agent_type) = &agent.agent_type {
            write!(line, " ({agent_type})").unwrap();
        }
        write!(line, " {}, in {}, out {}", agent.status.as_str(), tokens.total() - tokens.output, tokens.output)
            .unwrap();
        for file in &agent.files_modified {
            write!(line, ", {}", file.replace('\\', "/")).unwrap();
        }
        lines.push(line);
        for launch in &agent.launches {
            lines.push(format!("{indent}  {} has no child: {}", launch.tool_call_id, launch.detail.label));
        }
    }
    lines
}

#[track_caller]
fn check(name: &str, id: &str, expected: &[&str]) -> Session {
    let session = Fixture::from_folder(fixture_folder(name)).unwrap().check(id).unwrap();
    assert_eq!(tree(&session), expected);
    assert_eq!(session.diagnostics, []);
    session
}

#[test]
fn claude_nested_and_parallel_children() {
    let expected = [
        "root completed, in 200, out 129",
        "  toolu_prices (general-purpose) completed, in 200, out 66",
        "    toolu_rounding (general-purpose) completed, in 200, out 48, src/round.rs",
        "  toolu_taxes (Explore) completed, in 200, out 12",
    ];
    check("claude/nested", "c1a0de00-0000-4000-8000-000000000001", &expected);
}

#[test]
fn claude_edits_and_a_failed_launch() {
    let expected = ["root completed, in 700, out 127, src/cart.rs", "  toolu_nobody has no child: Failed"];
    check("claude/edits", "c1a0de00-0000-4000-8000-000000000002", &expected);
}

#[test]
fn claude_background_child() {
    let expected =
        ["root completed, in 300, out 19", "  toolu_count (general-purpose) completed, in 200, out 12, stock.csv"];
    assert!(check("claude/background", "c1a0de00-0000-4000-8000-000000000003", &expected).agents[1].background);
}

#[test]
fn codex_nested_and_parallel_children() {
    let expected = [
        "root completed, in 400, out 263",
        "  call_prices (worker) completed, in 200, out 136",
        "    call_rounding (worker) completed, in 200, out 48, src/round.rs",
        "  call_taxes (explorer) completed, in 100, out 64",
    ];
    check("codex/nested", "019ca8d7-2d00-7000-8000-000000000001", &expected);
}

#[test]
fn codex_edits_and_a_failed_launch() {
    let expected = ["root completed, in 500, out 31, src/cart.rs", "  call_nobody has no child: Failed"];
    check("codex/edits", "019ca8d7-2d00-7000-8000-000000000002", &expected);
}

#[test]
fn codex_fork_owns_nothing_that_it_copied() {
    let expected = ["root completed, in 300, out 19, shelves.csv", "  call_count completed, in 200, out 12, stock.csv"];
    check("codex/fork", "019ca8d7-2d00-7000-8000-000000000003", &expected);
}

#[test]
fn codex_early_release_with_only_running_totals() {
    check("codex/early-release", "019ca8d7-2d00-7000-8000-000000000004", &["root completed, in 200, out 3"]);
}

#[test]
fn qwen_nested_and_parallel_children() {
    let expected = [
        "root completed, in 200, out 65",
        "  call_prices (general-purpose) completed, in 200, out 34",
        "    call_rounding (general-purpose) completed, in 200, out 24, src/round.rs",
        "  call_taxes (Explore) completed, in 100, out 4",
    ];
    check("qwen/nested", "90e40000-0000-4000-8000-000000000001", &expected);
}

#[test]
fn qwen_edits_and_a_failed_launch() {
    let expected = ["root completed, in 300, out 7, src/cart.rs", "  call_nobody has no child: Failed"];
    check("qwen/edits", "90e40000-0000-4000-8000-000000000002", &expected);
}

#[test]
fn qwen_background_child() {
    let expected =
        ["root completed, in 300, out 19", "  call_count (general-purpose) completed, in 200, out 12, stock.csv"];
    assert!(check("qwen/background", "90e40000-0000-4000-8000-000000000003", &expected).agents[1].background);
}
