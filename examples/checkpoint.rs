//! Prints the tokens that a session used, and the files that it changed, since this program last ran. The position is
//! stored in a cursor file between runs.
//!
//! Usage: `checkpoint SESSION CURSOR_FILE`

use std::{env, fs};

use offshoot_acp_bridge::{Bridge, Cursor};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (Some(target), Some(cursor_file)) = (env::args_os().nth(1), env::args_os().nth(2)) else {
        return Err("usage: checkpoint SESSION CURSOR_FILE".into());
    };
    let (session, next) = Bridge::from_env().find(target)?.checkpoint(Cursor::load(&cursor_file)?)?;

    println!("{} tokens", session.root().total_usage.tokens.total());
    for file in &session.files {
        println!("{} by {:?}", file.path, file.agent_ids);
    }
    Ok(fs::write(cursor_file, next.to_string())?)
}
