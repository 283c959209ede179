//! Usage: offshoot-bindgen MODULE.wasm FOLDER
//!
//! Does the work of the `wasm-bindgen` command, which must have exactly the version of the `wasm-bindgen` crate. As a
//! dependency, it gets that version from the same lock file, and nobody has to install it.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: offshoot-bindgen MODULE.wasm FOLDER") };
    Bindgen::new().input_path(module).no_modules(true)?.out_name("reducer").generate(folder)
}
