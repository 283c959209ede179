//! Checks that the public Rust API and the JSON Schemas stay compatible with the released baseline.
//!
//! Usage: offshoot-compat check|record BASELINE_DIRECTORY FILE...
//!
//! Each FILE is rustdoc JSON or a `*.schema.json`, and is converted into guarantees, one on each line. `record` writes
//! the guarantees into the baseline directory. `check` fails if a recorded guarantee is missing, or if a released trait
//! has a new required method.

mod api;
mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

type Guarantees = BTreeSet<String>;

/// Starts a line that states what implementers of a trait must provide. The trait's name, a tab and the member's name
/// follow.
const REQUIREMENT_PREFIX: &str = "demanded by ";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [mode, baseline, files @ ..] = &args[..] else { return Err("usage: check|record BASELINE FILE...".into()) };
    let mut rust = Guarantees::new();
    let mut json = Guarantees::new();
    for file in files {
        let document = serde_json::from_slice(&fs::read(file)?)?;
        match Path::new(file).file_name().and_then(|name| name.to_str()?.strip_suffix(".schema.json")) {
            Some(name) => json.extend(schema::guarantees(name, &document)),
            None => rust.extend(api::guarantees(file, &document)?),
        }
    }
    let mut broken = false;
    for (name, current) in BTreeMap::from([("rust-api.txt", rust), ("schemas.txt", json)]) {
        let path = Path::new(baseline).join(name);
        if mode == "record" {
            fs::write(path, current.iter().map(|line| format!("{line}\n")).collect::<String>())?;
            continue;
        }
        for problem in breaking_changes(&fs::read_to_string(path)?.lines().map(str::to_owned).collect(), &current) {
            eprintln!("{name}: {problem}");
            broken = true;
        }
    }
    Ok(if broken { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Describes each difference between `released` and `current` that would break a user.
///
/// Removing an ordinary line is a breaking change, and adding one is not. For a requirement line it is the opposite:
/// adding one is a breaking change, unless the trait itself is new. For example, a new required method on the released
/// `Harness` trait is reported, but a new trait with required methods is not.
fn breaking_changes(released: &Guarantees, current: &Guarantees) -> Vec<String> {
    let trait_name = |line: &str| Some(line.strip_prefix(REQUIREMENT_PREFIX)?.split('\t').next()?.to_owned());
    let released_traits: Guarantees = released.iter().filter_map(|line| trait_name(line)).collect();
    let removed = released.difference(current).filter(|line| trait_name(line).is_none());
    let new_requirements =
        current.difference(released).filter(|line| trait_name(line).is_some_and(|of| released_traits.contains(&of)));
    removed
        .map(|line| format!("removed or changed: {line}"))
        .chain(new_requirements.map(|line| format!("newly {line}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn count_breaking_changes(released: Value, current: Value) -> usize {
        breaking_changes(&schema::guarantees("s", &released), &schema::guarantees("s", &current)).len()
    }

    #[test]
    fn a_field_may_be_added_but_not_removed_retyped_or_made_optional() {
        let of = |properties, required| json!({"title": "S", "type": "object", "properties": properties, "required": required});
        let released = || of(json!({"a": {"type": "string", "description": "Old"}}), json!(["a"]));
        assert_eq!(
            count_breaking_changes(
                released(),
                of(json!({"a": {"type": "string"}, "b": {"type": "integer"}}), json!(["a"]))
            ),
            0
        );
        assert_eq!(count_breaking_changes(released(), of(json!({"b": {"type": "string"}}), json!(["b"]))), 2);
        assert_eq!(count_breaking_changes(released(), of(json!({"a": {"type": ["string", "null"]}}), json!(["a"]))), 1);
        assert_eq!(count_breaking_changes(released(), of(json!({"a": {"type": "string"}}), json!([]))), 1);
    }

    #[test]
    fn a_variant_may_be_added_anywhere_but_not_removed() {
        let of = |tags: &[&str]| json!({"oneOf": tags.iter().map(|tag| json!({"properties": {"kind": {"const": tag}}})).collect::<Vec<_>>()});
        assert_eq!(count_breaking_changes(of(&["a"]), of(&["b", "a"])), 0);
        assert!(count_breaking_changes(of(&["b", "a"]), of(&["a"])) > 0);
    }

    #[test]
    fn a_required_method_may_be_added_only_to_a_new_trait() {
        let of = |lines: &[&str]| lines.iter().map(|line| format!("{REQUIREMENT_PREFIX}{line}")).collect();
        assert_eq!(breaking_changes(&of(&["Old\t"]), &of(&["Old\t", "Old\tmore", "New\t", "New\tany"])).len(), 1);
    }
}
