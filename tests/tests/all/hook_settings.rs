//! Tests of how installing and uninstalling hooks edits a harness's settings files. The user's own text must be
//! preserved.

use offshoot_acp_bridge::harness::HookSettings;
use offshoot_acp_bridge::hooks::{HookCommand, HookState, SettingsEditor};
use offshoot_sdk::limits::MAX_SETTINGS_BYTES;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const OURS: &str = "/bin/app hook codex # app:v1";

fn editor_of(owner: &str, program: &str) -> SettingsEditor {
    let settings = HookSettings::new("/h/hooks.json").events(["SubagentStop"], 10).trust_file("/h/config.toml");
    SettingsEditor::new("codex", settings, HookCommand::new(owner, program).arg("hook"))
}

fn editor() -> SettingsEditor {
    editor_of("app", "/bin/app")
}

fn group(commands: &[&str]) -> Value {
    json!({"hooks": commands.iter().map(|line| json!({"type": "command", "command": line})).collect::<Value>()})
}

fn with_groups(groups: impl IntoIterator<Item = Value>) -> String {
    format!("{:#}\n", json!({"hooks": {"SubagentStop": Value::from_iter(groups)}}))
}

fn trusted(position: &str, hash: &str) -> String {
    format!("[hooks.state.\"/h/hooks.json:subagent_stop:{position}\"]\ntrusted_hash = \"{hash}\"\n")
}

#[test]
fn the_installed_entries_stay_as_they_are() {
    let installed = editor().install("", "").unwrap();
    let expected = r#"{
  "hooks": {
    "SubagentStop": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "/bin/app hook codex # app:v1",
            "timeout": 10
          }
        ]
      }
    ]
  }
}
"#;
    assert_eq!(installed.settings, expected);
    assert_eq!(
        installed.trust,
        trusted("0:0", "sha256:8244efe7b84f2efc224d7dc9b48f31191df46bfc8d758f5e200eb6412721d35d")
    );
    let removed = editor().uninstall(&installed.settings, &installed.trust).unwrap();
    assert_eq!((&*removed.settings, &*removed.trust), ("{}\n", ""));
}

#[test]
fn every_byte_of_the_users_survives_and_a_second_install_changes_nothing() {
    let tabs = "\u{feff}\r\n{\r\n\t\"z\" : 1.50e3 ,\r\n\t\"a\": \"\\u00e9\\ud83d\",\"z\":[ ]\r\n}\r\n\r\n";
    let one_line = r#"{"b":1,"hooks":{"Zed":[],"SubagentStop":[7,{"hooks":[{"command":"echo app:v1"}]}]},"a":2}"#;
    let deep = format!("{{\"deep\": {}{}}}", "[".repeat(5000), "]".repeat(5000));
    let commented = "\u{feff}# mine\r\nz = 'x' # why\r\n\r\n[a.b]\r\nc = 0x10\r\n# the end\r\n";
    for settings in [tabs, one_line, &deep, "{}", &with_groups([group(&["theirs"])])] {
        for trust in ["", commented, "hooks = { state = { x = { y = 1 } } }\n", "hooks.state.x.y = 1\n"] {
            let once = editor().install(settings, trust).unwrap();
            assert_eq!(editor().state(&once.settings, &once.trust).unwrap(), HookState::Installed, "{once:?}");
            for (before, after) in [(settings, &once.settings), (trust, &once.trust)] {
                assert!(!before.contains('\r') || !after.replace("\r\n", "").contains('\n'), "{after}");
            }
            let removed = editor().uninstall(&once.settings, &once.trust).unwrap();
            assert_eq!((&*removed.settings, &*removed.trust), (settings, trust));
        }
    }
    assert!(editor().install(tabs, "").unwrap().settings.contains("\r\n\t\"hooks\": {\r\n\t\t\"SubagentStop\": ["));
}

#[test]
fn ours_go_last_and_only_ours_are_trusted() {
    let theirs = trusted("0:0", "sha256:first");
    let installed = editor().install(&with_groups([group(&["first"]), group(&["untrusted"])]), &theirs).unwrap();
    let settings: Value = serde_json::from_str(&installed.settings).unwrap();
    assert_eq!(settings["hooks"]["SubagentStop"][2]["hooks"][0]["command"], OURS);
    assert!(installed.trust.starts_with(&theirs) && installed.trust.contains(":2:0"));
    assert_eq!(installed.trust.matches("trusted_hash").count(), 2);
}

#[test]
fn hooks_after_ours_keep_their_trust_also_if_the_uninstall_was_interrupted() {
    let after = json!({"matcher": "x", "hooks": [{"type": "command", "command": "after"}]});
    let hash = "sha256:a756109447eb316474cdd31a32c4b480c3384b1b6d4da8afa451d7cb49e80541";
    let settings = with_groups([group(&[OURS]), after.clone(), group(&["untrusted"])]);
    let installed = editor().install(&settings, &(trusted("1:0", hash) + "enabled = false\n")).unwrap();
    assert_eq!(installed.settings, settings);
    let removed = editor().uninstall(&settings, &installed.trust).unwrap();
    assert_eq!(removed.settings, with_groups([after, group(&["untrusted"])]));
    assert_eq!(removed.trust.trim(), trusted("0:0", hash) + "enabled = false");
    assert_eq!(editor().uninstall(&settings, &removed.trust).unwrap(), removed);
}

