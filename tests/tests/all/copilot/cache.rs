//! Tests of the cache with a session that has a child and a title in a file of its own.

use super::*;
use crate::cache::check_cache;

#[test]
fn the_answers_are_the_same_after_any_change() {
    let home = Scratch::new();
    let events = Events::prompted().reply(ROOT, "", &[("to-a", "task", task("sync"))]).child("a", ROOT, "to-a", "sync");
    events.reply("a", "Found.", &[]).finish("a").result(ROOT, "to-a", "Found.").save(&home);
    home.write(".copilot/session-state/s1/workspace.yaml", "name: Survey the app\n");
    check_cache(&home);
}
