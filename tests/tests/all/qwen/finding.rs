//! Where Qwen Code's sessions are found, which of them are listed, and with what date.

use offshoot_acp_bridge::{Bridge, Home};
use serde_json::json;

use super::{CHAT, chained, child, done, launch, prompt, reply, system};
use crate::support::{Scratch, at};

#[test]
fn sessions_are_found_where_a_setting_or_a_variable_puts_them() {
    let cases = [
        ("~/runs", None, "runs"),
        ("${BASE}/runs", Some(("BASE", "data")), "data/runs"),
        ("./out", Some(("PWD", "app")), "app/out"),
        ("~/runs", None, ".qwen"),
    ];
    for (setting, variable, folder) in cases {
        let scratch = Scratch::new();
        let settings = json!({"advanced": {"runtimeOutputDir": setting}});
        scratch.write(".qwen/settings.json", format!("\u{feff}// Mine\r\n{settings}"));
        scratch.write(&CHAT.replace(".qwen", folder), chained("r", 0, &[prompt()]));
        let with_variable = |home: Home, (name, value)| home.with_variable(name, scratch.path().join(value));
        let home = variable.into_iter().fold(Home::at(scratch.path()), with_variable);
        assert_eq!(Bridge::new(home).sessions().count(), 1, "{setting}");
    }
    for variable in ["QWEN_HOME", "QWEN_RUNTIME_DIR"] {
        let scratch = Scratch::new();
        scratch.write(&CHAT.replace(".qwen", "moved"), chained("r", 0, &[prompt()]));
        assert_eq!(Bridge::new(Home::at(scratch.path()).with_variable(variable, "~/moved")).sessions().count(), 1);
    }
}

#[test]
fn an_archived_session_keeps_its_children() {
    let home = Scratch::new();
    let child = child(&home, "a", None, ("completed", 9), &[prompt(), reply("A")]);
    home.write(&CHAT.replace("chats", "chats/archive"), chained("r", 0, &[prompt(), launch("a"), done("a")]));
    let session = home.read(child);
    assert_eq!((session.root().id.as_str(), session.agents.len()), ("s1", 2));
}

#[test]
fn bookkeeping_neither_moves_the_date_nor_makes_a_session() {
    let home = Scratch::new();
    let title = [system("custom_title", json!({"customTitle": "Renamed"}))];
    home.write(CHAT, chained("r", 0, &[prompt(), reply("Done.")]) + &chained("t", 9000, &title));
    home.write(&CHAT.replace("s1", "s2"), chained("t", 0, &title));
    let bridge = home.bridge();
    let rows = bridge.summarize(bridge.sessions(), &Default::default());
    assert_eq!(rows.iter().map(|row| (row.id.as_str(), row.updated_at)).collect::<Vec<_>>(), [("s1", at(1))]);
}

#[test]
fn sessions_are_found_where_an_env_file_puts_them() {
    let cases = [
        (".qwen/.env", "QWEN_RUNTIME_DIR=~/moved # Mine", 1),
        (".env", "\u{feff}export QWEN_HOME = \"~/moved\"\r\nOTHER=1\r\n", 1),
        (".env", "# QWEN_HOME=~/moved\nQWEN_HOME_OLD=~/moved", 0),
    ];
    for (file, text, count) in cases {
        let home = Scratch::new();
        home.write(file, text);
        home.write(&CHAT.replace(".qwen", "moved"), chained("r", 0, &[prompt()]));
        assert_eq!(home.bridge().sessions().count(), count, "{text}");
    }
}
