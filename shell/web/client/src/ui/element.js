// The base class of the custom elements. It listens to a `SessionStore` and decides when to render.

/** @import { Session } from '../../types/model.js' */
/** @import { Markup } from '../markup/markup.js' */
/** @import { SessionStore } from '../store.js' */
import { builtInCatalog } from '../catalog.js';
import { standaloneMarkup } from '../markup/standalone.js';
import { isOffline } from './connection.js';
import { oncePerFrame } from './dom.js';
import { Formatter } from './formatter.js';

/**
 * @typedef {object} DrawContext
 * @property {Session} session
 * @property {Formatter} words
 * @property {Markup} [markup]
 * @property {number} now
 * @property {boolean} offline Whether the store has lost its source, so that the session may be out of date.
 */

/**
 * A server has no `HTMLElement`. It creates no element either, so any class lets it import this module.
 * @type {typeof HTMLElement}
 */
const BaseElement = globalThis.HTMLElement ?? class {};

/** An element that renders a store after each change, and also once a second to update the elapsed times. */
export class StoreElement extends BaseElement {
  /** @type {SessionStore | undefined} */
  #store;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;
  /** @type {Markup | undefined} */
  #markup;

  /**
   * Schedules a call of `draw` before the next frame.
   * @protected
   */
  redraw = oncePerFrame(() => {
    if (!this.isConnected) return;
    const { session, state, savedAt } = this.#store ?? {};
    const now = savedAt ?? Math.floor(Date.now() / 1000) * 1000;
    const markup = this.#store && this.#watchMarkup(this.#store.markup ?? standaloneMarkup());
    this.draw(session && { session, words: this.words, markup, now, offline: isOffline(state) });
  });

  /**
   * The store's strings, or else the built-in ones in the language of the page.
   * @protected
   */
  get words() {
    return Formatter.of(this.#store?.catalog ?? builtInCatalog(this.closest('[lang]')?.getAttribute('lang')));
  }

  /** The store to render: an `AcpStore`, a `Subscription`, or a `SessionStore` to which you apply patches yourself. */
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
    this.adoptProperty('store');
    this.#timer = setInterval(this.redraw, 1000);
  }

  /**
   * A property that was assigned before the element was defined is a plain one, which hides the setter. This deletes it
   * and assigns it again.
   * @protected
   * @param {string} name
   */
  adoptProperty(name) {
    const value = Reflect.get(this, name);
    Reflect.deleteProperty(this, name);
    Reflect.set(this, name, value);
  }

  disconnectedCallback() {
    this.#store?.removeEventListener('change', this.redraw);
    this.#watchMarkup(undefined);
    clearInterval(this.#timer);
  }

  /** @param {Markup | undefined} markup */
  #watchMarkup(markup) {
    if (markup === this.#markup) return markup;
    this.#markup?.removeEventListener('change', this.redraw);
    markup?.addEventListener('change', this.redraw);
    return (this.#markup = markup);
  }

  attributeChangedCallback() {
    this.redraw();
  }

  /**
   * @protected
   * @param {DrawContext | undefined} _context Absent until the store has a session.
   */
  draw(_context) {}
}
