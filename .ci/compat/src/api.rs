//! Lists the guarantees of a crate's public Rust API, from the crate's rustdoc JSON. Each public item becomes one line,
//! and each member of a trait gets another line that says whether an implementer must write it.

use serde_json::Value;

use crate::{DEFAULT_PREFIX, Guarantees, REQUIREMENT_PREFIX};

pub fn guarantees(file: &str, rustdoc: &Value) -> Result<Guarantees, public_api::Error> {
    let api = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
    // The lines for derived impls are kept. The methods of those impls add no information, so they are left out.
    let derived = [
        "clone",
        "eq",
        "fmt",
        "hash",
        "cmp",
        "partial_cmp",
        "serialize",
        "deserialize",
        "json_schema",
        "schema_id",
        "schema_name",
        "inline_schema",
    ];
    let is_noise = |line: &String| {
        let unstable = ["Freeze", "UnsafeUnpin", "StructuralPartialEq", "UnwindSafe", "impl !", "> !"]
            .iter()
            .any(|name| line.contains(name));
        unstable
            || derived.iter().any(|name| line.contains(&format!("::{name}(")) || line.contains(&format!("::{name}<")))
    };
    let lines = api.items().map(ToString::to_string).filter(|line| !is_noise(line));
    Ok(lines.chain(trait_members(rustdoc)).collect())
}

/// Returns one requirement line for each of the crate's traits, and one for each trait member that has no default.
/// A method with a default gets a line that says so.
///
/// Adding a required member breaks every existing implementation of the trait. The trait's own line has an empty member
/// name. It records that the trait exists, even if the trait has no required member.
pub fn trait_members(rustdoc: &Value) -> Vec<String> {
    let index = &rustdoc["index"];
    let mut lines = Vec::new();
    for item in index.as_object().into_iter().flat_map(|items| items.values()).filter(|item| item["crate_id"] == 0) {
        let (Some(name), Some(members)) = (item["name"].as_str(), item["inner"]["trait"]["items"].as_array()) else {
            continue;
        };
        lines.push(format!("{REQUIREMENT_PREFIX}{name}\t"));
        for member in members.iter().map(|id| &index[id.to_string()]) {
            let Some(member_name) = member["name"].as_str() else { continue };
            let has_default = member["inner"]["function"]["has_body"] == true;
            let prefix = if has_default { DEFAULT_PREFIX } else { REQUIREMENT_PREFIX };
            lines.push(format!("{prefix}{name}\t{member_name}"));
        }
    }
    lines
}
