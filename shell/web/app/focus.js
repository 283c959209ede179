// Moves the keyboard focus after navigation, for users of a keyboard or a screen reader.

/** @import { Route } from './route.js' */
import { namesBlock, revealNamedBlock } from './named-block.js';

/**
 * Moves the focus into the child pane when it opens, and back when it closes. If the route names a block, that block
 * gets the focus instead.
 */
export class FocusManager {
  /** @type {Route | undefined} */
  #route;
  /** @type {HTMLElement | undefined} */
  #returnTarget;
  /** @type {(() => boolean) | undefined} Called after each render, until it finds its element and returns true. */
  #pendingMove;

  /** @param {Route} route */
  navigated(route) {
    const { child } = route;
    const before = this.#route?.child;
    this.#route = route;
    const moved = JSON.stringify(child) !== JSON.stringify(before);
    if (child && !document.activeElement?.closest('.child')) this.#returnTarget = activeElement();
    if (namesBlock(route)) this.#pendingMove = () => reveal(route);
    else if (child) this.#pendingMove = moved ? () => focus(document.querySelector('.child h2')) : undefined;
    else this.#pendingMove = before && (() => this.#restoreFocus());
  }

  drawn() {
    if (this.#pendingMove?.()) this.#pendingMove = undefined;
  }

  #restoreFocus() {
    const lost = () => document.activeElement === document.body;
    if (lost()) this.#returnTarget?.focus({ preventScroll: true });
    if (lost()) focus(document.querySelector('.primary h1'));
    return true;
  }
}

function activeElement() {
  const element = document.activeElement;
  return /** @type {HTMLElement | undefined} */ (element?.shadowRoot?.activeElement ?? element ?? undefined);
}

/** @param {HTMLElement | null} element */
function focus(element) {
  element?.focus();
  return element !== null;
}

/** @param {Route} route */
function reveal(route) {
  const isThere = revealNamedBlock(route);
  // The block takes the focus when it has loaded. It may also not be found at all.
  if (isThere && route.child) focus(document.querySelector('.child h2'));
  return isThere;
}
