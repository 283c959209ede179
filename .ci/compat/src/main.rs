//! Usage: offshoot-compat check|record BASELINE_FOLDER FILE...
//!
//! Each FILE is rustdoc JSON or a `*.schema.json`, and stands for a set of promises, one a line. `record` writes them
//! into the baseline folder. `check` fails if a recorded promise is gone, or if a new line demands more of users.

mod api;
mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

type Promises = BTreeSet<String>;

/// Begins a line that is a demand on users of what follows it, up to the tab.
const DEMAND: &str = "demanded by ";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [mode, baseline, files @ ..] = &args[..] else { return Err("usage: check|record BASELINE FILE...".into()) };
    let (mut rust, mut json) = (Promises::new(), Promises::new());
    for file in files {
        let document = serde_json::from_slice(&fs::read(file)?)?;
        match Path::new(file).file_name().and_then(|name| name.to_str()?.strip_suffix(".schema.json")) {
            Some(name) => json.extend(schema::promises(name, &document)),
            None => rust.extend(api::promises(file, &document)?),
        }
    }
    let mut broken = false;
    for (name, now) in BTreeMap::from([("rust-api.txt", rust), ("schemas.txt", json)]) {
        let path = Path::new(baseline).join(name);
        if mode == "record" {
            fs::write(path, now.iter().map(|line| format!("{line}\n")).collect::<String>())?;
            continue;
        }
        for fault in breaks(&fs::read_to_string(path)?.lines().map(str::to_owned).collect(), &now) {
            eprintln!("{name}: {fault}");
            broken = true;
        }
    }
    Ok(if broken { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn breaks(released: &Promises, now: &Promises) -> Vec<String> {
    let subject = |line: &str| Some(line.strip_prefix(DEMAND)?.split('\t').next()?.to_owned());
    let released_subjects: Promises = released.iter().filter_map(|line| subject(line)).collect();
    let gone = released.difference(now).filter(|line| subject(line).is_none());
    let demands =
        now.difference(released).filter(|line| subject(line).is_some_and(|of| released_subjects.contains(&of)));
    gone.map(|line| format!("removed or changed: {line}")).chain(demands.map(|line| format!("newly {line}"))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn faults(released: Value, now: Value) -> usize {
        breaks(&schema::promises("s", &released), &schema::promises("s", &now)).len()
    }

    #[test]
    fn a_field_may_be_added_but_not_removed_retyped_or_made_optional() {
        let of = |properties, required| json!({"title": "S", "type": "object", "properties": properties, "required": required});
        let released = || of(json!({"a": {"type": "string", "description": "Old"}}), json!(["a"]));
        assert_eq!(faults(released(), of(json!({"a": {"type": "string"}, "b": {"type": "integer"}}), json!(["a"]))), 0);
        assert_eq!(faults(released(), of(json!({"b": {"type": "string"}}), json!(["b"]))), 2);
        assert_eq!(faults(released(), of(json!({"a": {"type": ["string", "null"]}}), json!(["a"]))), 1);
        assert_eq!(faults(released(), of(json!({"a": {"type": "string"}}), json!([]))), 1);
    }

    #[test]
    fn a_variant_may_be_added_anywhere_but_not_removed() {
        let of = |tags: &[&str]| json!({"oneOf": tags.iter().map(|tag| json!({"properties": {"kind": {"const": tag}}})).collect::<Vec<_>>()});
        assert_eq!((faults(of(&["a"]), of(&["b", "a"])), faults(of(&["b", "a"]), of(&["a"])) > 0), (0, true));
    }

    #[test]
    fn a_required_method_may_be_added_only_to_a_new_trait() {
        let of = |lines: &[&str]| lines.iter().map(|line| format!("{DEMAND}{line}")).collect();
        assert_eq!(breaks(&of(&["Old\t"]), &of(&["Old\t", "Old\tmore", "New\t", "New\tany"])).len(), 1);
    }
}
