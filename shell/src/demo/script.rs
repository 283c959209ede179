//! Expands the bundled scripts into timed cues. All that is known of a harness's records is in those files.
//!
//! A script is a series of JSON objects:
//!
//! - `{"role": NAME, "like": [ROLE…], …}` names a set of variables.
//! - `{"define": NAME, "steps": [STEP…]}` names a series of steps.
//! - Any other is a step: `do` names what to do, `at` how many seconds later, `as` in which role. Its other keys become
//!   variables. `append`, `write` and `hook` are built in.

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

/// One thing to do, `at` seconds from the start. What lies before the start is history.
pub struct Cue {
    pub at: f64,
    pub action: Action,
    pub data: Value,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Action {
    Append { path: String },
    Write { path: String },
    Hook { harness: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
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
struct Step {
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
struct Library {
    roles: HashMap<String, Variables>,
    definitions: HashMap<String, Vec<Value>>,
}

/// All cues, in order of time.
pub fn cues() -> Result<Vec<Cue>> {
    let (mut library, mut cues) = (Library::default(), Vec::new());
    let entries = SCRIPTS.iter().flat_map(|script| serde_json::Deserializer::from_str(script).into_iter());
    for (serial, entry) in entries.enumerate() {
        match entry? {
            Entry::Role { role, like, variables } => {
                let mut all = Variables::new();
                for other in &like {
                    all.extend(library.role(other)?);
                }
                all.extend(variables);
                library.roles.insert(role, all);
            }
            Entry::Definition { define, steps } => drop(library.definitions.insert(define, steps)),
            Entry::Step(step) => {
                library.expand(&step, &Variables::from_iter([("serial".into(), serial.into())]), 0.0, &mut cues)?;
            }
        }
    }
    cues.sort_by(|a, b| a.at.total_cmp(&b.at));
    Ok(cues)
}

impl Library {
    fn role(&self, name: &str) -> Result<Variables> {
        self.roles.get(name).cloned().with_context(|| format!("the demo has no role `{name}`"))
    }

    fn expand(&self, step: &Value, outer: &Variables, start: f64, cues: &mut Vec<Cue>) -> Result<()> {
        let filled = fill(step, outer);
        let Step { name, at, role, variables } = Step::deserialize(&filled)?;
        let Some(steps) = self.definitions.get(&name) else {
            cues.push(Cue { at: start + at, action: Action::deserialize(&filled)?, data: filled["data"].clone() });
            return Ok(());
        };
        let mut scope = outer.clone();
        scope.extend(role.map(|role| self.role(&role)).transpose()?.unwrap_or_default());
        scope.extend(variables);
        steps.iter().try_for_each(|step| self.expand(step, &scope, start + at, cues))
    }
}
