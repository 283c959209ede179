// What the relay sends over its socket. In the other direction, the page sends plain ACP messages.

export type LogEntry =
  | { type: 'message'; at: number; from: 'agent' | 'client'; line: string }
  | { type: 'exit'; at: number; reason: string };

export type RelayEvent =
  | LogEntry
  /** The page now has the whole log, and later entries are live. */
  | { type: 'ready'; cwd: string }
  /** Another page has connected, and takes this one's place. */
  | { type: 'replaced' };
