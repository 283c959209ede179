//! Tests of where sessions are found, which files are one session, and how they are listed.

use offshoot_acp_bridge::testing::Fixture;

use super::*;

fn finished() -> Transcript {
    root().prompt(CONTEXT).prompt("Go").reply("Done.", 1)
}

fn ids(bridge: &Bridge) -> Vec<String> {
    bridge.sessions().map(|file| file.id().to_owned()).collect()
}

#[test]
fn the_variable_replaces_the_home_and_the_sandbox_has_its_own_folder() {
    for folder in ["", ".cache/"] {
        let home = Scratch::new();
        home.write(&format!("moved/{folder}{ROOT}"), finished().log());
        assert_eq!(ids(&home.bridge()), [""; 0]);
        let moved = Home::at(home.path()).with_variable("GEMINI_CLI_HOME", home.path().join("moved"));
        assert_eq!(ids(&Bridge::new(moved)), [SESSION]);
        assert_eq!(ids(&Bridge::new(Home::at(home.path().join("moved")))), [SESSION]);
    }
}

#[test]
fn the_project_comes_from_the_marker_file_or_else_from_the_registry() {
    let home = home_of(&[&finished()]);
    let project = || (home.bridge().find(SESSION).unwrap().project().unwrap(), home.read(SESSION).cwd.unwrap());
    home.write(".gemini/projects.json", r#"{"projects": {"/a/shop": "shop-1", "/b/shop": "shop"}}"#);
    assert_eq!(project(), ("/b/shop".into(), "/b/shop".into()));
    home.write(".gemini/tmp/shop/.project_root", "/c/my shop\n");
    assert_eq!(project(), ("/c/my shop".into(), "/c/my shop".into()));
    assert_eq!(home.check(SESSION).cwd.as_deref(), Some("/c/my shop"));
}

#[test]
fn several_files_with_one_id_are_one_session_from_any_of_their_paths() {
    let same_minute = ROOT.replace("10-00-", "10-00-1-");
    let later = ROOT.replace("10-00-", "10-05-");
    let stub = Transcript::new(SESSION, "main", 10).prompt(CONTEXT);
    let continued =
        Transcript::new(SESSION, "main", 300).prompt("More").reply("Yes.", 2).calls([launch("c1", "Count")]);
    let worker = child("a", 303, "Count");
    let files = [(ROOT, finished()), (&same_minute, stub), (&later, continued), (&worker.path(), worker)];
    let home = Scratch::new();
    let mut fixture = Fixture::new();
    for (path, transcript) in &files {
        home.write(path, transcript.log());
        fixture = fixture.then_write(path, transcript.log());
    }
    let expected = ["user: Go", "reply: Done.", "user: More", "reply: Yes.", "c1 in_progress"];
    assert_eq!(blocks(fixture.check(SESSION).unwrap().root()), expected);
    assert_eq!(ids(&home.bridge()), [SESSION]);
    for (path, _) in &files {
        let file = home.bridge().find(home.path().join(path)).unwrap();
        assert_eq!((file.path(), file.updated_at()), (&*home.path().join(ROOT), at(302)));
    }
}

#[test]
fn ids_that_begin_alike_are_separate_sessions() {
    let other = SESSION.replace("0001", "0002");
    let home = home_of(&[&finished(), &child("a", 3, "Count")]);
    home.write(&ROOT.replace("10-00-", "09-00-"), Transcript::new(&other, "main", 50).prompt("Other").log());
    assert_eq!(ids(&home.bridge()), [other.as_str(), SESSION]);
    assert_eq!((home.read(&other).agents.len(), home.read(SESSION).agents.len()), (1, 2));
    assert_eq!(home.bridge().find("a").unwrap().id(), SESSION);
}

#[test]
fn a_file_with_no_conversation_is_not_listed() {
    let empty = root().prompt(CONTEXT).info("info", "An update is available.");
    let restated = root().set(json!({"messages": root().prompt(CONTEXT).records}));
    for (path, text) in [(ROOT, empty.log()), (ROOT, restated.log()), (&empty.document_path(), empty.document())] {
        let home = Scratch::new();
        home.write(path, text);
        assert_eq!(ids(&home.bridge()), [""; 0]);
        assert_eq!(home.read(SESSION).root().status, Status::Completed);
    }
}

#[test]
fn a_title_that_is_added_later_does_not_change_the_date() {
    let titled = finished().clock(900).info("info", "Resumed.").set(json!({"summary": "Counting stock"}));
    for (path, text) in [(titled.path(), titled.log()), (titled.document_path(), titled.document())] {
        let home = Scratch::new();
        home.write(&path, text);
        let rows = home.bridge().summarize(home.bridge().sessions(), &Default::default());
        assert_eq!((rows[0].title.as_deref(), rows[0].updated_at), (Some("Counting stock"), at(3)));
    }
}

#[test]
fn a_session_whose_header_is_damaged_keeps_its_id_and_its_children() {
    let parent = finished().calls([launch("c1", "Count")]);
    let home = home_of(&[&child("a", 4, "Count")]);
    home.write(ROOT, format!("{{\"sessi\n{}", jsonl(&parent.records)));
    let session = home.read(SESSION);
    assert_eq!((session.id.as_str(), links(&session)), (SESSION, vec![("a", "c1")]));
}