#[test]
fn a_hook_in_our_group_and_a_comment_on_our_entry_stay() {
    let trust = format!("# note\n{}{}", trusted("0:0", "ours"), trusted("0:1", "theirs"));
    let removed = editor().uninstall(&with_groups([group(&[OURS, "theirs"])]), &trust).unwrap();
    assert_eq!(removed.settings, with_groups([group(&["theirs"])]));
    assert_eq!(removed.trust, trusted("0:0", "theirs") + "# note\n");
}

#[test]
fn a_moved_program_is_mended_in_place_and_another_owner_is_left_alone() {
    let other = HookCommand::new("other", "/bin/app").arg("hook").line("codex", false);
    let settings = with_groups([group(&["/old/app hook codex # app:v0"]), group(&[&other]), group(&[OURS])]);
    assert_eq!(editor().state(&settings, "").unwrap(), HookState::Outdated);
    let mended = editor().install(&settings, "").unwrap();
    assert_eq!(mended.settings, with_groups([group(&[OURS]), group(&[&other])]));
    assert_eq!(editor().uninstall(&settings, "").unwrap().settings, with_groups([group(&[&other])]));
}

#[test]
fn the_state_tells_why_hooks_would_not_run() {
    let installed = editor().install("", "").unwrap();
    let switched_off = installed.settings.replacen('{', "{\"disableAllHooks\": true,", 1);
    for (settings, trust, state) in [
        ("{}", &*installed.trust, HookState::NotInstalled),
        (&installed.settings, "", HookState::Untrusted),
        (&installed.settings, &trusted("0:0", "sha256:stale"), HookState::Untrusted),
        (&installed.settings, &(installed.trust.clone() + "enabled = false\n"), HookState::Disabled),
        (&installed.settings, &(installed.trust.clone() + "[features]\nhooks = false\n"), HookState::Disabled),
        (&installed.settings, &("features.codex_hooks = false\n".to_owned() + &installed.trust), HookState::Disabled),
        (&installed.settings, &("features.hooks = true\n".to_owned() + &installed.trust), HookState::Installed),
        (&switched_off, &installed.trust, HookState::Disabled),
    ] {
        assert_eq!(editor().state(settings, trust).unwrap(), state);
    }
}

