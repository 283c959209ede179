//! Setup that the commands share: choosing the language, finding and reading the target session, and printing JSON.

use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use offshoot_acp_bridge::{Bridge, Cache, Home, Log, Reader, SessionFile};
use offshoot_sdk::{Catalog, Reducer, Scope, Timestamp};

const BUFFER_BYTES: usize = 64 << 10;

/// What every command needs: access to the harnesses' files, and the labels in the user's language.
pub struct Context {
    pub bridge: Bridge,
    pub catalog: Catalog,
}

/// The argument that selects the session to read.
#[derive(Debug, clap::Args)]
pub struct Target {
    /// A session id or id prefix (HARNESS:ID if two harnesses use that id), a file (a transcript, an export, or a log
    /// of ACP messages, hooks or headless output), or - to read a log from standard input [default: the current
    /// directory's latest session]
    pub target: Option<PathBuf>,
    /// The id or id prefix of the session to read, in an ACP log that holds several [default: the first that was used]
    #[arg(long, value_name = "ID", requires = "target")]
    pub session: Option<String>,
}

impl Target {
    pub fn is_stdin(&self) -> bool {
        self.target.as_deref() == Some(Path::new("-"))
    }

    /// What names the same session in another command: the target as it was given, or else the session's id.
    pub fn name(&self, session_id: &str) -> String {
        self.target.as_ref().map_or_else(|| session_id.to_owned(), |target| target.display().to_string())
    }
}

impl Context {
    pub fn new(lang: Option<Catalog>) -> Self {
        let from_locale = || Catalog::for_locale(&sys_locale::get_locale()?);
        let home = Home::from_env();
        let cache = Cache::of_user(&home);
        Self { bridge: Bridge::new(home.with_cache(cache)), catalog: lang.or_else(from_locale).unwrap_or_default() }
    }

    /// Finds the target's file. Without a target, this is the latest session of the current directory.
    pub fn find(&self, target: &Target) -> Result<SessionFile> {
        let file = match &target.target {
            Some(target) => self.bridge.find(target)?,
            None => self.bridge.latest_in(&std::env::current_dir()?)?,
        };
        Ok(match &target.session {
            Some(id) => file.select_session(id)?,
            None => file,
        })
    }

    /// Creates the decoder for a target that is standard input.
    pub fn log(&self, target: &Target, scope: Scope) -> Log {
        match &target.session {
            Some(id) => Log::for_session(&self.bridge, scope, id),
            None => Log::new(&self.bridge, scope),
        }
    }

    /// Creates a reducer in the user's language. If `now` is given, the reducer ignores events after that time.
    pub fn reducer(&self, scope: Scope, now: Option<Timestamp>) -> Reducer {
        let mut reducer = Reducer::with_scope(scope).catalog(self.catalog.clone());
        self.bridge.home().give_prices_to(&mut reducer);
        reducer.set_now(clock());
        match now {
            Some(now) => reducer.as_of(now),
            None => reducer,
        }
    }

    /// Reads the whole target into the reducer.
    pub fn read(&self, target: &Target, reducer: &mut Reducer) -> Result<()> {
        let scope = reducer.scope().clone();
        if !target.is_stdin() {
            return Ok(Reader::new(&self.find(target)?, scope).read_to_end(reducer)?);
        }
        let mut log = self.log(target, scope);
        let mut input = io::stdin().lock();
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            match input.read(&mut buffer)? {
                0 => return Ok(log.finish(reducer)?),
                count => log.feed(&buffer[..count], None, reducer),
            }
        }
    }
}

pub fn clock() -> Timestamp {
    SystemTime::now().into()
}

/// Leaks a value that is not needed again before the process exits. Dropping a large session takes about a tenth of a
/// command's time, while the operating system frees all memory at once.
pub fn skip_drop<T>(value: T) {
    std::mem::forget(value);
}

/// Prints one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
