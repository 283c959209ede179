//! The agent's side of a launch: readiness is false while the child is set up, and true from then on.

use offshoot_acp_bridge::produce::{LaunchHandle, TranscriptWriter};
use offshoot_sdk::{Launch, Status, Tokens};
use serde_json::{Value, json};

fn send(update: Value) {
    println!(
        "{}",
        json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s1", "update": update}})
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let mut transcript = TranscriptWriter::create(folder.path(), "s1", "/work/app")?;

    let mut launch = LaunchHandle::new("call-1", Launch::new());
    send(launch.preparing());
    send(launch.started(Launch::new().description("Survey the tests").prompt("Count the tests.")));
    transcript.launch(&launch)?;

    let mut child = transcript.child(&launch)?;
    send(launch.ready());
    transcript.readiness(&launch)?;

    child.assistant("Twelve tests.", "small-model", Tokens::new(900, 0, 0, 40))?;
    send(launch.of_child(
        json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Twelve tests."}}),
    ));
    child.finish(Status::Completed)?;

    send(launch.result(Status::Completed, "Twelve tests."));
    transcript.launch_result(&launch, Status::Completed, "Twelve tests.")?;
    Ok(())
}
