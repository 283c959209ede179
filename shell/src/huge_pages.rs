//! Switches off the allocator's huge pages, for the commands that keep running.
//!
//! On Linux, mimalloc asks for pages of 2 MB. That saves a short command many page faults. But in a server, each thread
//! would hold megabytes that it never uses.

/// Call this before starting threads. A program that this process starts inherits the setting.
pub fn disable() {
    // A failure costs only memory.
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
}
