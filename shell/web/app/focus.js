/** @import { ConversationElement } from '/client/elements.js' */
/** @import { Route } from './route.js' */

/** Takes the focus into a child pane that opens, back when it closes, and to the launch that a link names. */
export class Focus {
  /** @type {Route | undefined} */
  #route;
  /** @type {HTMLElement | undefined} */
  #origin;
  /** @type {(() => boolean) | undefined} Tried after each drawing, until it finds its element. */
  #pending;

  /** @param {Route} route */
  navigated(route) {
    const { child, call } = route;
    const before = this.#route?.child;
    this.#route = route;
    const moved = JSON.stringify(child) !== JSON.stringify(before);
    if (child && !document.activeElement?.closest('.child')) this.#origin = focused();
    if (call) this.#pending = () => reveal(child ? '.child' : '.primary', call);
    else if (child) this.#pending = moved ? () => focus(document.querySelector('.child h2')) : undefined;
    else this.#pending = before && (() => this.#giveBack());
  }

  drawn() {
    if (this.#pending?.()) this.#pending = undefined;
  }

  #giveBack() {
    const lost = () => document.activeElement === document.body;
    if (lost()) this.#origin?.focus();
    if (lost()) focus(document.querySelector('.primary h1'));
    return true;
  }
}

function focused() {
  const element = document.activeElement;
  return /** @type {HTMLElement | undefined} */ (element?.shadowRoot?.activeElement ?? element ?? undefined);
}

/** @param {HTMLElement | null} element */
function focus(element) {
  element?.focus();
  return element !== null;
}

/**
 * @param {string} pane
 * @param {string} call
 */
function reveal(pane, call) {
  /** @type {ConversationElement | null} */
  const conversation = document.querySelector(`${pane} offshoot-conversation`);
  conversation?.revealLaunch(call);
  return conversation !== null;
}
