// Remembers where the user was in the views that were open last, for as long as the page lives.

/** @import { Session } from '../../types/model.js' */

/** Enough for all that a user goes back to. An entry holds a position and some ids, and nothing of its session. */
const MAX_ENTRIES = 200;

/**
 * One entry for each view of a session. The entry that was used longest ago is dropped first.
 * @template T
 */
export class ViewMemory {
  /** @type {Map<string, T>} */
  #entries = new Map();

  /**
   * @param {Session} session
   * @param {string} view
   */
  get(session, view) {
    return this.#entries.get(keyOf(session, view));
  }

  /**
   * @param {Session} session
   * @param {string} view
   * @param {T} entry
   */
  set(session, view, entry) {
    const key = keyOf(session, view);
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    const [oldest] = this.#entries.keys();
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(oldest);
  }
}

/**
 * @param {Session} session
 * @param {string} view
 */
function keyOf({ harness, id }, view) {
  return JSON.stringify([harness, id, view]);
}
