//! Expands the demo's JSON scripts into a timeline of file writes and hook calls. The harnesses' record formats are
//! described only in those scripts, not in Rust code.
//!
//! A script is a series of JSON objects:
//!
//! - `{"role": NAME, "like": [ROLE…], …}` defines a role: a named set of variables, which inherits from other roles.
//! - `{"define": NAME, "steps": [STEP…]}` defines a named series of steps.
//! - Any other object is a step. `do` names a definition or a built-in action (`append`, `write` or `hook`), `at` is
//!   the delay in seconds, and `as` names a role. The other keys become variables.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::template::{Variables, fill};

const SCRIPTS: &[&str] = &[
    include_str!("../../demo/claude.json"),
    include_str!("../../demo/codex.json"),
    include_str!("../../demo/qwen.json"),
    include_str!("../../demo/earlier.json"),
    include_str!("../../demo/team.json"),
    include_str!("../../demo/checkout.json"),
];

/// An action that runs `at` seconds after the demo starts. A negative time means that it happened before the start.
pub struct TimedAction {
    pub at: f64,
    pub action: DemoAction,
    pub data: Value,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum DemoAction {
    Append { path: String },
    Write { path: String },
    Hook { harness: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ScriptItem {
    Role {
        role: String,
        #[serde(default)]
        like: Vec<String>,
        #[serde(flatten)]
        variables: Variables,
    },
    Definition {
        define: String,
        steps: Vec<Value>,
    },
    Step(Value),
}

#[derive(Deserialize)]
struct ScriptStep {
    #[serde(rename = "do")]
    name: String,
    #[serde(default)]
    at: f64,
    #[serde(rename = "as")]
    role: Option<String>,
    #[serde(flatten)]
    variables: Variables,
}

#[derive(Default)]
struct ScriptDefinitions {
    roles: HashMap<String, Variables>,
    definitions: HashMap<String, Vec<Value>>,
}

/// Returns the actions of all scripts, sorted by time.
pub fn timeline() -> Result<Vec<TimedAction>> {
    let mut script = ScriptDefinitions::default();
    let mut timeline = Vec::new();
    let items = SCRIPTS.iter().flat_map(|text| serde_json::Deserializer::from_str(text).into_iter());
    for (serial, item) in items.enumerate() {
        match item? {
            ScriptItem::Role { role, like, variables } => {
                let mut all = Variables::new();
                for other in &like {
                    all.extend(script.role(other)?);
                }
                all.extend(variables);
                script.roles.insert(role, all);
            }
            ScriptItem::Definition { define, steps } => {
                script.definitions.insert(define, steps);
            }
            ScriptItem::Step(step) => {
                script.expand(&step, &Variables::from_iter([("serial".into(), serial.into())]), 0.0, &mut timeline)?;
            }
        }
    }
    timeline.sort_by(|a, b| a.at.total_cmp(&b.at));
    Ok(timeline)
}

impl ScriptDefinitions {
    fn role(&self, name: &str) -> Result<Variables> {
        self.roles.get(name).cloned().with_context(|| format!("the demo has no role `{name}`"))
    }

    /// Adds a step's built-in actions to the timeline, expanding definitions recursively.
    ///
    /// Delays add up: a step at 2 seconds inside a step at 10 seconds runs at 12. A step's own variables override those
    /// of its role, which override those of the enclosing step.
    fn expand(&self, step: &Value, outer: &Variables, start: f64, timeline: &mut Vec<TimedAction>) -> Result<()> {
        let filled = fill(step, outer);
        let ScriptStep { name, at, role, variables } = ScriptStep::deserialize(&filled)?;
        let Some(steps) = self.definitions.get(&name) else {
            timeline.push(TimedAction {
                at: start + at,
                action: DemoAction::deserialize(&filled)?,
                data: filled["data"].clone(),
            });
            return Ok(());
        };
        let mut scope = outer.clone();
        if let Some(role) = role {
            scope.extend(self.role(&role)?);
        }
        scope.extend(variables);
        for step in steps {
            self.expand(step, &scope, start + at, timeline)?;
        }
        Ok(())
    }
}
