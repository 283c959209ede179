// Decides whether the page may say "Live".

/** @import { Subscription } from '/client/subscription.js' */
/** @import { HomeStore } from './home.js' */
import { HostError } from '/client/index.js';

/**
 * `live` means that every stream that the page needs is connected and its fetches succeed. `down` is a lost host,
 * `stale` a fetch that failed although the host is there, and `full` a stream that the host has no room for.
 * @typedef {'connecting' | 'live' | 'down' | 'stale' | 'full'} PageConnection
 */

/** Opening a session or a child connects again, usually within milliseconds. The label does not flicker for that. */
const GRACE_MS = 400;

/** Combines the states of the home and of the open session into the one that the page shows. */
export class ConnectionStatus {
  /** @type {PageConnection} */
  #shown = 'connecting';
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #graceTimer;
  #onChange;

  /** @param {() => void} onChange Called when the state to show changes by the passing of time. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /**
   * Returns the state to show now.
   * @param {HomeStore} home
   * @param {Subscription | undefined} store
   */
  update(home, store) {
    const actual = actualState(home, store);
    if (actual === 'connecting' && this.#shown === 'live') {
      this.#graceTimer ??= setTimeout(() => {
        this.#shown = 'connecting';
        this.#onChange();
      }, GRACE_MS);
    } else {
      clearTimeout(this.#graceTimer);
      this.#graceTimer = undefined;
      this.#shown = actual;
    }
    return this.#shown;
  }
}

/**
 * Whether the host has answered a stream with this HTTP status.
 * @param {{ error?: Error } | undefined} source
 * @param {number} status
 */
export function refusedWith(source, status) {
  return source?.error instanceof HostError && source.error.status === status;
}

/**
 * @param {HomeStore} home
 * @param {Subscription | undefined} store
 * @returns {PageConnection}
 */
function actualState(home, store) {
  if (refusedWith(home, 429) || refusedWith(store, 429)) return 'full';
  if (home.state === 'reconnecting' || home.state === 'failed') return 'down';
  if (home.failing || store?.state === 'reconnecting') return 'stale';
  // A session that the host refused has a page that says so, and needs no stream.
  return home.state === 'live' && home.page && store?.state !== 'connecting' ? 'live' : 'connecting';
}
