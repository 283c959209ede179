/** @import { Session } from '../../types/model.js' */
/** @import { SessionStore } from '../store.js' */
import { perFrame } from './dom.js';
import { Words } from './words.js';

/** @typedef {{ session: Session, words: Words, now: number }} Scene */

/** An element that draws a store: after each change, and every second for the timers. */
export class StoreElement extends HTMLElement {
  /** @type {SessionStore | undefined} */
  #store;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #clock;

  /**
   * Draws again before the next frame.
   * @protected
   */
  redraw = perFrame(() => {
    const { session, catalog } = this.#store ?? {};
    const now = Math.floor(Date.now() / 1000) * 1000;
    if (this.isConnected) this.draw(session && catalog && { session, words: Words.of(catalog), now });
  });

  /** What to draw: a subscription, or a store that you feed with patches. */
  get store() {
    return this.#store;
  }

  set store(store) {
    this.#store?.removeEventListener('change', this.redraw);
    this.#store = store;
    if (this.isConnected) store?.addEventListener('change', this.redraw);
    this.redraw();
  }

  connectedCallback() {
    // A store that was set before the element was defined hides the accessor.
    const { store } = this;
    Reflect.deleteProperty(this, 'store');
    this.store = store;
    this.#clock = setInterval(this.redraw, 1000);
  }

  disconnectedCallback() {
    this.#store?.removeEventListener('change', this.redraw);
    clearInterval(this.#clock);
  }

  attributeChangedCallback() {
    this.redraw();
  }

  /**
   * @protected
   * @param {Scene | undefined} _scene Absent while there is nothing to draw.
   */
  draw(_scene) {}
}
