//! Tests of `offshoot hooks`, which edits the harnesses' settings, and of `offshoot hook`, which the installed hooks
//! run.

use std::fs;
use std::process::Stdio;

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::Listener;
use serde_json::{Value, json};

use crate::support::Sandbox;

const SETTINGS: &str =
    "{\n    \"z\": 1,\n    \"hooks\": {\n        \"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}]\n    }\n}\n";

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.home().join(name)).unwrap()
}

fn states(sandbox: &Sandbox) -> Vec<Value> {
    let status = sandbox.json(&["hooks", "status"], "");
    status["harnesses"].as_array().unwrap().iter().map(|report| json!([report["harness"], report["state"]])).collect()
}

#[test]
fn install_says_what_it_did_and_uninstall_undoes_it() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/hooks.json", SETTINGS);
    assert!(sandbox.text(&["hooks", "install", "--dry-run"], "").contains("would write trust entries"));
    assert_eq!(sandbox.home().join(".codex").read_dir().unwrap().count(), 1);
    assert_eq!(states(&sandbox), [json!(["codex", "notInstalled"])]);
    assert!(sandbox.text(&["hooks", "install"], "").contains("wrote trust entries for these hooks alone"));
    assert_eq!(states(&sandbox), [json!(["codex", "installed"])]);
    assert_eq!(sandbox.json(&["hooks", "install"], "")["harnesses"][0]["changed"], json!([]));
    sandbox.text(&["hooks", "uninstall"], "");
    assert_eq!([read(&sandbox, ".codex/hooks.json"), read(&sandbox, ".codex/config.toml")], [SETTINGS, ""]);
    assert!(!sandbox.home().join(".claude").exists());
}

#[test]
fn a_broken_file_stops_its_own_harness_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", SETTINGS);
    sandbox.write(".codex/hooks.json", SETTINGS);
    sandbox.write(".codex/config.toml", "model = ");
    let output = sandbox.run(&["hooks", "install"], "");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("config.toml is not valid TOML"));
    assert_eq!([read(&sandbox, ".codex/hooks.json"), read(&sandbox, ".codex/config.toml")], [SETTINGS, "model = "]);
    assert!(read(&sandbox, ".claude/settings.json").contains("hook claude"));
}

#[test]
fn an_old_claude_code_gets_only_the_events_that_it_knows() {
    let sandbox = Sandbox::new();
    for (release, knows) in [("2.1.50", false), ("2.1.358", true), ("2.0.60", false)] {
        sandbox.write(".claude/projects/p/s.jsonl", json!({"type": "user", "version": release}).to_string() + "\n");
        sandbox.text(&["hooks", "install"], "");
        let settings = read(&sandbox, ".claude/settings.json");
        assert_eq!((settings.contains("StopFailure"), settings.contains("SubagentStart")), (knows, true));
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let target = sandbox.write("dotfiles/hooks.json", SETTINGS);
    let folder = sandbox.home().join("a:b");
    fs::create_dir(&folder).unwrap();
    symlink("../dotfiles/hooks.json", folder.join("hooks.json")).unwrap();
    symlink("../dotfiles/later.toml", folder.join("config.toml")).unwrap();
    for (mode, succeeds) in [(0o444, false), (0o640, true)] {
        fs::set_permissions(&target, fs::Permissions::from_mode(mode)).unwrap();
        let output = sandbox.command(&["hooks", "install"]).env("CODEX_HOME", &folder).output().unwrap();
        assert_eq!(output.status.success(), succeeds);
        assert_eq!(read(&sandbox, "dotfiles/hooks.json").contains("hook codex"), succeeds);
        assert_eq!(sandbox.home().join("dotfiles").read_dir().unwrap().count(), 1 + usize::from(succeeds));
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    assert!(folder.read_dir().unwrap().all(|entry| entry.unwrap().path().is_symlink()));
    assert!(read(&sandbox, "dotfiles/later.toml").contains("a:b/hooks.json:stop:1:0"));
}

#[test]
fn a_hard_link_to_the_settings_stays_the_same_file() {
    let sandbox = Sandbox::new();
    let settings = sandbox.write(".claude/settings.json", SETTINGS);
    fs::hard_link(settings, sandbox.home().join("dotfile.json")).unwrap();
    sandbox.text(&["hooks", "install"], "");
    assert!(read(&sandbox, "dotfile.json").contains("hook claude"));
    assert_eq!(states(&sandbox), [json!(["claude", "installed"])]);
    sandbox.text(&["hooks", "uninstall"], "");
    assert_eq!([read(&sandbox, "dotfile.json"), read(&sandbox, ".claude/settings.json")], [SETTINGS; 2]);
    assert_eq!(sandbox.home().join(".claude").read_dir().unwrap().count(), 1);
}

#[test]
fn the_entries_of_release_0_1_are_upgraded_in_place_or_removed() {
    for (harness, file) in [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")] {
        let sandbox = Sandbox::new();
        let line = format!("'/old place/offshoot' hook {harness} # offshoot:v1");
        let ours = json!({"hooks": [{"type": "command", "command": line, "timeout": 10}]});
        let theirs = json!({"hooks": [{"type": "command", "command": "mine"}]});
        let after = |action| {
            sandbox.write(file, json!({"hooks": {"Stop": [ours, theirs]}}).to_string());
            assert_eq!(states(&sandbox), [json!([harness, "outdated"])]);
            let outcome = sandbox.json(&["hooks", action], "");
            let settings: Value = serde_json::from_str(&read(&sandbox, file)).unwrap();
            (settings["hooks"]["Stop"].clone(), outcome["harnesses"][0]["command"].clone())
        };
        let (groups, command) = after("install");
        assert_eq!(groups, json!([{"hooks": [{"type": "command", "command": command, "timeout": 10}]}, theirs]));
        assert_eq!(after("uninstall").0, json!([theirs]));
    }
}

#[test]
fn a_killed_install_loses_nothing() {
    let sandbox = Sandbox::new();
    let files = [(".codex/hooks.json", SETTINGS), (".codex/config.toml", "model = 'mine'\n")];
    let reset = || {
        for (name, text) in files {
            sandbox.write(name, text);
        }
    };
    reset();
    let started = std::time::Instant::now();
    sandbox.text(&["hooks", "install"], "");
    let duration = started.elapsed();
    let installed = files.map(|(name, _)| read(&sandbox, name));
    for step in 0..40 {
        reset();
        let mut install = sandbox.command(&["hooks", "install"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * step / 40);
        install.kill().unwrap();
        install.wait().unwrap();
        for ((name, before), after) in files.iter().zip(&installed) {
            assert!([before, &**after].contains(&&*read(&sandbox, name)));
        }
    }
}

fn assert_silent(sandbox: &Sandbox, args: &[&str], payload: &str) {
    let output = sandbox.run(args, payload);
    assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]), "{args:?}");
}

