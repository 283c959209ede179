//! Tests that the JSON of an export gives its session back, from a file and from a pipe, and that bad JSON is refused.

use offshoot_acp_bridge::{Bridge, Error, Home, Log, Reader, SessionFile};
use offshoot_sdk::{Catalog, Change, Export, Reducer, Scope, Session, Status};
use serde_json::{Value, json};

use crate::support::{Scratch, at, fixture_folder};

const FIXTURES: [&str; 6] =
    ["claude/nested", "claude/background", "claude/edits", "codex/fork", "codex/edits", "qwen/nested"];

fn session_file(fixture: &str) -> SessionFile {
    Bridge::new(Home::at(fixture_folder(fixture))).sessions().next().unwrap()
}

fn read(file: &SessionFile, scope: &Scope, catalog: Catalog) -> Reducer {
    let mut reducer = Reducer::with_scope(scope.clone()).catalog(catalog);
    Reader::new(file, scope.clone()).read_to_end(&mut reducer).unwrap();
    reducer.set_now(at(300));
    reducer
}

fn nested_export() -> Export {
    session_file("claude/nested").export().unwrap()
}

fn from_pipe(input: &[u8], chunk_bytes: usize) -> Result<Session, Error> {
    let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
    let mut reducer = Reducer::new();
    for chunk in input.chunks(chunk_bytes) {
        log.feed(chunk, None, &mut reducer);
    }
    log.finish(&mut reducer)?;
    Ok(reducer.into_session())
}

/// Reads the text from a file and from a pipe, which must agree.
fn open(text: &str) -> Result<Session, String> {
    let scratch = Scratch::new();
    let cause = |error: Error| error.to_string().split_once(": ").unwrap().1.to_owned();
    let from_file = scratch.bridge().read(scratch.write("run.json", text)).map_err(cause);
    assert_eq!(from_file, from_pipe(text.as_bytes(), 7).map_err(cause));
    from_file
}

#[test]
fn an_export_reads_like_its_session_at_every_scope_and_in_every_language() {
    let scratch = Scratch::new();
    for fixture in FIXTURES {
        let original = session_file(fixture);
        let export = read(&original, &Scope::full(), Catalog::chinese()).into_export();
        let stored = scratch.bridge().find(scratch.write("run.json", serde_json::to_vec(&export).unwrap())).unwrap();
        assert!(stored.is_export() && !original.is_export());
        for scope in [Scope::tree(), Scope::conversation(), Scope::full(), Scope::full().only(["root"])] {
            for catalog in [Catalog::english(), Catalog::chinese()] {
                let mut expected = read(&original, &scope, catalog.clone());
                let mut opened = read(&stored, &scope, catalog);
                assert_eq!(opened.export(), expected.export(), "{fixture} {scope:?}");
                assert_eq!(opened.session_in(&Scope::tree()), expected.session_in(&Scope::tree()));
                assert_eq!(opened.blocks("root", 1..3), expected.blocks("root", 1..3));
                assert_eq!(opened.requests().count(), expected.requests().count());
            }
        }
    }
}

#[test]
fn the_ways_in_which_a_file_is_saved_make_no_difference() {
    let export = nested_export();
    let compact = serde_json::to_string(&export).unwrap();
    let pretty = serde_json::to_string_pretty(&export).unwrap();
    let sorted_keys = serde_json::to_value(&export).unwrap().to_string();
    let windows = format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n"));
    for text in [&compact, &pretty, &sorted_keys, &windows, &format!("\nWelcome to the build machine\n\n{compact}")] {
        assert_eq!(open(text).unwrap(), export.session, "{}", &text[..40]);
    }
}

