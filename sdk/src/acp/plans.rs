//! Reads an agent's plans. ACP allows several at a time, each with an id. The one that changed last is shown.

use super::Normalizer;
use super::dialect::plan_step_id;
use super::wire::wire;
use crate::decode::Lazy;
use crate::ids::AgentId;
use crate::model::{Plan, PlanEntry};

/// The most plans of one agent that are remembered. Agents keep one or two.
const MAX_PLANS: usize = 16;

wire! {
    /// The `plan` of a `plan_update`, or one of its entries.
    WirePlan { plan_id, entries, content, text, status, meta: "_meta" }
}

/// An agent's plans with their ids. The last is the one that is shown.
pub(super) type Plans = Vec<(Option<String>, Plan)>;

impl Normalizer {
    /// Handles a `plan` update, which has only entries.
    pub(super) fn on_plan(&mut self, agent: &AgentId, entries: Lazy<'_>) {
        self.show_plan(agent, None, plan_of(entries));
    }

    pub(super) fn on_plan_update(&mut self, agent: &AgentId, plan: Lazy<'_>) {
        let sent: WirePlan<'_> = plan.object();
        let markdown = sent.content.str().or_else(|| sent.text.str()).map(Into::into);
        self.show_plan(agent, sent.plan_id.filled().map(Into::into), Plan { markdown, ..plan_of(sent.entries) });
    }

    /// Removes a plan. If it was the one shown, the previous plan takes its place. An unknown id is ignored.
    pub(super) fn on_plan_removed(&mut self, agent: &AgentId, id: Lazy<'_>) {
        let id = id.filled();
        let plans = &mut self.turn(agent).plans;
        let is_removed = |(known, _): &(Option<String>, Plan)| id.is_none() || known.as_deref() == id.as_deref();
        let was_shown = plans.last().is_some_and(is_removed);
        plans.retain(|plan| !is_removed(plan));
        if was_shown {
            let previous = plans.last().map(|(_, plan)| plan.clone());
            self.emit(agent, previous.unwrap_or_default());
        }
    }

    fn show_plan(&mut self, agent: &AgentId, id: Option<String>, plan: Plan) {
        let plans = &mut self.turn(agent).plans;
        plans.retain(|(known, _)| *known != id);
        if plans.len() == MAX_PLANS {
            plans.remove(0);
        }
        plans.push((id, plan.clone()));
        self.emit(agent, plan);
    }
}

fn plan_of(entries: Lazy<'_>) -> Plan {
    let step = |entry: Lazy<'_>| {
        let entry: WirePlan<'_> = entry.object();
        Some(
            PlanEntry::new(entry.content.str()?, entry.status.str().unwrap_or("pending".into()))
                .id(plan_step_id(entry.meta)),
        )
    };
    Plan::new(entries.items().into_iter().filter_map(step))
}
