/** @import { Session } from '../../types/model.js' */
/** @import { SessionStore } from '../store.js' */
import { oncePerFrame } from './dom.js';
import { Formatter } from './formatter.js';

/** @typedef {{ session: Session, words: Formatter, now: number }} DrawContext */

/** An element that draws a store: after each change, and every second for the timers. */
export class StoreElement extends HTMLElement {
  /** @type {SessionStore | undefined} */
  #store;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;

  /**
   * Draws again before the next frame.
   * @protected
   */
  redraw = oncePerFrame(() => {
    const { session, catalog } = this.#store ?? {};
    const now = Math.floor(Date.now() / 1000) * 1000;
    if (this.isConnected) this.draw(session && catalog && { session, words: Formatter.of(catalog), now });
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
    this.#timer = setInterval(this.redraw, 1000);
  }

  disconnectedCallback() {
    this.#store?.removeEventListener('change', this.redraw);
    clearInterval(this.#timer);
  }

  attributeChangedCallback() {
    this.redraw();
  }

  /**
   * @protected
   * @param {DrawContext | undefined} _context Absent while there is nothing to draw.
   */
  draw(_context) {}
}
