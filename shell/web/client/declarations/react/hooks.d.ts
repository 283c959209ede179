/**
 * Returns a store's session. It is absent until the store has one.
 * @param {SessionStore | null | undefined} store
 * @returns {Session | undefined}
 */
export function useSession(store: SessionStore | null | undefined): Session | undefined;
/**
 * Returns whether a store's source is there. Unless it is `live`, the session may be out of date.
 * @param {SessionStore | null | undefined} store
 * @returns {ConnectionState}
 */
export function useConnectionState(store: SessionStore | null | undefined): ConnectionState;
/**
 * Returns the ids of the sessions of an `AcpConnection`.
 * @param {(EventTarget & { sessionIds: readonly string[] }) | null | undefined} acp
 * @returns {readonly string[]}
 */
export function useSessionIds(acp: (EventTarget & {
    sessionIds: readonly string[];
}) | null | undefined): readonly string[];
import type { SessionStore } from '../store.js';
import type { Session } from '../../types/model.js';
import type { ConnectionState } from '../stream.js';