#[test]
fn a_hook_is_silent_whatever_it_is_given() {
    let sandbox = Sandbox::new();
    for args in [&["hook"][..], &["hook", "claude"], &["hook", "--what"], &["hook", "nobody", "more"]] {
        assert_silent(&sandbox, args, "{");
    }
    let mut never_closed = sandbox.command(&["hook", "claude"]).stdin(Stdio::piped()).spawn().unwrap();
    let _input = never_closed.stdin.take();
    assert!(never_closed.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn the_installed_command_reaches_a_listener_from_a_folder_with_spaces() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home().join("A B's $bin");
    fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_offshoot"), folder.join("offshoot")).unwrap();
    sandbox.command(&["hooks", "install", "--harness", "codex"]).env("PATH", &folder).output().unwrap();
    let settings: Value = serde_json::from_str(&read(&sandbox, ".codex/hooks.json")).unwrap();
    let line = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(line.contains("A B"), "{line}");

    let mut deliveries = futures::executor::block_on_stream(Listener::bind(&Home::at(sandbox.home())).unwrap());
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", line]).env_clear().env("HOME", sandbox.home()).env("OFFSHOOT_TERMINAL_ID", "tab 1");
    assert!(shell.stdin(fs::File::open(sandbox.write("payload", "{}")).unwrap()).status().unwrap().success());
    let delivery = deliveries.next().unwrap();
    assert_eq!((delivery.payload(), delivery.terminal_id()), (&b"{}"[..], Some("tab 1")));
}

#[cfg(unix)]
#[test]
fn a_hung_listener_holds_up_no_hook_and_a_dead_one_is_cleared_away() {
    use std::io::BufRead;
    let sandbox = Sandbox::new();
    let mut serve = sandbox.command(&["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(serve.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let listeners = || sandbox.json(&["hooks", "status"], "")["listeners"].clone();
    assert!((0..500).any(|_| listeners() == 1));
    std::process::Command::new("sh").args(["-c", &format!("kill -STOP {}", serve.id())]).status().unwrap();
    assert_silent(&sandbox, &["hook", "claude"], &"x".repeat(4 << 20));
    let while_hung = listeners();
    serve.kill().unwrap();
    serve.wait().unwrap();
    assert_eq!(while_hung, 1);
    assert_silent(&sandbox, &["hook", "claude"], "{}");
    assert_eq!(sandbox.home().join(".offshoot/listeners").read_dir().unwrap().count(), 0);
}
