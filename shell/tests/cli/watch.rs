//! Tests of the text and JSON output of `offshoot watch` when it does not run in a terminal.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::AcpTap;
use offshoot_sdk::{Change, Patch, Reducer};
use serde_json::{Value, json};

use crate::support::Sandbox;

fn launch(ready: bool) -> Value {
    let input = json!({"subagent_type": "scout", "description": "Look around"});
    json!({"sessionUpdate": "tool_call", "toolCallId": "c1", "rawInput": input, "_meta": {"subagentSessionReady": ready}})
}

/// A running `watch` process and the lines of its output. Dropping it kills the process.
struct Watch(Child, std::sync::mpsc::Receiver<String>);

impl Watch {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut child = sandbox.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = std::sync::mpsc::channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, lines)
    }

    #[track_caller]
    fn wait_for_line(&self, text: &str) {
        while !self.1.recv_timeout(Duration::from_secs(30)).unwrap().contains(text) {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_pipe_gives_a_snapshot_and_patches_and_its_end_ends_no_agent() {
    let output = Sandbox::new().text(&["watch", "-", "--json"], &launch(false).to_string());
    let patches: Vec<Patch> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(matches!(patches[0].change, Change::Snapshot { .. }));
    let mut session = Reducer::new().session();
    for patch in patches {
        session.apply(patch).unwrap();
    }
    assert_eq!(session.root().launches[0].detail.label, "Creating…");
}

#[test]
fn without_a_terminal_each_change_is_a_line() {
    let sandbox = Sandbox::new();
    let mut watch = Watch::start(&sandbox, &["watch", "-"]);
    writeln!(watch.0.stdin.as_ref().unwrap(), "{}", launch(false)).unwrap();
    watch.wait_for_line("Look around  scout  Creating…");
    writeln!(watch.0.stdin.take().unwrap(), "{}", launch(true)).unwrap();
    watch.wait_for_line("Look around  scout  Running");
    watch.wait_for_line("1 subagent · 1 working");
    assert!(watch.0.wait().unwrap().success());
}

#[test]
fn a_log_is_followed_as_it_grows() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("log.jsonl", format!("{}\n", launch(false)));
    let watch = Watch::start(&sandbox, &["watch", "log.jsonl", "--json"]);
    watch.wait_for_line(r#""reason":"creating""#);
    writeln!(std::fs::File::options().append(true).open(path).unwrap(), "{}", launch(true)).unwrap();
    watch.wait_for_line("Sub-agent started: Look around");
}

#[test]
fn a_proxied_session_needs_no_files() {
    let sandbox = Sandbox::new();
    let mut tap = AcpTap::new(&Home::at(sandbox.home()));
    for session in ["other", "wanted-1"] {
        tap.client_sent(
            json!({"id": session, "method": "session/prompt", "params": {"sessionId": session}}).to_string().as_bytes(),
        );
        let update =
            json!({"method": "session/update", "params": {"sessionId": session, "update": launch(session != "other")}});
        tap.agent_sent(update.to_string().as_bytes());
    }
    let watch = Watch::start(&sandbox, &["watch", "wanted"]);
    let is_running = |line: String| line.contains("Look around") && line.contains("Running");
    let mut shown = false;
    for _ in 0..3000 {
        tap.flush();
        shown = watch.1.recv_timeout(Duration::from_millis(10)).is_ok_and(is_running);
        if shown {
            break;
        }
    }
    assert!(shown);
}

#[test]
fn what_cannot_be_read_is_an_error() {
    for (target, input, message) in [("nobody", "", "no file or session"), ("-", "banana\n", "no known record")] {
        let output = Sandbox::new().run(&["watch", target, "--json"], input);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}
