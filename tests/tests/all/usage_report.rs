//! Tests of the usage report: its groupings, its periods and its certainty.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use offshoot_acp_bridge::{Cursor, SessionFilter, Share, UsageQuery, UsageReport};
use offshoot_sdk::Certainty;
use serde_json::json;

use crate::support::{Scratch, jsonl};

/// A reply whose model costs $15 for a million tokens of output.
fn reply(id: &str, cwd: &str, at: &str, output: u64) -> String {
    let usage = json!({"input_tokens": 0, "output_tokens": output});
    let message = json!({"id": id, "role": "assistant", "model": "claude-sonnet-4-5", "stop_reason": "end_turn",
        "content": [{"type": "text", "text": "Done"}], "usage": usage});
    jsonl(&[json!({"type": "assistant", "uuid": id, "cwd": cwd, "timestamp": at, "message": message})])
}

fn sample_home() -> Scratch {
    let home = Scratch::new();
    // The last day of 2024 is in the first week of 2025.
    let shop = reply("m1", "/work/shop", "2024-12-29T23:30:00Z", 1000)
        + &reply("m2", "/work/shop", "2024-12-31T23:30:00Z", 2000);
    home.write(".claude/projects/p/one.jsonl", shop);
    home.write(
        ".claude/projects/p/one/subagents/agent-a.jsonl",
        reply("m3", "/work/shop", "2025-01-02T10:00:00Z", 4000),
    );
    home.write(".claude/projects/q/two.jsonl", reply("m4", "/old/shop/", "2025-02-03T10:00:00Z", 8000));
    let unpriced = json!({"uuid": "r1", "type": "assistant", "cwd": "/work/shop", "timestamp": "2025-02-03T11:00:00Z",
        "model": "home-made", "usageMetadata": {"candidatesTokenCount": 5}, "message": {"parts": [{"text": "Hi"}]}});
    home.write(".qwen/projects/p/chats/three.jsonl", jsonl(&[unpriced]));
    home
}

fn report(home: &Scratch, filter: SessionFilter, zone: &str) -> UsageReport {
    home.bridge().usage_report(&UsageQuery::new(filter).in_time_zone(zone).unwrap())
}

fn costs(groups: &BTreeMap<String, Share>) -> Vec<String> {
    let row = |(name, share): (&String, &Share)| {
        format!("{name} {} {:?} {}", share.total.cost.usd, share.total.cost.certainty, share.subagents.cost.usd)
    };
    groups.iter().map(row).collect()
}

#[test]
fn each_grouping_has_its_cost_and_the_subagents_part() {
    let report = report(&sample_home(), SessionFilter::new(), "UTC");
    assert_eq!(costs(&report.by_project), ["/old/shop 0.12 Exact 0", "/work/shop 0.105 LowerBound 0.06"]);
    assert_eq!(costs(&report.by_harness), ["claude 0.225 Exact 0.06", "qwen 0 Unknown 0"]);
    assert_eq!(
        costs(&report.by_week),
        ["2024-W52 0.015 Exact 0", "2025-W01 0.09 Exact 0.06", "2025-W06 0.12 LowerBound 0"]
    );
    assert_eq!(
        costs(&report.by_month),
        ["2024-12 0.045 Exact 0", "2025-01 0.06 Exact 0.06", "2025-02 0.12 LowerBound 0"]
    );
    assert_eq!(report.all.total.cost.unpriced, ["home-made"]);

    let UsageReport { by_project, by_harness, by_agent_type, by_model, by_day, by_week, by_month, .. } = &report;
    for groups in [by_project, by_harness, by_agent_type, by_model, by_day, by_week, by_month] {
        let mut sum = Share::default();
        groups.values().for_each(|share| sum += share);
        assert_eq!(sum, report.all);
    }
    assert_eq!(serde_json::from_value::<UsageReport>(json!(report)).unwrap(), report);
}

