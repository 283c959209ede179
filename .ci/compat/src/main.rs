//! Checks that the public Rust API and the JSON Schemas stay compatible with the released baseline.
//!
//! Usage: offshoot-compat check|record BASELINE_DIRECTORY FILE...
//!
//! Each FILE is rustdoc JSON or a `*.schema.json`, and is converted into guarantees, one on each line. `check` fails if
//! a recorded guarantee is missing, or if a released trait has a new required method. `record` does the same check and,
//! only if it passes, adds the new guarantees to the baseline. It never removes a line.

mod api;
mod schema;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

type Guarantees = BTreeSet<String>;

/// Starts a line that states what implementers of a trait must provide. The trait's name, a tab and the member's name
/// follow.
const REQUIREMENT_PREFIX: &str = "demanded by ";

/// Starts a line that states that a trait's method has a default. The trait's name, a tab and the method's name follow.
///
/// A method that gains a default keeps its requirement line in the baseline, so that line cannot show that the method
/// has become required again. This line is an ordinary guarantee, and its removal shows it.
const DEFAULT_PREFIX: &str = "provided by ";

const USAGE: &str = "usage: offshoot-compat check|record BASELINE_DIRECTORY FILE...";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Check,
    Record,
}

impl Mode {
    fn parse(name: &str) -> Option<Self> {
        match name {
            "check" => Some(Self::Check),
            "record" => Some(Self::Record),
            _ => None,
        }
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [mode, baseline, files @ ..] = &args[..] else { return Err(USAGE.into()) };
    let mode = Mode::parse(mode).ok_or(USAGE)?;
    let mut rust = Guarantees::new();
    let mut json = Guarantees::new();
    for file in files {
        let document = serde_json::from_slice(&fs::read(file)?)?;
        match Path::new(file).file_name().and_then(|name| name.to_str()?.strip_suffix(".schema.json")) {
            Some(name) => json.extend(schema::guarantees(name, &document)),
            None => rust.extend(api::guarantees(file, &document)?),
        }
    }
    let problems = run(mode, Path::new(baseline), &[("rust-api.txt", rust), ("schemas.txt", json)])?;
    if problems.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    for problem in problems {
        eprintln!("{problem}");
    }
    if mode == Mode::Record {
        eprintln!("Nothing was recorded, because the check failed.");
    }
    Ok(ExitCode::FAILURE)
}

/// Compares the current guarantees with the baseline file of the same name, and returns the breaking changes.
///
/// `Mode::Record` writes only if no file has a breaking change. Otherwise a new required method would enter the
/// baseline, and no later check would report it.
fn run(mode: Mode, baseline: &Path, files: &[(&str, Guarantees)]) -> io::Result<Vec<String>> {
    let mut problems = Vec::new();
    let mut unions = Vec::new();
    for (name, current) in files {
        let path = baseline.join(name);
        let released: Guarantees = fs::read_to_string(&path)?.lines().map(str::to_owned).collect();
        problems.extend(breaking_changes(&released, current).iter().map(|problem| format!("{name}: {problem}")));
        let union: String = released.union(current).map(|line| format!("{line}\n")).collect();
        unions.push((path, union));
    }
    if mode == Mode::Record && problems.is_empty() {
        for (path, union) in unions {
            fs::write(path, union)?;
        }
    }
    Ok(problems)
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
    fn variants_may_move_into_definitions_if_each_keeps_the_common_fields() {
        let seq = json!({"type": "integer"});
        let inline = |tag| json!({"properties": {"kind": {"const": tag}}});
        let released = json!({"properties": {"seq": seq}, "required": ["seq"], "oneOf": [inline("a"), inline("b")]});
        let named = |tag| json!({"properties": {"kind": {"const": tag}, "seq": seq}, "required": ["seq"]});
        let current = json!({
            "oneOf": [{"$ref": "#/definitions/A"}, {"$ref": "#/definitions/B"}],
            "definitions": {"A": named("a"), "B": named("b")},
        });
        assert_eq!(count_breaking_changes(released.clone(), current.clone()), 0);
        for (pointer, value) in [
            ("/definitions/B/required", json!([])),
            ("/definitions/B/properties/seq/type", json!("string")),
            ("/definitions/B/properties/kind/const", json!("c")),
            ("/oneOf/1/$ref", json!("#/definitions/Missing")),
        ] {
            let mut broken = current.clone();
            *broken.pointer_mut(pointer).unwrap() = value;
            assert!(count_breaking_changes(released.clone(), broken) > 0, "{pointer}");
        }
    }

    #[test]
    fn a_reference_may_repeat_the_type_of_its_target_but_not_state_another() {
        let of = |field| json!({"properties": {"a": field}, "definitions": {"E": {"oneOf": [{"type": "string"}]}}});
        let released = || of(json!({"description": "A", "allOf": [{"$ref": "#/definitions/E"}]}));
        let with_type = |name| of(json!({"description": "A", "$ref": "#/definitions/E", "type": name}));
        assert_eq!(count_breaking_changes(released(), with_type("string")), 0);
        assert!(count_breaking_changes(released(), with_type("integer")) > 0);
    }

    #[test]
    fn a_required_method_may_be_added_only_to_a_new_trait() {
        let of = |lines: &[&str]| lines.iter().map(|line| format!("{REQUIREMENT_PREFIX}{line}")).collect();
        assert_eq!(breaking_changes(&of(&["Old\t"]), &of(&["Old\t", "Old\tmore", "New\t", "New\tany"])).len(), 1);
    }

    /// A baseline directory with the files `api` and `schemas`.
    struct Baseline(tempfile::TempDir);

    impl Baseline {
        fn new(api: &str, schemas: &str) -> Self {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("api"), api).unwrap();
            fs::write(folder.path().join("schemas"), schemas).unwrap();
            Self(folder)
        }

        fn run(&self, mode: Mode, api: &str, schemas: &str) -> Vec<String> {
            let lines = |text: &str| text.lines().map(str::to_owned).collect();
            run(mode, self.0.path(), &[("api", lines(api)), ("schemas", lines(schemas))]).unwrap()
        }

        fn contents(&self) -> [String; 2] {
            ["api", "schemas"].map(|name| fs::read_to_string(self.0.path().join(name)).unwrap())
        }
    }

