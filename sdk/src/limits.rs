//! The bounds on what input can make Offshoot hold. Input past one is dropped with a diagnostic of kind `limit`.

/// The longest record. Real lines reach a few megabytes with a pasted image; a longer one is skipped unbuffered.
pub const MAX_LINE_BYTES: usize = 32 << 20;

/// The deepest JSON kept as a tool's raw input or output. Common parsers refuse more than 128 levels in all.
pub const MAX_JSON_DEPTH: usize = 100;

/// Agents in one session, and so also the depth of its tree. The largest sessions seen have some hundreds.
pub const MAX_AGENTS: usize = 100_000;

/// Events held for agents that nothing has announced yet. Announcements normally come first.
pub const MAX_WAITING_EVENTS: usize = 50_000;

/// Patches that a follower keeps for subscribers that lag or resume. One that is further behind gets a snapshot, which
/// by then costs about as much.
pub const MAX_BACKLOG: usize = 4096;

/// How much older than the newest those patches may be. It outlasts a reconnection, and keeps a busy follower small.
pub const MAX_BACKLOG_AGE: std::time::Duration = std::time::Duration::from_secs(60);

/// The latest injected events that a follower applies again after a file was replaced. The files tell the older ones.
pub const MAX_INJECTED_EVENTS: usize = 10_000;

/// The body of a request to the host. A hook's payload can hold a whole source file, twice.
pub const MAX_BODY_BYTES: usize = 4 << 20;

/// Event streams that the host keeps open. A browser tab needs two, and macOS lets a process open 256 files in all.
pub const MAX_STREAMS: usize = 128;

/// Blocks in one page from the host. That is many screens, and at most some megabytes.
pub const MAX_PAGE_BLOCKS: usize = 1000;

/// Sessions that the host keeps for a moment after their last reader left, enough for going back and forth.
pub const MAX_IDLE_SESSIONS: usize = 4;

/// What the host keeps of hook payloads and proxied messages, for sessions that are opened later. It is hours of work.
pub const MAX_INBOX_BYTES: usize = 32 << 20;

/// Sessions of a home that are followed at once, which is more than one person runs. Further ones are read when shown.
pub const MAX_ACTIVE_SESSIONS: usize = 64;

/// Rows of quiet sessions that a home's follower keeps: fifty pages. One that was dropped is read again when shown.
pub const MAX_CACHED_ROWS: usize = 1000;

/// Sessions that the ACP agent follows for one client, each with two threads. Editors rarely close any, so the one
/// that was opened first gives way.
pub const MAX_FOLLOWED_SESSIONS: usize = 32;

/// A proxy's traffic that waits to be recorded, and again for listeners: two of the longest records. More is passed on
/// unseen.
pub const MAX_TAP_QUEUE_BYTES: usize = 2 * MAX_LINE_BYTES;

/// Distinct diagnostics kept for a session. Repeats are counted, so this many means that the input is mostly damage.
pub const MAX_DIAGNOSTICS: usize = 200;

/// Agents named in one [`Subtree::needs_input`](crate::Subtree::needs_input). A person answers one at a time.
pub const MAX_NEEDS_INPUT: usize = 32;

/// Bytes kept of a tool's output, and of each side of a diff, in [`Scope::conversation`](crate::Scope::conversation).
pub const MAX_PREVIEW_BYTES: usize = 8 << 10;

/// How many times its size a compressed transcript may unpack to, beyond one longest line. Real ones stay under 50.
pub const MAX_EXPANSION: u64 = 1000;

/// The longest session or terminal id on the hook channel. Real ones are UUIDs, or two of them.
pub const MAX_DELIVERY_ID_BYTES: usize = 512;

/// Bytes that wait for one slow listener, on each side of the hook channel: two of the longest records.
pub const MAX_CHANNEL_BYTES: usize = 2 * MAX_LINE_BYTES;

/// Senders connected to one listener, each with a thread. A hook stays for a millisecond, a proxy while its editor does.
pub const MAX_SENDERS: usize = 256;

/// Sessions whose hook or ACP decoder is kept. One that was forgotten heals with its next events.
pub const MAX_ROUTED_SESSIONS: usize = 1024;

/// Unanswered requests remembered for a proxied connection. A session has one prompt and a few permissions open.
pub const MAX_OPEN_REQUESTS: usize = 1024;

/// Recent messages that a proxy keeps for a listener that starts late: tens of thousands of updates.
pub const MAX_TAP_HISTORY_BYTES: usize = 8 << 20;

/// The largest settings file that the hook installer edits. Real ones have some kilobytes.
pub const MAX_SETTINGS_BYTES: usize = 4 << 20;

/// Sessions, and terminals, that a roster remembers. Those heard from longest ago are forgotten without a word.
pub const MAX_ROSTER_KEYS: usize = 4096;
