//! Reads the values that a chat shows beside its input box: the use of the context window, the cost, the mode and
//! the model.

use super::Normalizer;
use super::wire::{RpcResult, Update, wire};
use crate::decode::Lazy;
use crate::event::AgentState;
use crate::ids::AgentId;
use crate::model::{ContextWindow, Mode, ReportedCost};

wire! {
    /// The `cost` of a `usage_update`.
    Cost { amount, currency }
    /// The `modes` or the `models` of a response that opens a session.
    ModeState { current_mode_id, available_modes, current_model_id }
    /// A configuration option.
    ConfigOption { category, current_value, options }
    /// A mode, a value of a configuration option, or a group of such values.
    Choice { id, value, name, description, options }
}

impl Normalizer {
    /// Handles a `usage_update`. Its tokens are those in the context window, not tokens spent.
    pub(super) fn on_usage_update(&mut self, agent: &AgentId, update: &Update<'_>) {
        let window = update.used.u64().zip(update.size.u64()).map(|(used, size)| ContextWindow::new(used, size));
        let cost: Cost<'_> = update.cost.object();
        let cost = cost.amount.f64().zip(cost.currency.filled());
        let cost = cost.map(|(amount, currency)| ReportedCost::new(amount, currency));
        self.emit_state(agent, AgentState::new().context_window(window).reported_cost(cost));
    }

    /// Emits the mode in `modes`, or else in the first configuration option whose category is `mode`. Also notes which
    /// model is selected.
    pub(super) fn read_settings(&mut self, agent: &AgentId, result: &RpcResult<'_>) {
        let option_for = |category: &str| {
            let mut options = result.config_options.items().into_iter().map(Lazy::object::<ConfigOption<'_>>);
            let option =
                options.find(|option| option.category.is(category) && option.current_value.filled().is_some())?;
            Some((option.current_value, option.options))
        };
        let listed_model = result.models.object::<ModeState<'_>>().current_model_id;
        if let Some(model) = option_for("model").map_or(listed_model, |(current, _)| current).filled() {
            self.select_model(agent, &model);
        }
        let ModeState { current_mode_id, available_modes, .. } = result.modes.object();
        let found =
            if current_mode_id.is_some() { Some((current_mode_id, available_modes)) } else { option_for("mode") };
        if let Some((current, available)) = found {
            let modes = available.is_some().then(|| modes_of(available));
            self.emit_state(agent, AgentState::new().mode(current.filled()).modes(modes));
        }
    }

    pub(super) fn emit_state(&mut self, agent: &AgentId, state: AgentState) {
        if state != AgentState::new() {
            self.emit(agent, state);
        }
    }
}

/// Reads a list of modes, or of groups of modes.
fn modes_of(list: Lazy<'_>) -> Vec<Mode> {
    let ungrouped = list.items().into_iter().flat_map(|item| match item.object::<Choice<'_>>().options {
        group if group.is_some() => group.items(),
        _ => vec![item],
    });
    let mode = |choice: Lazy<'_>| {
        let choice: Choice<'_> = choice.object();
        let id = choice.id.filled().or(choice.value.filled())?;
        let name = choice.name.filled().unwrap_or(id.clone());
        Some(Mode::new(id, name).description(choice.description.filled()))
    };
    ungrouped.filter_map(mode).collect()
}
