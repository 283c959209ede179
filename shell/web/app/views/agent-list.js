// The base class of a session's tabs that are long lists: Subagents, Timeline and Files.

/** @import { Agent, Session } from '/types/model.js' */
/** @import { Child } from '/client/ui/dom.js' */
/** @import { Place } from '/client/ui/virtual-list.js' */
/** @import { Route } from '../route.js' */
import { h, render } from '/client/ui/dom.js';
import { StoreElement } from '/client/ui/element.js';
import { moveInRows } from '/client/ui/list-keys.js';
import { ViewMemory } from '/client/ui/view-memory.js';
import { VirtualList } from '/client/ui/virtual-list.js';

/** @typedef {{ place?: Place, choices?: string, expanded: Set<string> }} ListState */

/** @type {ViewMemory<ListState>} */
const memory = new ViewMemory();

/** An element with a heading above a virtual list. It goes on where the user left it, and its rows take keys. */
export class AgentList extends StoreElement {
  static observedAttributes = ['selected'];
  /**
   * Whether the pointer is over the rows, so that they should not change places.
   * @protected
   */
  isPointedAt = false;
  /** @type {VirtualList | undefined} */
  #list;
  /** @type {ListState | undefined} */
  #keptState;
  /** @type {{ key: string }[]} */
  #rows = [];
  /** @type {Route['options']} */
  #routeOptions;

  /** The choices in the link. */
  get routeOptions() {
    return this.#routeOptions;
  }

  set routeOptions(options) {
    this.#routeOptions = options;
    this.redraw();
  }

  get #state() {
    const session = /** @type {Session} */ (this.store?.session);
    return (this.#keptState ??= memory.get(session, this.localName) ?? { expanded: new Set() });
  }

  /**
   * The key of the row that has the focus.
   * @protected
   */
  get focusedKey() {
    return this.#rows[this.#list?.rows.indexOf(document.activeElement) ?? -1]?.key;
  }

  /**
   * @protected
   * @param {string} key
   */
  isExpanded(key) {
    return this.#state.expanded.has(key);
  }

  /**
   * @protected
   * @param {string} key
   */
  toggleExpanded(key) {
    const { expanded } = this.#state;
    if (!expanded.delete(key)) expanded.add(key);
    this.redraw();
  }

  /**
   * @protected
   * @template {{ key: string, agent?: Agent }} Row
   * @param {{ label: string, heading: Child, rows: Row[], estimate: number, choices?: string, empty?: Child }} list
   *   `choices` stands for the filter and the order. When it changes, the list goes back to its start.
   * @param {(row: Row, selected: boolean) => Child} view
   */
  drawList({ label, heading, rows, estimate, choices, empty }, view) {
    const scroller = h('div.scroller', { role: 'group', 'aria-label': label, tabindex: -1 }, h('div.rows'));
    render(this, [heading, rows.length === 0 && empty, scroller]);
    const list = (this.#list ??= this.#newList(estimate));
    const state = this.#state;
    if (state.choices !== choices) list.reveal(0, 0);
    const selected = this.getAttribute('selected');
    list.draw(
      rows.length,
      (index) => view(rows[index], rows[index].agent?.id === selected),
      (index) => rows[index].key,
    );
    this.#rows = rows;
    Object.assign(state, { place: list.place, choices });
    memory.set(/** @type {Session} */ (this.store?.session), this.localName, state);
  }

  /** @param {number} estimate */
  #newList(estimate) {
    const rows = /** @type {HTMLElement} */ (this.querySelector('.rows'));
    const list = new VirtualList(rows, { estimate, redraw: this.redraw });
    list.place = this.#state.place ?? list.place;
    list.scroller.addEventListener('keydown', (event) => moveInRows(event, list));
    rows.addEventListener('pointermove', (event) => {
      this.isPointedAt = true;
      list.holdRowOf(event);
    });
    rows.addEventListener('pointerleave', () => {
      this.isPointedAt = false;
      this.redraw();
    });
    return list;
  }
}
