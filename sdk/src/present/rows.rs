//! Flattens a session's tree into rows for display. There is one row for each agent, and one for each launch that has
//! no child.

use foldhash::HashMap;

use crate::ids::AgentId;
use crate::model::{Agent, AgentKind, ChildlessLaunch, Detail, Session};

/// One row of a displayed tree: an agent, or a launch that has no child.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The depth in the tree. The root has depth 0.
    pub depth: usize,
    /// Whether this is the last row among its siblings.
    pub is_last: bool,
    /// The title to display.
    pub title: &'a str,
    /// The reason why the row cannot be opened, such as "Creating…", or else the agent's localized status. The label is
    /// empty for a launch that is not disabled but whose child the source does not include.
    pub label: &'a str,
    /// The agent, or `None` if the row is a launch. Check [`Agent::can_open`] before opening the agent.
    pub agent: Option<&'a Agent>,
    /// The launch, or `None` if the row is an agent.
    pub launch: Option<&'a ChildlessLaunch>,
}

impl<'a> Row<'a> {
    fn for_agent(agent: &'a Agent, depth: usize) -> Self {
        let label = agent.detail.as_ref().and_then(disabled_label).unwrap_or(&agent.status_label);
        Self { depth, is_last: false, title: &agent.title, label, agent: Some(agent), launch: None }
    }

    fn for_launch(launch: &'a ChildlessLaunch, depth: usize) -> Self {
        let label = disabled_label(&launch.detail).unwrap_or_default();
        Self { depth, is_last: false, title: &launch.title, label, agent: None, launch: Some(launch) }
    }
}

fn disabled_label(detail: &Detail) -> Option<&str> {
    (!detail.enabled).then_some(&detail.label)
}

impl Session {
    /// Returns the rows of the tree, depth first from the root, with siblings in launch order. Housekeeping agents are
    /// left out.
    ///
    /// ```
    /// use offshoot_sdk::{Normalizer, Reducer};
    ///
    /// let launch = r#"{"sessionUpdate": "tool_call", "toolCallId": "c1", "_meta": {"subagentSessionReady": false}}"#;
    /// let mut reducer = Reducer::new();
    /// reducer.extend(Normalizer::new().push(launch));
    /// let session = reducer.session();
    /// assert!(session.rows().map(|row| (row.depth, row.label)).eq([(0, "Running"), (1, "Creating…")]));
    /// ```
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows_where(|agent| agent.kind != AgentKind::Housekeeping)
    }

    /// Like [`rows`](Self::rows), but includes the agents for which `shown` returns true.
    ///
    /// If an agent is left out, its descendants are left out too. The root is always included.
    pub fn rows_where(&self, mut shown: impl FnMut(&Agent) -> bool) -> impl Iterator<Item = Row<'_>> {
        let mut children: HashMap<&AgentId, Vec<&Agent>> = HashMap::default();
        for agent in &self.agents {
            if let Some(parent) = &agent.parent_id
                && shown(agent)
            {
                children.entry(parent).or_default().push(agent);
            }
        }
        let mut stack = vec![Row { is_last: true, ..Row::for_agent(self.root(), 0) }];
        std::iter::from_fn(move || {
            let row = stack.pop()?;
            let Some(parent) = row.agent else { return Some(row) };
            let launches = parent.launches.iter().map(|launch| (launch.order, Row::for_launch(launch, row.depth + 1)));
            let agents = children.remove(&parent.id).into_iter().flatten();
            let mut child_rows: Vec<_> =
                launches.chain(agents.map(|child| (child.order, Row::for_agent(child, row.depth + 1)))).collect();
            child_rows.sort_by_key(|(order, _)| *order);
            // Push in reverse, so that the first child is the next row to be popped.
            for (index_from_end, (_, child_row)) in child_rows.into_iter().rev().enumerate() {
                stack.push(Row { is_last: index_from_end == 0, ..child_row });
            }
            Some(row)
        })
    }
}
