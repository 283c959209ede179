//! Tests of the cache with a session that has a child and a second root file.

use super::*;
use crate::cache::check_cache;

#[test]
fn the_answers_are_the_same_after_any_change() {
    let parent =
        root().prompt("Go").reply("Delegating.", 1).calls([returned(launch("c1", "Count"), "GOAL", Some("a"))]);
    let home = home_of(&[&parent, &child("a", 3, "Count").report("Seven", 2)]);
    let later = Transcript::new(SESSION, "main", 60).prompt("Go on").reply("Done.", 4);
    home.write(&ROOT.replace("T10-00", "T10-01"), later.log());
    home.write(".gemini/tmp/shop/.project_root", "/work/other");
    check_cache(&home);
}
