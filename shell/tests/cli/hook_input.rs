//! Tests that `offshoot hook` never closes its input on a harness, and never waits long for one.

use std::io::Write;
use std::process::{Child, ChildStdin, Stdio};
use std::time::Duration;

use futures::executor::block_on_stream;
use offshoot_acp_bridge::hooks::{Delivery, Listener, Router};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::limits::MAX_LINE_BYTES;

use crate::support::Sandbox;

const BEGINNING: &str = r#"{"session_id": "s1", "hook_event_name": "UserPromptSubmit", "prompt": ""#;

struct RunningHook {
    process: Child,
    input: ChildStdin,
    listener: Listener,
    sandbox: Sandbox,
}

impl RunningHook {
    fn start() -> Self {
        let sandbox = Sandbox::new();
        let listener = Listener::bind(&Home::at(sandbox.home())).unwrap();
        let mut process = sandbox.command(&["hook", "claude"]).stdin(Stdio::piped()).spawn().unwrap();
        Self { input: process.stdin.take().unwrap(), process, listener, sandbox }
    }

    fn write(&mut self, text: &str) {
        self.input.write_all(text.as_bytes()).unwrap();
    }

    fn wait(&mut self) {
        assert!(self.process.wait().unwrap().success());
    }

    /// Closes the input. Returns what the listener gets, and the session that it is about.
    fn finish(mut self) -> (Delivery, String) {
        drop(self.input);
        assert!(self.process.wait().unwrap().success());
        let delivery = block_on_stream(self.listener).next().unwrap();
        let mut router = Router::new(&Bridge::new(Home::at(self.sandbox.home())));
        let session = router.route(&delivery, std::time::SystemTime::now().into()).unwrap().session_id;
        (delivery, session)
    }
}

#[test]
fn a_payload_that_takes_longer_than_the_idle_timeout_arrives() {
    let mut hook = RunningHook::start();
    hook.write(BEGINNING);
    for _ in 0..15 {
        hook.write("slow");
        std::thread::sleep(Duration::from_millis(100));
    }
    hook.write("\"}");
    assert_eq!(hook.finish().0.payload(), format!("{BEGINNING}{}\"}}", "slow".repeat(15)).as_bytes());
}

#[test]
fn a_payload_is_sent_although_the_input_stays_open() {
    let mut hook = RunningHook::start();
    hook.write(&format!("{BEGINNING}\"}}"));
    hook.wait();
    hook.write("\n");
    assert_eq!(hook.finish().0.loss(), None);
}

#[test]
fn a_payload_that_begins_after_the_command_has_returned_arrives() {
    let mut hook = RunningHook::start();
    hook.wait();
    let payload = format!("{BEGINNING}{}\"}}", "x".repeat(1 << 20));
    hook.write(&payload);
    assert!(hook.finish().0.payload() == payload.as_bytes());
}

#[test]
fn a_stalled_payload_is_a_loss_and_can_still_be_written() {
    let mut hook = RunningHook::start();
    hook.write(BEGINNING);
    hook.wait();
    hook.write(&"x".repeat(1 << 20));
    let (delivery, session) = hook.finish();
    assert_eq!((delivery.loss().unwrap().message.contains("only a part"), &*session), (true, "s1"));
}

#[test]
fn a_payload_over_the_limit_is_a_loss_and_is_read_to_its_end() {
    let mut hook = RunningHook::start();
    hook.write(BEGINNING);
    hook.write(&"x".repeat(MAX_LINE_BYTES + (8 << 20)));
    let (delivery, session) = hook.finish();
    assert_eq!((delivery.loss().unwrap().message.contains("larger than 32 MiB"), &*session), (true, "s1"));
}
