//! Tests that `offshoot proxy` relays bytes, signals and exit statuses, records logs and leaves no process behind.
//! Shell scripts act as the agents.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use offshoot_acp_bridge::hooks::{Listener, Router};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::Reducer;

use crate::support::Sandbox;

const PROMPT: &str = r#"{"jsonrpc":"2.0","id":1,"method":"session/prompt","params":{"sessionId":"s1","prompt":[{"type":"text","text":"Go"}]}}"#;
const CHILD: &str = r#"{"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s1", "update": {"sessionUpdate": "subagent_update", "sessionId": "scout"}}}"#;
const ANSWER: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"stopReason":"end_turn"}}"#;

fn agent_script() -> String {
    format!("read prompt; echo Ready; echo '{CHILD}'; echo '{ANSWER}'")
}

/// Starts the proxy, and waits for the script's first line.
fn start(sandbox: &Sandbox, script: &str) -> (Child, String) {
    let mut command = sandbox.command(&["proxy", "--", "/bin/sh", "-c", script]);
    let mut proxy = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(proxy.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (proxy, line)
}

/// Every process of the agent holds the same standard error, so it closes only when all have ended.
fn assert_no_orphan(proxy: &mut Child) {
    let mut errors = proxy.stderr.take().unwrap();
    let (closed, has_closed) = std::sync::mpsc::channel();
    std::thread::spawn(move || closed.send(errors.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(has_closed.recv_timeout(std::time::Duration::from_secs(30)), Ok(true));
}

#[test]
fn every_byte_passes_both_ways_whatever_becomes_of_the_recording() {
    let sandbox = Sandbox::new();
    let mut bytes = b"\xef\xbb\xbf{\"cut\": \r\n\n\xff\xfe\0\0[[[\n".to_vec();
    bytes.extend((0..1 << 20).map(|n: u32| (n % 251) as u8));
    let input = sandbox.write("input", &bytes);
    for log in ["log.jsonl", "no/such/folder", "."] {
        let mut command = sandbox.command(&["proxy", "--record", log, "--", "/bin/cat"]);
        let output = command.stdin(std::fs::File::open(&input).unwrap()).output().unwrap();
        assert!(output.status.success() && output.stdout == bytes, "{log}");
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("cannot record"), log != "log.jsonl");
    }
}

#[test]
fn standard_error_and_the_exit_status_are_the_agents() {
    let sandbox = Sandbox::new();
    let output = sandbox.run(&["proxy", "--", "/bin/sh", "-c", "echo oops >&2; exit 7"], "");
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(7), &b"oops\n"[..]));
    for signal in [9, 15] {
        let output = sandbox.run(&["proxy", "--", "/bin/sh", "-c", &format!("kill -{signal} $$")], "");
        assert_eq!(output.status.signal(), Some(signal));
    }
    let missing = sandbox.run(&["proxy", "--", "no-such-agent"], "");
    assert!(String::from_utf8_lossy(&missing.stderr).contains("cannot start `no-such-agent`"));
    assert_eq!((missing.status.code(), sandbox.run(&["proxy"], "").status.code()), (Some(1), Some(2)));
}

#[test]
fn a_signal_reaches_the_agent() {
    let sandbox = Sandbox::new();
    for signal in ["TERM", "INT", "HUP"] {
        let (mut proxy, _) = start(&sandbox, &format!("trap 'exit 42' {signal}; echo up; while :; do sleep 1; done"));
        Command::new("/bin/sh").args(["-c", &format!("kill -s {signal} {}", proxy.id())]).status().unwrap();
        assert_eq!(proxy.wait().unwrap().code(), Some(42), "{signal}");
    }
}

#[test]
fn no_process_outlives_the_agent() {
    let (mut proxy, _) = start(&Sandbox::new(), "trap '' TERM; sleep 60 & echo up");
    assert!(proxy.wait().unwrap().success());
    assert_no_orphan(&mut proxy);
}

