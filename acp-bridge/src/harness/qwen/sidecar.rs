//! Decodes a Qwen Code child's sidecar, the `.meta.json` file beside its transcript. The sidecar gives the child's
//! parent, launch, type and status.

use offshoot_sdk::event::{AgentInfo, Link, StatusReport};
use offshoot_sdk::{AgentId, Event, EventKind, Source};

use super::layout::agent_file;
use super::records::{AgentMeta, parse_status};
use super::state::QwenDecoder;
use crate::harness::{Decoder, Output};

/// Holds the agent id from the file's name. If the sidecar has a different id, this one becomes an alias.
pub(super) struct MetaFileDecoder(pub AgentId);

impl Decoder for MetaFileDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let meta: AgentMeta<'_> = serde_json::from_slice(record)?;
        let agent = meta.agent_id.filled().map_or(self.0.clone(), AgentId::from);
        let mut emit = |at, kind: EventKind| out.emit(Event::new(&agent, kind).source(Source::Sidecar).at(at));
        let created = meta.created_at.time();
        if agent != self.0 {
            emit(created, EventKind::Alias { alias: self.0.clone() });
        }
        let model = meta.model.filled().or_else(|| meta.persisted_cli_flags.object::<AgentMeta<'_>>().model.filled());
        let info = AgentInfo::new().agent_type(meta.agent_type.filled()).description(meta.description.filled());
        emit(created, info.model(model).background(meta.is_backgrounded.bool()).into());
        let parent = meta.parent_agent_id.filled().map_or(AgentId::root(), AgentId::from);
        emit(created, Link::new(parent).call(meta.tool_use_id.filled()).into());
        if let Some(status) = meta.status.str().and_then(|status| parse_status(&status)) {
            emit(
                meta.last_updated_at.time().or(created),
                StatusReport::new(status).message(meta.last_error.filled()).into(),
            );
        }
        if let Some(folder) = out.path().parent() {
            out.read_lines(agent_file(folder, &agent, "jsonl"), QwenDecoder::of_child(agent));
        }
        Ok(())
    }
}
