//! Writes the SDK's JSON Schemas into a folder, for a client generator: `generate_schemas FOLDER`.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or(".".into()));
    for (name, schema) in offshoot_sdk::schema::all() {
        let path = folder.join(format!("{name}.schema.json"));
        std::fs::write(&path, format!("{schema:#}\n"))?;
        println!("{}", path.display());
    }
    Ok(())
}
