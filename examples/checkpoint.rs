//! Reports the tokens and files of a session since the last run: `checkpoint SESSION CURSOR_FILE`.

use std::{env, fs};

use offshoot_acp_bridge::{Bridge, Reader};
use offshoot_sdk::{Reducer, Scope};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (Some(target), Some(cursor_file)) = (env::args_os().nth(1), env::args_os().nth(2)) else {
        return Err("usage: checkpoint SESSION CURSOR_FILE".into());
    };
    let mut reader = Reader::new(&Bridge::from_env().find(target)?, Scope::tree());
    if fs::exists(&cursor_file)? {
        reader = reader.since(fs::read_to_string(&cursor_file)?.parse()?)?;
    }
    let mut reducer = Reducer::with_scope(Scope::tree());
    reader.read_to_end(&mut reducer)?;

    let session = reducer.session();
    println!("{} tokens", session.root().total_usage.tokens.total());
    for file in &session.files {
        println!("{} by {:?}", file.path, file.agent_ids);
    }
    Ok(fs::write(cursor_file, reader.cursor().to_string())?)
}
