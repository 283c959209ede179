// Chooses the access token. A restarted host has a new one, so a link or the browser's storage may hold an old one.

import { noteInHistory } from './history-state.js';
import { readStored, saveSetting } from './settings.js';

/**
 * The tokens that this tab knows. It tries the link's first and then the stored one, and shares a token with other tabs
 * only after the host has accepted it. So an old link can never replace a good token.
 */
export class Tokens {
  /** The token to use. It is empty if the tab knows of none. */
  current = '';
  /** @type {string | undefined} The last token that another tab announced. */
  #announced;
  /** @type {Set<string>} */
  #rejected = new Set();
  #shared = false;
  #channel = openChannel();

  /** @param {string | undefined} fromLink */
  constructor(fromLink) {
    this.#use(fromLink ?? history.state?.token ?? readStored('token') ?? '');
    addEventListener('hashchange', () => this.#keepForReload());
  }

  /**
   * Calls `listener` when another tab shares a token that differs from this tab's.
   * @param {() => void} listener
   */
  onOffer(listener) {
    /** @param {unknown} token */
    const offered = (token) => {
      if (typeof token !== 'string' || token === this.current) return;
      this.#announced = token;
      // The host has just accepted it. If it refused it earlier, the port led to another host then.
      this.#rejected.delete(token);
      listener();
    };
    addEventListener('storage', ({ key, newValue }) => key === 'offshoot.token' && offered(newValue));
    this.#channel?.addEventListener('message', ({ data }) => offered(data));
  }

  /** Call this when the host has accepted the current token. */
  accepted() {
    if (!this.#shared) this.share();
  }

  /** Gives the current token to the other tabs, and to those that are opened later. */
  share() {
    this.#shared = true;
    saveSetting('token', this.current);
    this.#channel?.postMessage(this.current);
    this.#keepForReload();
  }

  /** Call this when the host has refused the current token. Returns whether there is another to try. */
  rejected() {
    this.#rejected.add(this.current);
    const next = [readStored('token'), this.#announced].find((token) => token && !this.#rejected.has(token));
    if (next) this.#use(next);
    return Boolean(next);
  }

  /** @param {string} token */
  #use(token) {
    this.current = token;
    this.#shared = false;
    this.#keepForReload();
  }

  /**
   * The tab's history holds the token while storage does not: before the host has answered, or if storage is blocked.
   */
  #keepForReload() {
    const token = (this.current !== readStored('token') && this.current) || undefined;
    if (history.state?.token !== token) noteInHistory({ token });
  }
}

/** Tabs without storage can still hear each other, unless the browser blocks that too. */
function openChannel() {
  try {
    return new BroadcastChannel('offshoot.token');
  } catch {
    return undefined;
  }
}
