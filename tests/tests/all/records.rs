//! Tests of the layouts in which records arrive: joined, torn, indented and in arrays. They use Claude Code's records,
//! because its decoder skips many lines without parsing them.

use offshoot_acp_bridge::harness::kit::{each_record, first_record, last_record};
use offshoot_acp_bridge::{Log, Reader};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{DiagnosticKind, Reducer, Scope, Session};
use serde_json::{Value, json};

use crate::support::{Scratch, at};

const FILE: &str = ".claude/projects/-work/s1.jsonl";

/// A record in Claude Code's order of keys, on one line. Its text looks like JSON.
fn record(second: u64, kind: &str, block: &str) -> String {
    let fields = format!(r#""uuid":"u{second}","timestamp":"{}","sessionId":"s1","cwd":"/work""#, at(second));
    let reply = format!(r#","id":"m{second}","stop_reason":"end_turn","usage":{{"output_tokens":{second}}}"#);
    let reply = if kind == "assistant" { &reply } else { "" };
    let message = format!(r#"{{"role":"{kind}","content":[{block}]{reply}}}"#);
    format!(r#"{{"parentUuid":null,"isSidechain":false,"type":"{kind}","message":{message},{fields}}}"#)
}

fn say(second: u64, kind: &str) -> String {
    let text = json!(format!(r#"{second}: a  {{"parentUuid":null,"isSidechain":1}} \ "] {{"#));
    record(second, kind, &format!(r#"{{"type":"text","text":{text}}}"#))
}

fn records() -> Vec<String> {
    let call = record(2, "assistant", r#"{"type":"tool_use","id":"c","name":"Read","input":{}}"#);
    let result = record(3, "user", r#"{"tool_use_id":"c","type":"tool_result","content":"ok"}"#);
    vec![say(1, "user"), call, result, say(4, "assistant"), say(5, "user"), say(6, "assistant")]
}

fn indented(json: &str) -> String {
    format!("{:#}", serde_json::from_str::<Value>(json).unwrap())
}

/// The same records in each layout that loses nothing.
fn layouts() -> Vec<String> {
    let records = records();
    let compact = format!("[{}]", records.join(","));
    let each_indented: Vec<_> = records.iter().map(|record| indented(record)).collect();
    vec![
        records.join(""),
        records.join(" \u{feff}") + "\n",
        records.join("\r"),
        format!("[\n{}\n]\n", records.join(",\n")),
        format!("\u{feff}{}", indented(&compact).replace('\n', "\r\n")),
        indented(&compact).lines().map(|line| line.trim_start().to_owned() + "\n").collect(),
        format!("[{}]\n[{}]", records[..2].join(", "), records[2..].join(", ")),
        format!("[{}]", each_indented.join(", ")),
        each_indented.join("\n"),
        format!("{}\n{}\n{}\n", records[0], each_indented[1], records[2..].join("\n")),
        compact,
    ]
}

fn read(text: &str, scope: Scope) -> Session {
    let home = Scratch::new();
    home.read_at(home.write(FILE, text), scope, at(60))
}

fn piped(chunks: std::slice::Chunks<'_, u8>) -> Session {
    let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
    let mut reducer = Reducer::new();
    chunks.for_each(|chunk| log.feed(chunk, None, &mut reducer));
    log.finish(&mut reducer).unwrap();
    reducer.session()
}

/// The number at the start of each text, and the number of diagnostics.
fn said(session: &Session) -> (String, u64) {
    let texts = session.root().blocks().iter().filter_map(|block| block.text());
    (texts.map(|text| &text[..1]).collect(), session.diagnostics.iter().map(|problem| problem.count).sum())
}

#[test]
fn every_layout_gives_the_same_session_at_every_scope_and_from_a_pipe() {
    let clean = records().join("\n") + "\n";
    assert_eq!(said(&read(&clean, Scope::full())), ("1456".to_owned(), 0));
    for text in layouts() {
        for scope in [Scope::full(), Scope::tree()] {
            assert_eq!(read(&text, scope.clone()), read(&clean, scope), "{text}");
        }
        assert_eq!(read(&text, Scope::usage()).root().usage, read(&clean, Scope::full()).root().usage, "{text}");
        for size in [1, 7, text.len()] {
            assert_eq!(piped(text.as_bytes().chunks(size)), piped(clean.as_bytes().chunks(size)), "{text}");
        }
    }
}

#[test]
fn the_helpers_for_harnesses_read_every_layout() {
    let uuid = |record: &[u8]| Some(serde_json::from_slice::<Value>(record).ok()?["uuid"].as_str()?.to_owned());
    for text in layouts() {
        let home = Scratch::new();
        let path = home.write("log", format!("[INFO] Starting {{\n{text}"));
        let mut all = String::new();
        let read = |record: &[u8]| {
            all.extend(uuid(record));
            Ok(())
        };
        each_record(&path, read).unwrap();
        let ends = [first_record(&path, uuid), last_record(&path, uuid)].map(|found| found.unwrap().unwrap());
        assert_eq!((all.as_str(), ends.concat().as_str()), ("u1u2u3u4u5u6", "u1u6"), "{text}");
    }
}

#[test]
fn a_growing_file_is_followed_and_a_cursor_counts_each_record_once_wherever_it_is_taken() {
    for text in layouts() {
        let home = Scratch::new();
        let (start, rest) = text.as_bytes().split_at(text.len() / 3);
        let file = home.bridge().find(home.write(FILE, start)).unwrap();
        let mut follower = Reader::new(&file, Scope::full());
        let mut followed = Reducer::new();
        let (mut cursor, mut counted) = (None, 0);
        for chunk in rest.split_inclusive(|byte| matches!(byte, b'}' | b'[')) {
            follower.poll(&mut followed).unwrap();
            home.append(FILE, chunk);
            let (session, next) = file.checkpoint(cursor).unwrap();
            counted += session.root().usage.tokens.output;
            cursor = Some(next);
        }
        follower.poll(&mut followed).unwrap();
        assert_eq!((followed.session(), counted), (home.read(file.path()), 2 + 4 + 6), "{text}");
    }
}

#[test]
fn a_whole_record_is_found_after_a_torn_one_wherever_that_was_cut() {
    let [first, _, result, torn, _, last] = &records()[..] else { unreachable!() };
    for cut in 1..torn.len() {
        let text = format!("{first}\n{}{last}\n", &torn[..cut]);
        assert_eq!(said(&piped(text.as_bytes().chunks(50))), ("16".to_owned(), 1), "{text}");
    }
    for cut in 1..result.len() {
        let text = format!("{first}\n{}{last}\n", &result[..cut]);
        assert_eq!(read(&text, Scope::usage()).root().usage.tokens.output, 6, "{text}");
    }
    let text = format!("{first}{}{}{}{last}\n", &torn[..90], say(5, "user"), &torn[..20]);
    assert_eq!(said(&read(&text, Scope::full())), ("156".to_owned(), 2));
}

#[test]
fn no_part_of_a_torn_record_is_taken_for_a_record() {
    let torn = say(4, "assistant");
    for cut in 1..torn.len() {
        let home = Scratch::new();
        let mut whole = 0;
        let read = |record: &[u8]| serde_json::from_slice::<Value>(record).map(|_| whole += 1);
        each_record(&home.write("log", format!("{}\n{}\n", say(1, "user"), &torn[..cut])), read).unwrap();
        assert_eq!(whole, 1, "{}", &torn[..cut]);
    }
}

#[test]
fn a_torn_indented_record_costs_only_itself() {
    let [first, torn, last] = [say(1, "user"), say(4, "assistant"), say(6, "assistant")].map(|json| indented(&json));
    for cut in 1..torn.len() {
        for separator in ["\n", ""] {
            let text = format!("{first}\n{}{separator}{last}\n", &torn[..cut]);
            assert_eq!(said(&piped(text.as_bytes().chunks(50))), ("16".to_owned(), 1), "{text}");
        }
    }
}

#[test]
fn an_array_may_be_longer_than_a_line_and_only_an_item_that_is_too_long_is_lost() {
    let padding = format!(r#"{{"type":"mode","mode":"{}"}}"#, "x".repeat(MAX_LINE_BYTES));
    let session = read(&format!("[{},{padding},{}]", say(1, "user"), say(6, "assistant")), Scope::full());
    assert_eq!((said(&session), session.diagnostics[0].kind), (("16".to_owned(), 1), DiagnosticKind::Limit));
}

#[test]
fn a_line_of_nested_beginnings_is_not_parsed_once_for_each() {
    let nested = r#"{"parentUuid":null,"isSidechain":"#.repeat(50_000);
    let text = format!("{}\n{nested}\n{}\n", say(1, "user"), say(6, "assistant"));
    assert_eq!(said(&read(&text, Scope::full())), ("16".to_owned(), 1));
}

#[test]
fn acp_messages_are_read_from_batches_and_from_one_line() {
    let chunk = |text: &str| {
        let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}});
        json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": update}})
    };
    let text = format!("{}\n{}{}\n", json!([chunk("a"), chunk("b")]), chunk("c"), chunk("d"));
    let session = piped(text.as_bytes().chunks(9));
    assert_eq!((session.root().blocks()[0].text(), session.diagnostics.len()), (Some("abcd"), 0));
}

#[test]
fn prompts_titles_and_notices_have_no_escape_sequences() {
    let coloured = |second, text: &str| record(second, "user", &json!({"type": "text", "text": text}).to_string());
    let input = json!({"description": "\x1b[1mLook\x1b[0m", "prompt": "Go"});
    let launch = json!({"type": "tool_use", "id": "c", "name": "Agent", "input": input}).to_string();
    let records = [
        coloured(1, "Why \x1b[31mFAILED\x1b[0m?"),
        coloured(2, "<local-command-stdout>Set to \x1b[1mOpus\x1b[22m</local-command-stdout>"),
        record(3, "assistant", &launch),
    ];
    let session = read(&records.join("\n"), Scope::full());
    let texts: Vec<_> = session.root().blocks().iter().filter_map(|block| block.text()).collect();
    assert_eq!(texts, ["Why FAILED?", "Set to Opus"]);
    assert_eq!((session.title.as_deref(), session.root().launches[0].title.as_str()), (Some("Why FAILED?"), "Look"));
}

#[test]
fn lines_of_any_length_are_read_whole_and_in_order() {
    // A file is read in chunks of 128 KiB. These lines end before, at and after the end of a chunk.
    for length in [50_000, (128 << 10) - 1, 128 << 10, (128 << 10) + 1, 300_000] {
        let padded = |second| {
            let line = say(second, "user");
            let padding = "x".repeat(length - line.len() - "\n".len());
            line.replacen(": a", &format!(": a{padding}"), 1)
        };
        let text = [padded(1), say(2, "assistant"), padded(3), padded(4), say(5, "assistant"), padded(6)].join("\n");
        assert_eq!(said(&read(&text, Scope::full())), ("123456".into(), 0), "{length}");
    }
}
