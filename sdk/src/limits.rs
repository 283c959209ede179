//! The limits on how much memory and how many resources input can make Offshoot use.
//!
//! Input that exceeds a limit is dropped, with a diagnostic of kind `limit`, unless the limit describes another effect.
//! "The host" is the HTTP server of `offshoot serve`. A "follower" reads a session's files as they grow.

/// The maximum length of one record. Real lines reach a few megabytes when they contain a pasted image. A longer line
/// is skipped without being buffered.
pub const MAX_LINE_BYTES: usize = 32 << 20;

/// The maximum nesting depth of the JSON that is kept as a tool's raw input or output. Common parsers reject a document
/// with more than 128 levels in total.
pub const MAX_JSON_DEPTH: usize = 100;

/// The maximum number of agents in one session, which also limits the depth of its tree. The largest known sessions
/// have a few hundred.
pub const MAX_AGENTS: usize = 100_000;

/// The maximum number of events held for agents that no event has announced yet. The announcement normally comes first.
pub const MAX_WAITING_EVENTS: usize = 50_000;

/// The maximum number of patches that a follower keeps for subscribers that are slow or that reconnect. A subscriber
/// that is further behind gets a snapshot, which at that point is about as large as the patches.
pub const MAX_BACKLOG: usize = 4096;

/// The size of newer patches at which a patch leaves that backlog (see [`MAX_BACKLOG`]). The patches of one read stay
/// together, so a single larger patch still reaches the subscribers. The version 1 forms of the patches have the same
/// limit again. This is a few seconds of the fastest output.
pub const MAX_BACKLOG_BYTES: usize = 8 << 20;

/// The maximum age of a patch in that backlog (see [`MAX_BACKLOG`]). This is long enough for a client to reconnect, and
/// lets a quiet follower free its patches.
pub const MAX_BACKLOG_AGE: std::time::Duration = std::time::Duration::from_secs(60);

/// Not used. The injected events that a follower keeps are limited by their size: see [`MAX_INBOX_BYTES`].
pub const MAX_INJECTED_EVENTS: usize = 10_000;

/// The maximum size of the body of a request to the host. A hook's payload can contain a whole source file twice.
pub const MAX_BODY_BYTES: usize = 4 << 20;

/// The maximum number of event streams that the host keeps open over HTTP. WebSockets, which browsers use, are counted
/// separately.
pub const MAX_STREAMS: usize = 128;

/// The maximum number of blocks in one page from the host. Such a page fills many screens, and is at most a few
/// megabytes.
pub const MAX_PAGE_BLOCKS: usize = 1000;

/// The maximum number of sessions that a monitor keeps open for a short time after their last client left. This is
/// enough for a user who switches back and forth between sessions.
pub const MAX_IDLE_SESSIONS: usize = 4;

/// The maximum size of the events from hooks and proxies that are kept, in order to apply them again when a session is
/// read from its start. It holds for each session, and for all sessions of a monitor together. This is enough for hours
/// of work. Old conversation is dropped before anything that shapes the tree.
pub const MAX_INBOX_BYTES: usize = 32 << 20;

/// The maximum number of sessions of one home that are held in memory, which is enough for a machine that runs a fleet
/// of agents. Past it, the oldest sessions are read again when they are shown. What hooks said of them is dropped, and
/// the list reports that in its `diagnostics`.
pub const MAX_ACTIVE_SESSIONS: usize = 1024;

/// The maximum number of cached list rows for inactive sessions in a home's follower, which is fifty pages. An evicted
/// row is read again when it is shown.
pub const MAX_CACHED_ROWS: usize = 1000;

/// The maximum number of sessions that the ACP agent follows for one client. Each uses two threads. Editors rarely
/// close a session, so at the limit the agent stops following the session that was opened first.
pub const MAX_FOLLOWED_SESSIONS: usize = 32;

/// The maximum size of a proxy's queue of traffic to record, and also of its queue for listeners. Each queue has room
/// for two records of the maximum length. Further traffic is still forwarded, but is not added to the queue.
pub const MAX_TAP_QUEUE_BYTES: usize = 2 * MAX_LINE_BYTES;

/// The maximum number of distinct diagnostics kept for a session. A repeat only increases a count, so reaching this
/// limit means that most of the input is damaged.
pub const MAX_DIAGNOSTICS: usize = 200;

/// The maximum number of agents listed in one [`Subtree::needs_input`](crate::Subtree::needs_input). A person answers
/// only one agent at a time.
pub const MAX_NEEDS_INPUT: usize = 32;

/// The number of bytes that [`Scope::conversation`](crate::Scope::conversation) keeps of a tool's output, and of each
/// side of a diff.
pub const MAX_PREVIEW_BYTES: usize = 8 << 10;

/// The maximum length in base64 of an attachment's content that stays in its block. Longer content gets a
/// [`data_id`](crate::Attachment::data_id), and is fetched on demand.
pub const MAX_INLINE_ATTACHMENT_BYTES: usize = 8 << 10;

/// The maximum size of the attachments' content that a reducer keeps for fetching, which is hundreds of screenshots.
/// Past it, the oldest content can no longer be fetched.
pub const MAX_ATTACHMENT_BYTES: usize = 256 << 20;

/// The maximum ratio of a transcript's decompressed size to its compressed size. [`MAX_LINE_BYTES`] more bytes are
/// allowed in addition. Real transcripts stay under 50.
pub const MAX_EXPANSION: u64 = 1000;

/// The maximum length of a session id or terminal id on the hook channel. A real id is one or two UUIDs.
pub const MAX_DELIVERY_ID_BYTES: usize = 512;

/// The maximum number of bytes queued for one slow listener, on each side of the hook channel. This is room for two
/// records of the maximum length.
pub const MAX_CHANNEL_BYTES: usize = 2 * MAX_LINE_BYTES;

/// The maximum size of the deliveries that wait on disk for one listener that is busy or hung. This is room for eight
/// records of the maximum length, or for hundreds of screenshots.
pub const MAX_SPOOL_BYTES: usize = 8 * MAX_LINE_BYTES;

/// The maximum number of files in which those deliveries wait (see [`MAX_SPOOL_BYTES`]). A hook that adds one lists
/// them all, which at this number takes a few milliseconds.
pub const MAX_SPOOL_FILES: usize = 4096;

/// The maximum number of senders connected to one listener. Each uses a thread. A hook stays connected for a
/// millisecond, and a proxy for as long as its editor runs.
pub const MAX_SENDERS: usize = 256;

/// The maximum number of sessions whose hook decoder or ACP decoder is kept. A session whose decoder was evicted
/// recovers with its next events.
pub const MAX_ROUTED_SESSIONS: usize = 1024;

/// The maximum number of unanswered requests remembered for a proxied connection. A session normally has one open
/// prompt and a few open permission requests.
pub const MAX_OPEN_REQUESTS: usize = 1024;

/// The maximum size of the recent messages that a proxy keeps for a listener that starts late. This is room for tens of
/// thousands of updates.
pub const MAX_TAP_HISTORY_BYTES: usize = 8 << 20;

/// The maximum size of a settings file that the hook installer edits. Real files have a few kilobytes.
pub const MAX_SETTINGS_BYTES: usize = 4 << 20;

/// The maximum number of sessions, and of terminals, that a [`Roster`](crate::Roster) remembers. The least recently
/// updated ones are evicted without a diagnostic.
pub const MAX_ROSTER_KEYS: usize = 4096;
