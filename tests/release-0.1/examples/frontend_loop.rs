//! Embeds the SDK in a frontend: ACP messages go in, patches come out, and a button comes alive.

use futures::executor::block_on_stream;
use offshoot_sdk::{Body, Change, Reducer, source};

/// What an agent sends. Any `AsyncBufRead` will do, such as its standard output.
const AGENT: &str = r#"
{"sessionUpdate":"tool_call","toolCallId":"c1","rawInput":{"description":"Survey"},"_meta":{"subagentSessionReady":false}}
{"sessionUpdate":"tool_call_update","toolCallId":"c1","_meta":{"subagentSessionReady":true}}
{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Twelve tests."},"_meta":{"parentToolCallId":"c1"}}
{"sessionUpdate":"tool_call_update","toolCallId":"c1","status":"completed"}
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A small buffer stands in for messages that come one by one.
    let agent = futures::io::BufReader::with_capacity(64, AGENT.as_bytes());
    let mut session = Reducer::new().session();
    for patch in block_on_stream(source::patches(source::from_reader(agent), Reducer::new())) {
        let patch = patch?;
        let redraw = match &patch.change {
            Change::Block { block, .. } => matches!(block.body, Body::Tool(_)),
            change => matches!(change, Change::Snapshot { .. }),
        };
        session.apply(patch)?;
        for tool in session.root().tools().filter(|_| redraw) {
            if let Some(detail) = &tool.detail {
                println!("[{}] opens {:?}", detail.label, tool.targets());
            }
        }
    }
    let child = session.open_launch(&session.id, "c1").ok_or("the child cannot be opened")?;
    println!("{}: {}", child.title, child.report.as_deref().unwrap_or_default());
    Ok(())
}
