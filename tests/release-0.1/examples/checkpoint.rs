//! Reports the tokens and files of a session since the last run: `checkpoint SESSION CURSOR_FILE`.

use std::{env, fs};

use offshoot_acp_bridge::Bridge;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (Some(target), Some(cursor_file)) = (env::args_os().nth(1), env::args_os().nth(2)) else {
        return Err("usage: checkpoint SESSION CURSOR_FILE".into());
    };
    let since = if fs::exists(&cursor_file)? { Some(fs::read_to_string(&cursor_file)?.parse()?) } else { None };
    let (session, next) = Bridge::from_env().find(target)?.checkpoint(since)?;

    println!("{} tokens", session.root().total_usage.tokens.total());
    for file in &session.files {
        println!("{} by {:?}", file.path, file.agent_ids);
    }
    Ok(fs::write(cursor_file, next.to_string())?)
}
