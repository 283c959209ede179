//! Tests of the older form of transcript, which is one document that is overwritten at each change.

use offshoot_acp_bridge::testing::Fixture;

use super::*;

fn by_name(agent: &str) -> Value {
    call("c1", agent, json!({"request": "Count"}))
}

fn versions(transcripts: &[&Transcript]) -> Session {
    let write = |fixture: Fixture, next: &&Transcript| fixture.then_write(next.document_path(), next.document());
    transcripts.iter().fold(Fixture::new(), write).check(SESSION).unwrap()
}

#[test]
fn a_launch_is_named_after_its_agent_and_is_written_only_at_its_end() {
    let prompted = root().prompt("Go");
    let replied = prompted.clone().reply("Delegating.", 1);
    let working = child("a", 3, "Count").reply("Counting.", 2);
    assert_eq!(outline(&versions(&[&prompted, &replied, &working])), "root running\n  a running\n");

    let returned = replied.clone().clock(9).calls([returned(by_name("reviewer"), "GOAL", None)]);
    let reported = working.clone().report("Seven.", 4);
    let session = versions(&[&prompted, &replied, &working, &reported, &returned, &returned.clone().reply("Done.", 8)]);
    assert_eq!((outline(&session).as_str(), links(&session)), ("root completed\n  a completed\n", vec![("a", "c1")]));
    assert_eq!(session.agents[1].agent_type.as_deref(), Some("reviewer"));
    assert_eq!(session.root().total_usage.tokens.output, 15);
}

#[test]
fn a_follower_drops_the_messages_that_a_rewrite_has_dropped() {
    let first = root().prompt("One").reply("First.", 1);
    let session = versions(&[&first.clone().prompt("Two").reply("Second.", 2), &first.clock(9).prompt("Three")]);
    assert_eq!(blocks(session.root()), ["user: One", "reply: First.", "user: Three"]);
}

#[test]
fn a_document_and_its_copy_as_a_log_are_one_session() {
    let old =
        root().prompt("Go").reply("Delegating.", 1).clock(9).calls([returned(by_name("generalist"), "GOAL", None)]);
    let old = old.reply("Done.", 2);
    let worker = child("a", 3, "Count").report("Seven.", 4);
    let resumed = old.clone().resume().prompt(CONTEXT).prompt("Go").reply("Again.", 8);
    let fixture = Fixture::new().then_write(worker.document_path(), worker.document());
    let fixture = fixture.then_write(old.document_path(), old.document()).then_write(ROOT, resumed.log());
    let session = fixture.check(SESSION).unwrap();
    let expected = ["user: Go", "reply: Delegating.", "c1 completed", "reply: Done.", "user: Go", "reply: Again."];
    assert_eq!(blocks(session.root()), expected);
    assert_eq!((links(&session), session.root().total_usage.tokens.output), (vec![("a", "c1")], 15));
}

#[test]
fn a_document_that_breaks_off_keeps_its_whole_messages() {
    let transcript = root().prompt("One").reply("First.", 1).prompt("Two").reply("Second.", 2);
    let document = transcript.document();
    let home = Scratch::new();
    home.write(&transcript.document_path(), &document[..document.find("Second.").unwrap()]);
    let session = home.read(SESSION);
    assert_eq!(blocks(session.root()), ["user: One", "reply: First.", "user: Two"]);
    assert_eq!((session.root().usage.certainty, session.diagnostics.len()), (Certainty::LowerBound, 1));
    assert_eq!(home.bridge().sessions().count(), 1);
}

#[test]
fn a_transcript_is_read_in_whichever_form_it_was_saved() {
    let transcript = root().prompt("Go").reply("Done.", 1);
    let sorted: Value = serde_json::from_str(&transcript.document()).unwrap();
    let array = format!("[{}]", transcript.log().trim().replace('\n', ","));
    let with_bom = format!("\u{feff}{}", transcript.document().replace('\n', "\r\n"));
    let with_banner = format!("Saved on Monday\n{}\n\0\0", transcript.document());
    for text in [with_bom, with_banner, sorted.to_string(), format!("{sorted:#}"), transcript.log(), array] {
        for name in [transcript.document_path().as_str(), "elsewhere/saved.json"] {
            let home = Scratch::new();
            let session = home.read(home.write(name, &text));
            assert_eq!((session.harness.as_str(), session.id.as_str()), ("gemini", SESSION), "{name}: {text}");
            assert_eq!(blocks(session.root()), ["user: Go", "reply: Done."]);
        }
    }
    let piped = decode(&transcript.log());
    assert_eq!((piped.id.as_str(), piped.root().status), (SESSION, Status::Completed));
}
