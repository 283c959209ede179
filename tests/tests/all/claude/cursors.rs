//! Tests that a cursor notices a transcript that was cut after the cursor was taken.

use std::path::PathBuf;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use offshoot_acp_bridge::Cursor;
use offshoot_acp_bridge::harness::kit::stable_hash;
use serde_json::Value;

use super::{PROJECT, SESSION, reply, user};
use crate::support::{Scratch, jsonl};

/// A prompt, and one reply at each of these seconds.
fn records(seconds: &[u64], text: &str) -> Vec<Value> {
    [user(0, "Go")].into_iter().chain(seconds.iter().map(|&second| reply(second, text))).collect()
}

fn write(home: &Scratch, text: &str) -> PathBuf {
    home.write(&format!("{PROJECT}/{SESSION}.jsonl"), text)
}

/// The number of requests since the cursor, the diagnostics, and the next cursor after a trip through its text.
fn checkpoint(home: &Scratch, since: Option<&Cursor>) -> (u64, Vec<String>, Cursor) {
    let (session, next) = home.bridge().find(SESSION).unwrap().checkpoint(since.cloned()).unwrap();
    assert_eq!(next.to_string().parse::<Cursor>().unwrap(), next);
    let messages = session.diagnostics.iter().map(|diagnostic| diagnostic.message.clone()).collect();
    (session.root().usage.tokens.api_calls, messages, next)
}

#[test]
fn no_request_is_lost_whatever_length_the_file_has_grown_to() {
    for regrown in [&[11][..], &[11, 21], &[11, 21, 22], &[11, 21, 22, 23]] {
        let home = Scratch::new();
        write(&home, &jsonl(&records(&[11, 12, 13], "Done")));
        let (.., cursor) = checkpoint(&home, None);
        write(&home, &jsonl(&records(regrown, "Done")));
        let (requests, messages, next) = checkpoint(&home, Some(&cursor));
        assert_eq!(requests, regrown.len() as u64);
        assert_eq!(messages, ["the file was cut or rewritten after the cursor, so all of it is counted"]);
        assert_eq!(checkpoint(&home, Some(&next)), (0, Vec::new(), next));
    }
}

#[test]
fn removing_a_half_written_line_or_masking_earlier_text_is_no_cut() {
    let home = Scratch::new();
    let long = "Done. ".repeat(300);
    let before = jsonl(&[user(0, "Go"), reply(1, "swordfish"), reply(2, &long)]);
    write(&home, &format!("{before}{{\"type\":\"assis"));
    let (.., cursor) = checkpoint(&home, None);
    write(&home, &(before.replace("swordfish", "*********") + &jsonl(&[reply(3, "More")])));
    let (requests, messages, _) = checkpoint(&home, Some(&cursor));
    assert_eq!((requests, messages), (1, Vec::new()));
}

/// The same cursor as release 0.1 wrote it: the session's key, the three words of its only file, and a checksum.
fn without_mark(cursor: &Cursor) -> Cursor {
    let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor.to_string().strip_prefix("v1.").unwrap()).unwrap();
    bytes.truncate(4 * 8);
    bytes.extend(stable_hash(&bytes).to_le_bytes());
    format!("v1.{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)).parse().unwrap()
}

#[test]
fn a_cursor_of_the_first_release_still_counts_and_reports_the_cuts_that_it_can_see() {
    let home = Scratch::new();
    write(&home, &jsonl(&records(&[11, 12], "Done")));
    let cursor = without_mark(&checkpoint(&home, None).2);
    write(&home, &jsonl(&records(&[11, 12, 13], "Done")));
    let (requests, messages, _) = checkpoint(&home, Some(&cursor));
    assert_eq!((requests, messages), (1, Vec::new()));

    for regrown in [records(&[21], "Shorter"), records(&[21, 22, 23], "A longer reply")] {
        write(&home, &jsonl(&regrown));
        let (_, messages, _) = checkpoint(&home, Some(&cursor));
        assert_eq!(messages, ["the file was cut after the cursor, so some requests may be missing"]);
    }
}