#[test]
fn periods_follow_the_time_zone() {
    let report =
        report(&sample_home(), SessionFilter::new().until("2025-02-01T00:00:00Z".parse().unwrap()), "Asia/Tokyo");
    assert_eq!(costs(&report.by_week), ["2025-W01 0.105 Exact 0.06"]);
    assert_eq!(costs(&report.by_month), ["2024-12 0.015 Exact 0", "2025-01 0.09 Exact 0.06"]);
    assert!(UsageQuery::new(SessionFilter::new()).in_time_zone("Nowhere/Else").is_none());
}

#[test]
fn a_torn_record_makes_only_the_groups_of_its_session_lower_bounds() {
    let home = sample_home();
    let torn = reply("m5", "/old/shop", "2025-02-03T10:01:00Z", 1);
    let later = reply("m6", "/old/shop", "2025-02-03T10:02:00Z", 1000);
    home.append(".claude/projects/q/two.jsonl", format!("{}\n{later}", &torn[..torn.len() - 9]));
    let report = home.bridge().only("claude").unwrap().usage_report(&UsageQuery::new(SessionFilter::new()));
    assert_eq!(costs(&report.by_project), ["/old/shop 0.135 LowerBound 0", "/work/shop 0.105 Exact 0.06"]);
    assert_eq!(report.by_month["2025-02"].total.certainty, Certainty::LowerBound);
    assert_eq!(report.all.subagents.certainty, Certainty::Exact);
}

#[test]
fn a_session_whose_only_request_is_torn_makes_the_total_a_lower_bound() {
    let home = sample_home();
    let prompt = json!({"type": "user", "uuid": "u", "cwd": "/work/new", "timestamp": "2025-03-01T10:00:00Z",
        "message": {"role": "user", "content": "Go"}});
    let torn = reply("m5", "/work/new", "2025-03-01T10:00:01Z", 1);
    home.write(".claude/projects/r/four.jsonl", format!("{}{}\n", jsonl(&[prompt]), &torn[..torn.len() - 9]));
    assert_eq!(report(&home, SessionFilter::new(), "UTC").all.total.certainty, Certainty::LowerBound);
    let earlier = SessionFilter::new().until("2025-03-01T00:00:00Z".parse().unwrap());
    assert_eq!(report(&home, earlier, "UTC").all.total.certainty, Certainty::Exact);
}

#[test]
fn a_file_without_a_conversation_leaves_the_total_exact() {
    let home = sample_home();
    let time = "2025-03-01T10:00:00Z";
    let heading = json!({"sessionId": "s1", "projectHash": "p", "startTime": time, "lastUpdated": time});
    let context = json!({"id": "c", "timestamp": time, "type": "user", "content": [{"text": "<session_context>\n</session_context>"}]});
    home.write(".gemini/tmp/p/chats/session-2025-03-01T10-00-s1.jsonl", jsonl(&[heading, context]));
    assert_eq!(report(&home, SessionFilter::new(), "UTC").all.total.certainty, Certainty::Exact);
}

#[test]
fn a_scan_that_is_stopped_gives_a_lower_bound() {
    let query = UsageQuery::new(SessionFilter::new());
    let report = sample_home().bridge().usage_report_with_progress(&query, |_, _| ControlFlow::Break(()));
    assert_eq!((report.sessions.len(), report.all.total.cost.certainty), (1, Certainty::LowerBound));
}

#[test]
fn a_missing_or_blank_cursor_file_is_a_first_run_and_a_damaged_one_is_an_error() {
    let home = sample_home();
    assert_eq!(Cursor::load(home.path().join("no/cursor")).unwrap(), None);
    assert_eq!(Cursor::load(home.write("blank", "\u{feff}\r\n")).unwrap(), None);
    assert!(Cursor::load(home.write("damaged", "v1.AAAA")).is_err());
    let (_, cursor) = home.bridge().find("one").unwrap().checkpoint(None).unwrap();
    assert_eq!(Cursor::load(home.write("cursor", format!("\u{feff}{cursor}\r\n"))).unwrap(), Some(cursor));
}
