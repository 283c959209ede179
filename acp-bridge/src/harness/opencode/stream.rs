//! Decodes the output of `opencode run --format json`. It has the root's finished parts, and no prompt, no message and
//! no last record.

use offshoot_sdk::decode::parse;
use offshoot_sdk::event::SessionInfo;
use offshoot_sdk::{DiagnosticKind, EventKind, Source};

use super::agent::AgentDecoder;
use super::launches::Launches;
use super::records::{Part, StreamLine};
use crate::harness::{Decoder, Output};

pub(super) struct StreamDecoder {
    agent: AgentDecoder,
    launches: Launches,
}

impl Default for StreamDecoder {
    fn default() -> Self {
        Self { agent: AgentDecoder::new("", true, Source::Stream), launches: Launches::default() }
    }
}

impl Decoder for StreamDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: StreamLine<'_> = parse(record)?;
        let part: Part<'_> = line.part.object();
        let agent = &mut self.agent;
        agent.context.at = line.timestamp.time();
        let starts_turn = agent.session_id.is_empty() || agent.requests.is_turn_over;
        if let Some(id) = line.session_id.filled().filter(|_| agent.session_id.is_empty()) {
            agent.emit(SessionInfo::new().id(&*id), out);
            agent.session_id = id.into();
        }
        if line.r#type.is("error") {
            agent.on_error(line.error, out);
        } else if let Some((id, message)) = part.id.filled().zip(part.message_id.filled()) {
            if agent.message.id != message {
                if starts_turn {
                    agent.emit(EventKind::TurnStarted, out);
                }
                agent.on_unseen_reply(&message, out);
            }
            // Without its message, a part has no time but the line's.
            agent.message.created = line.timestamp.time();
            agent.on_part(&id, &part, &mut self.launches, out);
            if part.r#type.is("step-finish") {
                agent.on_finish(part.reason, out);
            }
        } else {
            let kind = line.r#type.str().unwrap_or_default();
            out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`"));
        }
        Ok(())
    }
}
