//! Runs the chat against a scripted agent: a prompt, a child's request for permission, and a resume after a restart.
//!
//! With the argument `agent`, this program is that agent.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use offshoot_acp_bridge::produce::{LaunchHandle, TranscriptWriter};
use offshoot_sdk::{Launch, Status, Tokens};
use serde_json::{Value, json};

fn main() {
    if std::env::args().nth(1).as_deref() == Some("agent") {
        return scripted_agent();
    }
    let home = tempfile::tempdir().unwrap();
    let mut chat = Chat::start(home.path(), &[]);
    chat.type_line("Tidy up");
    let asking = chat.wait_for(&["Sweep asks for permission: rm dust", "2. Allow", "Asking a helper."]);
    assert!(asking.contains("== Sweep: Needs input"), "{asking}");
    chat.type_line("2");
    // Only the files have the child's tokens and its reply.
    let done = chat.wait_for(&["? yes", "12 tokens", "Swept.", "All tidy."]);
    assert_each_text_is_there_once(&done);
    chat.finish();

    let mut chat = Chat::start(home.path(), &["--resume", "s1"]);
    assert_each_text_is_there_once(&chat.wait_for(&["12 tokens", "Swept.", "All tidy."]));
    chat.finish();
}

fn assert_each_text_is_there_once(screen: &str) {
    for text in ["> Tidy up", "Asking a helper.", "Swept.", "All tidy."] {
        assert_eq!(screen.matches(text).count(), 1, "{text} in {screen}");
    }
}

struct Chat {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Chat {
    fn start(home: &Path, flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_offshoot-acp-chat"));
        command.args(flags).arg(std::env::current_exe().unwrap()).arg("agent");
        command.env_clear().env("HOME", home).env("USERPROFILE", home).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn type_line(&mut self, line: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Returns the first screen that has all the texts. Heartbeats draw it again, so a failing test does not block.
    fn wait_for(&mut self, texts: &[&str]) -> String {
        let began = std::time::Instant::now();
        loop {
            let mut screen = String::new();
            while !screen.ends_with("the number of an option.\n") {
                assert_ne!(self.output.read_line(&mut screen).unwrap(), 0, "the chat has exited");
            }
            if texts.iter().all(|text| screen.contains(text)) {
                return screen;
            }
            assert!(began.elapsed().as_secs() < 60, "{texts:?} never appeared in {screen}");
        }
    }

    fn finish(mut self) {
        drop(self.process.stdin.take());
        std::io::copy(&mut self.output, &mut std::io::sink()).unwrap();
        assert!(self.process.wait().unwrap().success());
    }
}

fn send(mut message: Value) {
    message["jsonrpc"] = "2.0".into();
    println!("{message}");
}

fn update(update: Value) {
    send(json!({"method": "session/update", "params": {"sessionId": "s1", "update": update}}));
}

fn say(kind: &str, text: &str) {
    update(json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}}));
}

fn scripted_agent() {
    let mut messages = std::io::stdin().lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    while let Some(request) = messages.next() {
        let result = match request["method"].as_str().unwrap() {
            "initialize" => json!({"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}),
            "session/new" => json!({"sessionId": "s1"}),
            "session/load" => {
                say("user_message_chunk", "Tidy up");
                say("agent_message_chunk", "Asking a helper.");
                say("agent_message_chunk", "All tidy.");
                json!({})
            }
            _ => {
                play_turn(|| messages.next().unwrap());
                json!({"stopReason": "end_turn"})
            }
        };
        send(json!({"id": request["id"], "result": result}));
    }
}

fn play_turn(next_message: impl FnOnce() -> Value) {
    say("agent_message_chunk", "Asking a ");
    say("agent_message_chunk", "helper.");
    let mut launch = LaunchHandle::new("c1", Launch::new().agent_type("helper").description("Sweep").prompt("Sweep"));
    update(launch.preparing());
    update(launch.ready());
    let call = json!({"toolCallId": "c2", "title": "rm dust"});
    update(launch.of_child(json!({"sessionUpdate": "tool_call", "toolCallId": "c2", "title": "rm dust"})));
    let options = json!([
        {"optionId": "no", "name": "Reject", "kind": "reject_once"},
        {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
    ]);
    let params = json!({"sessionId": "s1", "toolCall": call, "options": options});
    send(json!({"id": 0, "method": "session/request_permission", "params": params}));
    assert_eq!(next_message()["result"]["outcome"]["optionId"], "yes");
    update(launch.result(Status::Completed, "Swept."));
    say("agent_message_chunk", "All tidy.");

    let project = PathBuf::from(std::env::var_os("HOME").unwrap()).join(".qwen/projects/app");
    let mut root = TranscriptWriter::create(project, "s1", "/app").unwrap();
    root.user("Tidy up").unwrap();
    root.assistant("Asking a helper.", "model", Tokens::new(1, 0, 0, 1)).unwrap();
    root.launch(&launch).unwrap();
    let mut child = root.child(&launch).unwrap();
    child.assistant("Swept.", "model", Tokens::new(5, 0, 0, 7)).unwrap();
    child.finish(Status::Completed).unwrap();
    root.launch_result(&launch, Status::Completed, "Swept.").unwrap();
    root.assistant("All tidy.", "model", Tokens::new(1, 0, 0, 1)).unwrap();
}
