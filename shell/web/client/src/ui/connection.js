// Shows that a store has no session yet, or has lost its source.

/** @import { SessionStore } from '../store.js' */
/** @import { ConnectionState } from '../stream.js' */
/** @import { Formatter } from './formatter.js' */
import { h } from './dom.js';

/** @param {ConnectionState | undefined} state */
export function isOffline(state) {
  return state === 'reconnecting' || state === 'failed' || state === 'closed';
}

/**
 * Renders what an element shows in place of a session. It is empty if the element has no store.
 * @param {SessionStore | undefined} store
 * @param {Formatter} words
 */
export function missingSession(store, words) {
  const key = isOffline(store?.state) ? `web.connection.${store?.state}` : 'web.loading';
  return h('p.empty', { role: 'status' }, store && [words.get(key), store.error && ` · ${store.error.message}`]);
}
