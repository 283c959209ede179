// The React hooks that read one value of a store or a connection, and render again when it changes.

/** @import { Session } from '../../types/model.js' */
/** @import { SessionStore } from '../store.js' */
/** @import { ConnectionState } from '../stream.js' */
import { useCallback, useSyncExternalStore } from 'react';

/** @type {readonly string[]} */
const NO_IDS = [];

/**
 * Returns a store's session. It is absent until the store has one.
 * @param {SessionStore | null | undefined} store
 * @returns {Session | undefined}
 */
export function useSession(store) {
  return useValue(store, () => store?.session);
}

/**
 * Returns whether a store's source is there. Unless it is `live`, the session may be out of date.
 * @param {SessionStore | null | undefined} store
 * @returns {ConnectionState}
 */
export function useConnectionState(store) {
  return useValue(store, () => store?.state ?? 'connecting');
}

/**
 * Returns the ids of the sessions of an `AcpConnection`.
 * @param {(EventTarget & { sessionIds: readonly string[] }) | null | undefined} acp
 * @returns {readonly string[]}
 */
export function useSessionIds(acp) {
  return useValue(acp, () => acp?.sessionIds ?? NO_IDS);
}

/**
 * @template T
 * @param {EventTarget | null | undefined} source Emits `change` when the value may have changed.
 * @param {() => T} read
 */
function useValue(source, read) {
  const subscribe = useCallback(
    (/** @type {() => void} */ onChange) => {
      source?.addEventListener('change', onChange);
      return () => source?.removeEventListener('change', onChange);
    },
    [source],
  );
  return useSyncExternalStore(subscribe, read, read);
}
