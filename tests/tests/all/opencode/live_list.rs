//! Tests that a live list follows the sessions of a database as they come, go on and go.

use offshoot_acp_bridge::follow::Monitor;
use serde_json::json;

use super::script::{ROOT, Script};
use super::storage::{Form, Storage};
use crate::support::eventually;

/// Applies the writes that `add` makes.
fn play(storage: &mut Storage, script: &mut Script, add: impl FnOnce(&mut Script) -> &mut Script) {
    add(script);
    std::mem::take(&mut script.writes).iter().for_each(|write| storage.apply(write));
}

fn with_three_sessions(form: Form) -> (Storage, Script) {
    let mut storage = Storage::new(form);
    let mut script = Script::new();
    play(&mut storage, &mut script, |script| {
        script.prompt(ROOT, "Go").session("ses_child", json!({"parentID": ROOT})).prompt("ses_child", "Dig");
        script.session("ses_other", json!({})).prompt("ses_other", "Go")
    });
    (storage, script)
}

#[test]
fn the_list_takes_up_new_resumed_and_deleted_sessions() {
    for form in [Form::Database, Form::DatabaseWithoutLog] {
        let (mut storage, mut script) = with_three_sessions(form);
        let monitor = Monitor::new(&storage.home.bridge());
        let until_listed = |ids: &[&str]| {
            eventually(|| monitor.sessions("", 0, 10).sessions.iter().map(|row| &row.summary.id).eq(ids));
        };
        until_listed(&["ses_other", ROOT]);
        play(&mut storage, &mut script, |script| script.reply("ses_child"));
        until_listed(&[ROOT, "ses_other"]);
        play(&mut storage, &mut script, |script| script.session("ses_new", json!({})).prompt("ses_new", "Go"));
        until_listed(&["ses_new", ROOT, "ses_other"]);
        storage.sql("DELETE FROM session WHERE id = 'ses_other'");
        until_listed(&["ses_new", ROOT]);
    }
}