    /// The lines for a trait `T` with the given methods, each with whether it has a default.
    fn trait_with(methods: &[(&str, bool)]) -> String {
        let ids: Vec<usize> = (1..=methods.len()).collect();
        let mut index = json!({"0": {"crate_id": 0, "name": "T", "inner": {"trait": {"items": ids}}}});
        for (id, (name, has_body)) in ids.iter().zip(methods) {
            index[id.to_string()] = json!({"crate_id": 0, "name": name, "inner": {"function": {"has_body": has_body}}});
        }
        api::trait_members(&json!({"index": index})).iter().map(|line| format!("{line}\n")).collect()
    }

    #[test]
    fn an_unknown_mode_is_rejected() {
        assert_eq!(
            ["check", "record", "recrod", ""].map(Mode::parse),
            [Some(Mode::Check), Some(Mode::Record), None, None]
        );
    }

    #[test]
    fn record_adds_new_guarantees_and_check_does_not() {
        let baseline = Baseline::new("b\n", "x\n");
        assert!(baseline.run(Mode::Check, "a\nb", "x\ny").is_empty());
        assert_eq!(baseline.contents(), ["b\n", "x\n"]);
        assert!(baseline.run(Mode::Record, "a\nb", "x\ny").is_empty());
        assert_eq!(baseline.contents(), ["a\nb\n", "x\ny\n"]);
    }

    #[test]
    fn record_writes_no_file_if_any_file_has_a_breaking_change() {
        let baseline = Baseline::new("a\n", "x\n");
        assert_eq!(baseline.run(Mode::Record, "a\nb", "y"), ["schemas: removed or changed: x"]);
        assert_eq!(baseline.contents(), ["a\n", "x\n"]);
    }

    #[test]
    fn record_does_not_hide_a_new_required_method() {
        let baseline = Baseline::new(&trait_with(&[]), "");
        for mode in [Mode::Record, Mode::Check] {
            assert_eq!(baseline.run(mode, &trait_with(&[("m", false)]), ""), ["api: newly demanded by T\tm"]);
        }
    }

    #[test]
    fn a_method_that_was_recorded_with_a_default_cannot_become_required_again() {
        let required = trait_with(&[("m", false)]);
        let baseline = Baseline::new(&required, "");
        assert!(baseline.run(Mode::Record, &trait_with(&[("m", true)]), "").is_empty());
        assert_eq!(baseline.contents()[0], format!("{required}provided by T\tm\n"));
        assert_eq!(baseline.run(Mode::Check, &required, ""), ["api: removed or changed: provided by T\tm"]);
    }
}
