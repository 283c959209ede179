//! Works out how many connections and event streams the process has file descriptors for.

/// Enough for all event streams that the host allows, and for several hundred requests beside them.
const MAX_CONNECTIONS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Capacity {
    pub connections: usize,
    /// Fewer than `connections`, so that open streams always leave room for requests.
    pub streams: usize,
}

impl Capacity {
    /// Raises the process's limit of open files if it can, and returns what fits within the limit.
    pub fn reserve() -> Self {
        // The other descriptors are for transcripts, file watchers and hooks.
        let connections = (raise_open_file_limit() / 8 * 5).clamp(8, MAX_CONNECTIONS);
        Self { connections, streams: connections / 8 * 7 }
    }
}

/// Returns the new limit. macOS starts a process with a limit of 256, and lets it raise that.
#[cfg(unix)]
fn raise_open_file_limit() -> usize {
    use rustix::process::{Resource, getrlimit, setrlimit};

    const WANTED: u64 = 4096;
    let mut limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED) {
        limit.current = Some(limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED)));
        setrlimit(Resource::Nofile, limit).ok();
    }
    getrlimit(Resource::Nofile).current.map_or(WANTED, |current| current.min(WANTED)) as usize
}

/// Windows has no such limit for sockets.
#[cfg(not(unix))]
fn raise_open_file_limit() -> usize {
    usize::MAX
}
