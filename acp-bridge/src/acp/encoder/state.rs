//! Encodes an agent's turns, the use of its context window, its cost and its mode.

use offshoot_sdk::event::TurnInfo;
use offshoot_sdk::{Agent, Mode};
use serde_json::{Value, json};

use super::pass::{EncodePass, metadata_only_update};
use crate::acp::json::without_nulls;

impl EncodePass<'_> {
    /// Sends the turns that are new or have changed. ACP has no update for them.
    pub fn send_turns(&mut self, agent: &Agent) {
        let sent = &mut self.sent(agent).turns;
        let changed = agent.turns.iter().enumerate().filter(|(index, turn)| sent.get(*index) != Some(turn));
        let changed: Vec<_> = changed.map(|(index, turn)| TurnInfo::new(index, *turn)).collect();
        if !changed.is_empty() {
            sent.clone_from(&agent.turns);
            self.send(agent, metadata_only_update(), json!({"turns": changed}), None);
        }
    }

    /// Sends the context window with the cost, and the mode, if they have changed. In the flat form the standard
    /// updates describe the root, so a child's values go in `_meta` alone.
    pub fn send_state(&mut self, agent: &Agent) {
        let has_session = self.form.native || agent.parent_id.is_none();
        if agent.context_window.is_some() || agent.reported_cost.is_some() {
            let state =
                without_nulls(json!({"contextWindow": agent.context_window, "reportedCost": agent.reported_cost}));
            let update = match agent.context_window {
                Some(window) if has_session => json!({
                    "sessionUpdate": "usage_update", "used": window.used, "size": window.size, "cost": agent.reported_cost,
                }),
                _ => metadata_only_update(),
            };
            if self.sent(agent).context_window.update(&state) {
                self.send(agent, update, json!({"state": state}), None);
            }
        }
        if let Some(mode) = &agent.mode {
            let state = json!({"mode": mode, "modes": agent.modes});
            let update = match (has_session, self.form.v2) {
                (false, _) => metadata_only_update(),
                (true, false) => json!({"sessionUpdate": "current_mode_update", "currentModeId": mode}),
                (true, true) => mode_option(mode, &agent.modes),
            };
            if self.sent(agent).mode.update(&state) {
                self.send(agent, update, json!({"state": state}), None);
            }
        }
    }
}

/// Version 2 states the mode as a configuration option. A replayed session cannot change its mode, so the current one
/// is the only choice.
fn mode_option(id: &str, modes: &[Mode]) -> Value {
    let name = modes.iter().find(|mode| mode.id == id).map_or(id, |mode| &mode.name);
    let option = json!({
        "configId": "mode", "name": "Mode", "category": "mode", "type": "select", "currentValue": id,
        "options": [{"value": id, "name": name}],
    });
    json!({"sessionUpdate": "config_option_update", "configOptions": [option]})
}
