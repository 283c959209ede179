/** @param {ConnectionState | undefined} state */
export function isOffline(state: ConnectionState | undefined): state is "failed" | "reconnecting" | "closed";
/**
 * Renders what an element shows in place of a session. It is empty if the element has no store.
 * @param {SessionStore | undefined} store
 * @param {Formatter} words
 */
export function missingSession(store: SessionStore | undefined, words: Formatter): import("./dom.js").View;
import type { ConnectionState } from '../stream.js';
import type { SessionStore } from '../store.js';
import type { Formatter } from './formatter.js';