#[test]
fn an_export_may_begin_with_any_key_that_only_exports_have() {
    let mut export = nested_export();
    export.as_of = Some(at(300));
    for key in ["asOf", "attachments", "hasContent", "requests"] {
        let mut rest = serde_json::to_value(&export).unwrap();
        let value = rest.as_object_mut().unwrap().remove(key).unwrap();
        let text = rest.to_string().replacen('{', &format!(r#"{{"{key}":{value},"#), 1);
        assert_eq!(open(&text).unwrap(), export.session, "{key}");
    }
}

#[test]
fn raw_input_keeps_its_order_of_keys_and_its_numbers() {
    let raw = r#"{"z":0.10000000000000000555,"a":123456789012345678901234567890}"#;
    let update = format!(r#"{{"sessionUpdate":"tool_call","toolCallId":"c1","rawInput":{raw}}}"#);
    let export = Export::new(from_pipe(update.as_bytes(), 3).unwrap(), None);
    let opened = open(&serde_json::to_string(&export).unwrap()).unwrap();
    assert_eq!(opened.root().tool("c1").unwrap().raw_input.as_ref().unwrap().as_str(), raw);
}

#[test]
fn a_session_at_work_stays_as_it_was() {
    let mut reducer = Reducer::new();
    reducer.apply(offshoot_sdk::Event::new("root", offshoot_sdk::event::TextUpdate::user("Go")).at(at(0)));
    reducer.set_now(at(5));
    let export = reducer.into_export();
    assert_eq!(export.as_of, Some(at(5)));

    let scratch = Scratch::new();
    let file = scratch.bridge().find(scratch.write("run.json", serde_json::to_vec(&export).unwrap())).unwrap();
    let mut opened = read(&file, &Scope::full(), Catalog::english());
    let patches = opened.drain();
    assert!(matches!(&patches[0].change, Change::Snapshot { session, .. } if **session == export.session));
    opened.set_now(at(1_000_000));
    assert_eq!(opened.drain(), []);
    assert_eq!(opened.session().root().status, Status::Running);
    assert_eq!(opened.opened_export(), Some(&export));
}

#[test]
fn a_newer_or_damaged_export_is_refused_with_the_cause() {
    let good = serde_json::to_value(nested_export()).unwrap();
    let changed = |pointer: &str, value: Value| {
        let mut export = good.clone();
        *export.pointer_mut(pointer).unwrap() = value;
        open(&export.to_string()).unwrap_err()
    };
    let newer = open(r#"{"format": "offshoot-export", "version": 2, "agents": "elsewhere"}"#).unwrap_err();
    assert_eq!(newer, "the export has version 2, which needs a later release of Offshoot");
    assert_eq!(open(&good.to_string()[..900]).unwrap_err(), "the export is cut short");
    assert!(changed("/agents/1/order", json!("first")).starts_with("the export is damaged: invalid type"));
    assert!(changed("/agents/1/parentId", json!("nobody")).ends_with("does not fit into the tree"));
    assert!(changed("/agents/2/id", good["agents"][1]["id"].clone()).ends_with("does not fit into the tree"));
}

#[test]
fn fields_and_values_of_a_later_release_are_tolerated() {
    let mut export = serde_json::to_value(nested_export()).unwrap();
    export["budget"] = json!({"usd": 3});
    export["agents"][1]["status"] = json!("paused");
    assert_eq!(open(&export.to_string()).unwrap().agents[1].status, Status::Unknown);
}

#[test]
fn a_plain_session_opens_with_a_note_that_it_is_incomplete() {
    let session = nested_export().session;
    let opened = open(&serde_json::to_string(&session).unwrap()).unwrap();
    assert_eq!(opened.agents, session.agents);
    assert!(opened.diagnostics[0].message.contains("offshoot export"));
}

#[test]
fn a_cursor_is_refused_because_everything_would_be_counted_again() {
    let scratch = Scratch::new();
    let file = scratch.bridge().find(scratch.write("run.json", serde_json::to_vec(&nested_export()).unwrap())).unwrap();
    let (_, cursor) = file.checkpoint(None).unwrap();
    assert!(matches!(file.checkpoint(Some(cursor)), Err(Error::Cursor { .. })));
}
