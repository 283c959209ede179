//! Tests that a follower drops the diagnostic of a file, a sidecar or a folder once that can be read again.

use std::fs;

use offshoot_sdk::Scope;

use super::{CHAT, Client, QwenLines, child_file, follow};
use crate::support::Scratch;

/// Follows a session that has a problem, mends it, and expects no diagnostic to stay.
#[track_caller]
fn check(home: &Scratch, mend: impl FnOnce()) {
    home.write(CHAT, QwenLines::new("r").user("Go"));
    let mut client = Client::new(&follow(home), Scope::full());
    client.until(|session| !session.diagnostics.is_empty());
    mend();
    client.until(|session| session.diagnostics.is_empty() && session.agent("a").is_some());
}

fn write_child(home: &Scratch) {
    home.write(&child_file("a", "jsonl"), QwenLines::new("a").user("Dig"));
}

#[test]
fn a_transcript_or_a_sidecar_that_could_not_be_opened() {
    for (extension, content) in [("jsonl", QwenLines::new("a").user("Dig")), ("meta.json", "{}".to_owned())] {
        let home = Scratch::new();
        let name = child_file("a", extension);
        fs::create_dir_all(home.path().join(&name)).unwrap();
        check(&home, || {
            fs::remove_dir(home.path().join(&name)).unwrap();
            home.write(&name, content);
            if extension != "jsonl" {
                write_child(&home);
            }
        });
    }
}

#[test]
fn a_sidecar_that_was_damaged() {
    let home = Scratch::new();
    write_child(&home);
    home.write(&child_file("a", "meta.json"), "{]");
    check(&home, || drop(home.write(&child_file("a", "meta.json"), r#"{"status": "completed"}"#)));
}

#[test]
#[cfg(unix)]
fn a_folder_that_could_not_be_listed() {
    let home = Scratch::new();
    let folder = home.path().join(child_file("a", "jsonl")).parent().unwrap().to_owned();
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    // A link to itself gives an error even to a user who may read everything.
    std::os::unix::fs::symlink(&folder, &folder).unwrap();
    check(&home, || {
        fs::remove_file(&folder).unwrap();
        write_child(&home);
    });
}
