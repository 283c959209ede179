//! Asks the operating system whether the process that a harness named in a file is still running. A pid can be
//! reused, so the start time of the process is compared too. It can also be asked whether a process holds the lock on a
//! file.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::Metadata;
use std::time::Duration;

use offshoot_sdk::Timestamp;

/// The system gives the start of a process less exactly than the process records it.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(5);

/// Whether a process that began at `began_seconds` (Unix time) can be the one that recorded `started_at`. A process
/// that reused the pid must have begun after that time.
fn started_no_later_than(began_seconds: u64, started_at: Option<Timestamp>) -> Option<bool> {
    Some(began_seconds <= u64::try_from(started_at?.plus(CLOCK_TOLERANCE).millis() / 1000).ok()?)
}

/// Whether a pid from this domain, `linux:<machine>:pid:[<namespace>]`, refers to the same process here. That requires
/// the same machine and the same pid namespace.
#[cfg(target_os = "linux")]
pub fn is_own_domain(domain: &str) -> bool {
    let Some((machine, namespace)) = domain.strip_prefix("linux:").and_then(|rest| rest.split_once(':')) else {
        return false;
    };
    let own_machine = std::fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let same_machine = machine.is_empty() || own_machine.trim().is_empty() || own_machine.trim() == machine;
    same_machine && std::fs::read_link("/proc/self/ns/pid").is_ok_and(|own| own.as_os_str() == namespace)
}

/// Whether the process is still running, or `None` if that cannot be determined. `start_ticks` is the recorded start of
/// the process, in clock ticks since boot. Without it, the less exact `started_at` is compared.
#[cfg(target_os = "linux")]
pub fn is_running(pid: u32, start_ticks: Option<&str>, started_at: Option<Timestamp>) -> Option<bool> {
    /// The kernel uses this tick rate on every architecture that the harnesses run on.
    const TICKS_PER_SECOND: u64 = 100;
    let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) else {
        return std::path::Path::new("/proc/self").exists().then_some(false);
    };
    // Count the fields from the end of the process's name, because the name may contain any character.
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let state = fields.next()?;
    let ticks = fields.nth(18)?;
    if matches!(state, "Z" | "X") {
        return Some(false);
    } else if let Some(mark) = start_ticks {
        return Some(mark == ticks);
    }
    let system = std::fs::read_to_string("/proc/stat").ok()?;
    let boot: u64 = system.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    started_no_later_than(boot + ticks.parse::<u64>().ok()? / TICKS_PER_SECOND, started_at)
}

/// Whether a pid from this domain refers to the same process here. A Linux domain does not: it comes from a container
/// or from WSL, which may share the configuration directory.
#[cfg(not(target_os = "linux"))]
pub fn is_own_domain(domain: &str) -> bool {
    !domain.starts_with("linux:")
}

/// Whether the process is still running, or `None` if that cannot be determined. A process that began after
/// `started_at` has only reused the pid.
#[cfg(not(target_os = "linux"))]
pub fn is_running(pid: u32, _: Option<&str>, started_at: Option<Timestamp>) -> Option<bool> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let mut system = System::new();
    let pid = Pid::from_u32(pid);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    match system.process(pid) {
        Some(process) => started_no_later_than(process.start_time(), started_at),
        None => sysinfo::IS_SUPPORTED_SYSTEM.then_some(false),
    }
}

/// The files that any process has locked for writing with `flock`. The system is asked once, at the first question.
///
/// No lock is taken, so the harness that uses the lock is not disturbed. Only Linux lists its locks, and inside a
/// container it leaves out those of processes outside.
#[derive(Debug, Default)]
pub struct FileLocks {
    /// The inodes of the locked files, or `None` if the system does not list them.
    inodes: OnceCell<Option<HashSet<u64>>>,
}

impl FileLocks {
    /// Creates a value that has not asked the system yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the file with this metadata is locked, or `None` if that cannot be determined.
    pub fn is_locked(&self, file: &Metadata) -> Option<bool> {
        Some(self.inodes.get_or_init(locked_inodes).as_ref()?.contains(&inode_of(file)?))
    }
}

/// Reads lines such as `1: FLOCK  ADVISORY  WRITE 26 fe:00:10625121 0 EOF`, whose sixth field ends with the inode. The
/// device before it is ignored, because on Btrfs and overlay file systems it is not the one that a file's metadata has.
fn locked_inodes() -> Option<HashSet<u64>> {
    let inode = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, "WRITE", _, file, ..] => file.rsplit(':').next()?.parse().ok(),
        _ => None,
    };
    Some(std::fs::read_to_string("/proc/locks").ok()?.lines().filter_map(inode).collect())
}

#[cfg(target_os = "linux")]
fn inode_of(file: &Metadata) -> Option<u64> {
    Some(std::os::unix::fs::MetadataExt::ino(file))
}

#[cfg(not(target_os = "linux"))]
fn inode_of(_: &Metadata) -> Option<u64> {
    None
}
