// The base class of the custom elements. It listens to a `SessionStore` and decides when to render.

/** @import { Session } from '../../types/model.js' */
/** @import { SessionStore } from '../store.js' */
import { oncePerFrame } from './dom.js';
import { Formatter } from './formatter.js';

/** @typedef {{ session: Session, words: Formatter, now: number }} DrawContext */

/** An element that renders a store after each change, and also once a second to update the elapsed times. */
export class StoreElement extends HTMLElement {
  /** @type {SessionStore | undefined} */
  #store;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;

  /**
   * Schedules a call of `draw` before the next frame.
   * @protected
   */
  redraw = oncePerFrame(() => {
    const { session, catalog } = this.#store ?? {};
    const now = Math.floor(Date.now() / 1000) * 1000;
    if (this.isConnected) this.draw(session && catalog && { session, words: Formatter.of(catalog), now });
  });

  /** The store to render: a `Subscription`, or a `SessionStore` to which you apply patches yourself. */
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
    // If `store` was assigned before the element was defined, it is a plain property that hides the setter. Delete that
    // property and assign it again.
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
   * @param {DrawContext | undefined} _context Absent until the store has both a session and a catalog.
   */
  draw(_context) {}
}
