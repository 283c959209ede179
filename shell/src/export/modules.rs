//! Collects the scripts and styles of the exported page from the files that are embedded in this program.
//!
//! Nothing is bundled, so building Offshoot needs no Node.js. Each ES module becomes a `data:` URL in an import map.
//! Such a URL has no folder, so the paths in the import statements are replaced by the names in that map.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::web_files;

/// The name in the import map of the module that starts the page.
pub const MAIN: &str = "offshoot/export/main.js";
const NAME_PREFIX: &str = "offshoot";
const STYLE_SHEETS: [&str; 9] = [
    "/app/styles/frame.css",
    "/app/styles/fields.css",
    "/app/styles/session.css",
    "/app/styles/lists.css",
    "/app/styles/timeline.css",
    "/app/styles/timeline-controls.css",
    "/app/styles/timeline-track.css",
    "/app/styles/teams.css",
    "/export/page.css",
];

/// The JSON of an import map with the main module and all that it imports.
pub fn import_map() -> String {
    let mut imports = BTreeMap::new();
    let mut pending = vec![MAIN.to_owned()];
    while let Some(name) = pending.pop() {
        if imports.contains_key(&name) {
            continue;
        }
        let path = &name[NAME_PREFIX.len()..];
        let mut source = String::new();
        for line in text(path).lines() {
            match imported_path(line) {
                Some(imported) => {
                    let imported_name = format!("{NAME_PREFIX}{}", resolve(path, imported));
                    source += &line.replace(imported, &imported_name);
                    pending.push(imported_name);
                }
                None => source += line,
            }
            source.push('\n');
        }
        imports.insert(name, format!("data:text/javascript;charset=utf-8;base64,{}", BASE64_STANDARD.encode(source)));
    }
    serde_json::json!({ "imports": imports }).to_string()
}

/// The line breaks are normalized as a browser does it, because the page's policy names the styles by their hash.
pub fn styles() -> String {
    STYLE_SHEETS.map(text).concat().replace("\r\n", "\n")
}

fn text(path: &str) -> String {
    let file = web_files::get(path).unwrap_or_else(|| panic!("the page needs {path}, which is not embedded"));
    String::from_utf8_lossy(&file).into_owned()
}

/// The path in a line that ends an import statement. The formatter gives all these statements the same layout.
fn imported_path(line: &str) -> Option<&str> {
    let (before, path) = line.strip_suffix("';")?.rsplit_once('\'')?;
    let is_import = before == "import " || (before.ends_with(" from ") && !before.starts_with([' ', '/']));
    is_import.then_some(path)
}

fn resolve(importer: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    let mut segments: Vec<_> = importer.split('/').collect();
    segments.pop();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