#[test]
fn no_process_outlives_a_killed_proxy() {
    let (mut proxy, _) = start(&Sandbox::new(), "trap '' TERM; sleep 60 & echo up; sleep 60");
    proxy.kill().unwrap();
    proxy.wait().unwrap();
    assert_no_orphan(&mut proxy);
}

#[test]
fn no_process_outlives_the_editor() {
    let (mut proxy, _) = start(&Sandbox::new(), "echo up; sleep 60");
    drop((proxy.stdin.take(), proxy.stdout.take()));
    assert_no_orphan(&mut proxy);
    assert_eq!(proxy.wait().unwrap().signal(), Some(15));
}

#[test]
fn no_process_outlives_an_editor_that_leaves_a_full_pipe() {
    let (mut proxy, _) = start(&Sandbox::new(), "echo up; sleep 60");
    // This is more than the agent's pipe holds, so the proxy is stuck in a write and never reads the end of its input.
    proxy.stdin.take().unwrap().write_all(&[b'\n'; 66 << 10]).unwrap();
    drop(proxy.stdout.take());
    assert_no_orphan(&mut proxy);
    assert_eq!(proxy.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_child_that_keeps_writing_does_not_keep_the_proxy_alive() {
    let (mut proxy, _) = start(&Sandbox::new(), "trap '' TERM; echo up; (while echo more; do :; done) & exit 3");
    std::io::copy(proxy.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
    assert_eq!(proxy.wait().unwrap().code(), Some(3));
}

#[test]
fn a_stopped_agent_ends_when_it_is_asked_to() {
    let (mut proxy, _) = start(&Sandbox::new(), "(kill -s STOP $$; echo stopped) & wait; sleep 60");
    Command::new("/bin/sh").args(["-c", &format!("kill {}", proxy.id())]).status().unwrap();
    assert_no_orphan(&mut proxy);
    assert_eq!(proxy.wait().unwrap().signal(), Some(15));
}

#[cfg(target_os = "linux")]
#[test]
fn an_agent_in_a_session_of_its_own_does_not_outlive_the_proxy() {
    for signal in ["TERM", "KILL"] {
        let (mut proxy, _) = start(&Sandbox::new(), "exec setsid sh -c 'sleep 60 & echo up; wait'");
        Command::new("/bin/sh").args(["-c", &format!("kill -s {signal} {}", proxy.id())]).status().unwrap();
        assert_no_orphan(&mut proxy);
        proxy.wait().unwrap();
    }
}

#[test]
fn a_stream_that_the_agent_closes_is_closed_for_the_editor() {
    let sandbox = Sandbox::new();
    let (mut proxy, _) = start(&sandbox, "echo up; exec >&-; read code; exit $code");
    proxy.stdout.as_mut().unwrap().read_to_end(&mut Vec::new()).unwrap();
    writeln!(proxy.stdin.as_ref().unwrap(), "7").unwrap();
    assert_eq!(proxy.wait().unwrap().code(), Some(7));

    let (mut proxy, _) = start(&sandbox, "exec <&-; echo up; sleep 60");
    let error = std::io::copy(&mut std::io::repeat(b'\n'), proxy.stdin.as_mut().unwrap()).unwrap_err();
    assert_eq!((error.kind(), proxy.try_wait().unwrap()), (std::io::ErrorKind::BrokenPipe, None));
    drop(proxy.stdout.take());
    assert_eq!(proxy.wait().unwrap().signal(), Some(15));
}

#[cfg(target_os = "linux")]
#[test]
fn an_agent_that_has_closed_its_output_does_not_outlive_the_editor() {
    let (mut proxy, _) = start(&Sandbox::new(), "echo up; exec >&-; sleep 60");
    proxy.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(proxy.wait().unwrap().signal(), Some(15));
}

#[test]
fn an_output_that_the_editor_closes_is_closed_for_the_agent() {
    let (mut proxy, _) = start(&Sandbox::new(), "while echo up; do :; done");
    let _input = proxy.stdin.take();
    drop(proxy.stdout.take());
    assert_eq!(proxy.wait().unwrap().signal(), Some(13));
}

#[test]
fn the_agent_inherits_ignored_signals() {
    let sandbox = Sandbox::new();
    let script = r#"trap '' HUP INT; exec "$0" proxy -- /bin/sh -c 'kill -s HUP $$; kill -s INT $$; exit 5'"#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_offshoot")]).env_clear().env("HOME", sandbox.home());
    assert_eq!(shell.output().unwrap().status.code(), Some(5));
}

#[test]
fn proxies_that_record_to_one_path_each_keep_their_traffic() {
    let sandbox = Sandbox::new();
    let read = |name| std::fs::read_to_string(sandbox.home().join(name)).unwrap_or_default();
    let args = ["proxy", "--record", "log.jsonl", "--", "/bin/cat"];
    let mut first = sandbox.command(&args).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    while !read("log.jsonl").contains("start") {
        assert_eq!(first.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    for (text, file) in [("second", "log.2.jsonl"), ("third", "log.3.jsonl")] {
        assert!(String::from_utf8_lossy(&sandbox.run(&args, text).stderr).contains(file));
    }
    writeln!(first.stdin.as_ref().unwrap(), "first").unwrap();
    first.wait().unwrap();
    for (text, file) in [("first", "log.jsonl"), ("second", "log.2.jsonl"), ("third", "log.3.jsonl")] {
        assert!(read(file).contains(text), "{file}");
    }
}

#[test]
fn the_recording_is_private_keeps_its_bytes_and_opens() {
    let sandbox = Sandbox::new();
    let log = sandbox.write("log.jsonl", "an older log that all may read");
    sandbox.text(&["proxy", "--record", "log.jsonl", "--", "/bin/sh", "-c", &agent_script()], &format!("{PROMPT}\n"));
    assert_eq!(log.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let after_time = |line: &str| {
        let (time, rest) = line.strip_prefix(r#"{"offshootAcpLog":1,"at":""#).unwrap().split_once("\",").unwrap();
        assert_eq!(time.parse::<offshoot_sdk::Timestamp>().unwrap().to_string(), time);
        rest.to_owned()
    };
    let expected = [
        r#""event":"start"}"#.to_owned(),
        format!(r#""from":"client","session":"s1","message":{PROMPT}}}"#),
        r#""from":"agent","text":"Ready"}"#.to_owned(),
        format!(r#""from":"agent","session":"s1","message":{CHILD}}}"#),
        format!(r#""from":"agent","session":"s1","message":{ANSWER}}}"#),
        r#""event":"exit","code":0}"#.to_owned(),
    ];
    assert_eq!(std::fs::read_to_string(&log).unwrap().lines().map(after_time).collect::<Vec<_>>(), expected);

    let session = sandbox.json(&["show", "log.jsonl"], "");
    assert_eq!((&session["agents"][0]["status"], &session["agents"][1]["id"]), (&"completed".into(), &"scout".into()));
    assert_eq!(session["agents"][0]["blocks"][0]["text"], "Go");
}

#[test]
fn a_listener_sees_the_session_while_it_runs() {
    let sandbox = Sandbox::new();
    let home = Home::at(sandbox.home());
    let mut deliveries = futures::executor::block_on_stream(Listener::bind(&home).unwrap());
    let (mut proxy, _) = start(&sandbox, &format!("echo up; {}; read more", agent_script()));
    writeln!(proxy.stdin.as_ref().unwrap(), "{PROMPT}").unwrap();

    let mut router = Router::new(&Bridge::new(home));
    let mut reducer = Reducer::new();
    while reducer.session().agents.len() < 2 {
        reducer.extend(router.route(&deliveries.next().unwrap(), std::time::SystemTime::now().into()).unwrap().events);
    }
    assert_eq!((reducer.session().id.as_str(), proxy.try_wait().unwrap()), ("s1", None));
    proxy.wait().unwrap();
}