#[test]
fn settings_that_are_not_understood_are_refused() {
    for (settings, trust, message) in [
        ("{\n// why\n}", "", "/h/hooks.json is not valid JSON: key must be a string at line 2"),
        ("[]", "", "does not hold a JSON object"),
        (r#"{"hooks": []}"#, "", "has a `hooks` that is not an object"),
        (r#"{"hooks": {"SubagentStop": {}}}"#, "", "has a `hooks.SubagentStop` that is not a list"),
        (r#"{"hooks": {}, "hooks": {}}"#, "", "has `hooks` twice"),
        (r#"{"hooks": {"Stop": [], "Stop": []}}"#, "", "has `hooks.Stop` twice"),
        (&" ".repeat(MAX_SETTINGS_BYTES + 1), "", "is larger than 4 MiB"),
        ("", "a = 1\nb =", "at line 2; it was left as it is"),
        ("", "hooks = true", "/h/config.toml has a `hooks` that is not a table"),
    ] {
        let error = editor().install(settings, trust).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_windows_path_is_quoted_for_its_shell() {
    let line = |program, powershell| HookCommand::new("app", program).line("codex", powershell);
    assert_eq!(line(r"C:\Users\A B\app.exe", false), "'C:/Users/A B/app.exe' codex # app:v1");
    assert_eq!(line(r"C:\Users\O'B\app.exe", true), "& 'C:/Users/O''B/app.exe' codex # app:v1");
    assert_eq!(line(r"C:\app.exe", true), "C:/app.exe codex # app:v1");
}

#[test]
fn an_entry_that_is_quoted_for_bash_is_rewritten_for_powershell() {
    let editor = |powershell| {
        let settings = HookSettings::new("/h/settings.json").events(["SubagentStop"], 10).powershell(powershell);
        SettingsEditor::new("claude", settings, HookCommand::new("app", r"C:\Users\José\app.exe").arg("hook"))
    };
    let for_bash = with_groups([group(&["'C:/Users/José/app.exe' hook claude # app:v1"])]);
    let for_powershell = with_groups([group(&["& 'C:/Users/José/app.exe' hook claude # app:v1"])]);
    assert_eq!(editor(true).state(&for_bash, "").unwrap(), HookState::Outdated);
    assert_eq!(editor(true).install(&for_bash, "").unwrap().settings, for_powershell);
    assert_eq!(editor(false).install(&for_powershell, "").unwrap().settings, for_bash);
}

#[cfg(unix)]
#[test]
fn a_shell_reads_back_every_word() {
    let word = "it's \"a\" $HOME `id` \\ # * é\n;";
    let line = HookCommand::new("a\nb", "printf").arg("%s|").arg(word).arg("").line("codex", false);
    let output = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{word}||codex|"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_settings_are_refused_or_end_up_installed(
        edits in prop::collection::vec((any::<prop::sample::Index>(), r#"[ \n,:"\[\]{}a1é=.#]?"#), 1..4),
        in_trust: bool,
    ) {
        let mut files = editor().install(&with_groups([group(&[OURS, "a"]), group(&[OURS])]), "").unwrap();
        let text = if in_trust { &mut files.trust } else { &mut files.settings };
        for (index, replacement) in edits {
            let (at, old) = text.char_indices().nth(index.index(text.chars().count())).unwrap();
            text.replace_range(at..at + old.len_utf8(), &replacement);
        }
        if let Ok(installed) = editor().install(&files.settings, &files.trust) {
            prop_assert_eq!(editor().state(&installed.settings, &installed.trust).unwrap(), HookState::Installed);
            let removed = editor().uninstall(&installed.settings, &installed.trust).unwrap();
            prop_assert_eq!(editor().state(&removed.settings, &removed.trust).unwrap(), HookState::NotInstalled);
        }
    }
}

fn editor_with_comments() -> SettingsEditor {
    let settings = HookSettings::new("/h/s.json").events(["Stop"], 10).timeouts_in_milliseconds().allows_comments();
    SettingsEditor::new("mine", settings, HookCommand::new("app", "/bin/app"))
}

#[test]
fn comments_survive_installing_and_uninstalling() {
    let editor = editor_with_comments();
    for before in [
        "// Mine, \"all\" {mine}\n{\n  // Dark, é\n  \"theme\": \"a//b\" // last, really\n}\n/* end */\n",
        "{\r\n  \"a\" /* k */ : 1 /* , */,\r\n  \"hooks\": {\r\n    // none yet\r\n  }\r\n}\r\n",
        "{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": []} // mine\n    ]\n  }\n}",
        "\u{feff}{ // nothing\n}",
    ] {
        let installed = editor.install(before, "").unwrap().settings;
        assert!(installed.replace(' ', "").contains("\"timeout\":10000"), "{installed}");
        assert_eq!(editor.state(&installed, "").unwrap(), HookState::Installed, "{installed}");
        assert_eq!(editor.uninstall(&installed, "").unwrap().settings, before, "{installed}");
    }
    let installed = editor.install("{\n  \"a\": 1 // about a\n}\n", "").unwrap().settings;
    assert!(installed.starts_with("{\n  \"a\": 1, // about a\n  \"hooks\": {\n"), "{installed}");
    assert!(editor.install("// only this", "").unwrap().settings.starts_with("// only this\n{\n"));
}

#[test]
fn a_comment_beside_a_removed_hook_stays() {
    let text = "{\"hooks\": {\"Stop\": [\n// theirs\n{\"hooks\": [{\"command\": \"x # app:v1\"}]}, {\"hooks\": []}]}}";
    let removed = editor_with_comments().uninstall(text, "").unwrap().settings;
    assert_eq!(removed, "{\"hooks\": {\"Stop\": [\n// theirs\n {\"hooks\": []}]}}");
}

#[test]
fn what_the_harness_would_not_read_is_refused() {
    assert!(editor().install("{} // Codex allows no comment", "").is_err());
    assert!(editor_with_comments().install("{\"a\": 1,}", "").is_err());
}

#[test]
fn an_own_file_is_written_whole_and_another_programs_is_left_alone() {
    let editor_for = |program| {
        let settings = HookSettings::own_file("/h/hooks", "sh", |hook| format!("{}\n", hook.posix_line));
        SettingsEditor::new("mine", settings, HookCommand::new("app", program))
    };
    let editor = editor_for("/bin/app");
    let installed = editor.install("", "").unwrap().settings;
    assert_eq!(installed, "/bin/app mine # app:v1\n");
    assert_eq!(editor.state(&installed.replace('\n', "\r\n"), "").unwrap(), HookState::Installed);
    assert_eq!(editor_for("/opt/app").state(&installed, "").unwrap(), HookState::Outdated);
    assert_eq!(editor.uninstall(&installed, "").unwrap().settings, "");
    assert!(editor.install("echo theirs", "").is_err());
    assert_eq!(editor.uninstall("echo theirs", "").unwrap().settings, "echo theirs");
    assert_eq!(editor.state("echo theirs", "").unwrap(), HookState::NotInstalled);
}

#[test]
fn a_policy_in_another_file_disables_installed_hooks() {
    let settings = HookSettings::new("/h/s.json").events(["Stop"], 10).disabled_by("/etc/policy.json", "onlyOurs");
    let editor = SettingsEditor::new("mine", settings, HookCommand::new("app", "/bin/app"));
    assert_eq!(editor.state(&editor.install("", "").unwrap().settings, "").unwrap(), HookState::Disabled);
}
