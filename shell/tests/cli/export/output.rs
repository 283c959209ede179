//! Tests of `-o`, and of how the format is chosen.

use std::fs;

use super::{TRANSCRIPT, failure, home};

#[test]
fn the_format_follows_from_the_extension() {
    let sandbox = home();
    for (name, start) in [("a.HTML", "<!doctype html>"), ("a.md", "# A secret"), ("a.json", r#"{"format":"#)] {
        // The second run replaces the first one's file.
        for _ in 0..2 {
            assert_eq!(sandbox.text(&["export", "s2", "-o", name], ""), "");
            assert!(fs::read_to_string(sandbox.home().join(name)).unwrap().starts_with(start));
        }
    }
    assert!(sandbox.text(&["export", "s2"], "").starts_with("# A secret"));
}

#[test]
fn flags_that_do_not_fit_together_are_a_wrong_call() {
    let sandbox = home();
    let calls: [&[&str]; 4] =
        [&["-o", "a.txt"], &["-f", "html", "--content"], &["--no-content", "--content"], &["--send", "-o", "a.json"]];
    for flags in calls {
        assert_eq!(failure(&sandbox, &[&["export", "s2"], flags].concat()).0, 2, "{flags:?}");
    }
}

#[test]
fn a_transcript_is_never_overwritten() {
    let sandbox = home();
    let transcript = fs::read(sandbox.home().join(TRANSCRIPT)).unwrap();
    let copy = sandbox.write("copy.json", &transcript);
    let sidecar = sandbox.write(".claude/projects/-srv-shop/s2/subagents/agent-a1.meta.json", "{}");
    let mut paths = vec![sandbox.home().join(TRANSCRIPT), copy, sidecar, sandbox.write(".claude.json", "{}")];
    #[cfg(unix)]
    {
        let link = sandbox.home().join("link.html");
        std::os::unix::fs::symlink(&paths[0], &link).unwrap();
        paths.push(link);
    }
    for path in paths {
        let before = fs::read(&path).unwrap();
        let (status, message) = failure(&sandbox, &["export", "s2", "-f", "json", "-o", path.to_str().unwrap()]);
        assert!(status == 1 && message.contains("not overwritten"), "{message}");
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_run_that_fails_leaves_the_folder_as_it_was() {
    let sandbox = home();
    let earlier = sandbox.write("out/earlier.md", "Earlier");
    for path in ["out/earlier.md", "out/new.md"] {
        assert_eq!(failure(&sandbox, &["export", "unknown", "-o", path]).0, 1);
    }
    assert!(failure(&sandbox, &["export", "s2", "-o", "out/absent/a.md"]).1.contains("absent"));
    assert_eq!(fs::read_dir(earlier.parent().unwrap()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(earlier).unwrap(), "Earlier");
}
