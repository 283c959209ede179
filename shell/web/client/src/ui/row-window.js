// Puts a range of a virtual list's rows into the DOM, and keeps the focus while rows come and go.

/** @import { Child } from './dom.js' */
/** @import { RowHeights } from './row-heights.js' */
import { h, render } from './dom.js';

/**
 * @typedef {object} RowSource
 * @property {(index: number) => Child} row Renders a row. Returns nothing if the row is not loaded yet.
 * @property {(index: number) => string | number} key
 */

/** The control that stands for its row when the keys move the focus. */
const MAIN_CONTROL = '.opener, .fold';

/** The rendered rows. Padding takes the place of the others. */
export class RowWindow {
  /** The indexes of the rows near the viewport, as `[start, end]` with `end` excluded. */
  range = [0, 0];
  /** @type {Map<number, { key: string | number, content: Child, element: HTMLElement }>} */
  #rows = new Map();
  #list;
  #heights;

  /**
   * @param {HTMLElement} list
   * @param {RowHeights} heights
   */
  constructor(list, heights) {
    this.#list = list;
    this.#heights = heights;
  }

  /** @param {number} index */
  element(index) {
    return this.#rows.get(index)?.element;
  }

  /** @param {number} index */
  isLoaded(index) {
    return Boolean(this.#rows.get(index)?.content);
  }

  get hasPlaceholders() {
    return [...this.#rows.values()].some(({ content }) => !content);
  }

  /**
   * The index of the row that contains a node.
   * @param {EventTarget | null} node
   */
  indexOf(node) {
    if (!(node instanceof Node)) return undefined;
    for (const [index, { element }] of this.#rows) if (element.contains(node)) return index;
  }

  /**
   * Renders a range. The row that has the focus stays too, however far away it is, with a margin that fills the gap.
   * @param {number[]} range
   * @param {RowSource} source
   */
  draw(range, source) {
    const heights = this.#heights;
    const [start, end] = (this.range = range);
    const active = /** @type {HTMLElement | null} */ (this.#activeElement());
    const oldIndex = this.indexOf(active) ?? -1;
    const focused = this.#rows.get(oldIndex);
    const kept = focused && findKey(source, heights.count, focused.key, oldIndex);
    const indexes = Array.from({ length: end - start }, (_, position) => start + position);
    if (kept !== undefined && kept < start) indexes.unshift(kept);
    if (kept !== undefined && kept >= end) indexes.push(kept);
    const rows = indexes.map((index) => {
      // The source may have dropped the data of a row that is far from the viewport.
      const content = source.row(index) || (index === kept && focused?.content);
      return { index, key: source.key(index), content };
    });
    const views = rows.map(({ index, key, content }) => {
      const style = {
        height: content ? null : `${heights.height(index)}px`,
        'margin-bottom': index < start ? `${heights.top(start) - heights.top(index + 1)}px` : null,
        'margin-top': index >= end ? `${heights.top(index) - heights.top(end)}px` : null,
      };
      return h('div.row', { key, 'data-index': index, class: !content && 'absent', style }, content);
    });
    const below = heights.top(heights.count) - heights.top((indexes.at(-1) ?? -1) + 1);
    this.#list.style.paddingBlock = `${heights.top(indexes[0] ?? 0)}px ${below}px`;
    render(this.#list, views);
    const elements = /** @type {HTMLElement[]} */ ([...this.#list.children]);
    this.#rows = new Map(rows.map((row, position) => [row.index, { ...row, element: elements[position] }]));
    if (!focused) return;
    if (this.#activeElement() !== active) active?.focus({ preventScroll: true });
    const hasJustLoaded = !focused.content && kept !== undefined && this.isLoaded(kept);
    if (hasJustLoaded || this.#activeElement() !== active) this.focus(kept ?? Math.min(oldIndex, end - 1));
  }

  /** Measures the rendered rows, and returns whether any height has changed. */
  measure() {
    let changed = false;
    for (const [index, { element }] of this.#rows) {
      if (this.#heights.set(index, element.getBoundingClientRect().height)) changed = true;
    }
    return changed;
  }

  /**
   * Focuses a row's main control, or else the row, or else the scrolling element. It does not scroll.
   * @param {number} index
   */
  focus(index) {
    const row = this.element(index);
    const target = /** @type {HTMLElement} */ (row?.querySelector(MAIN_CONTROL) ?? row ?? this.#list.parentElement);
    if (target === row) {
      // A row is focusable only for now. Otherwise every click on its text would focus it.
      row.tabIndex = -1;
      row.onblur = () => this.#activeElement() !== row && row.removeAttribute('tabindex');
    }
    target.focus({ preventScroll: true });
  }

  #activeElement() {
    return /** @type {Document | ShadowRoot} */ (this.#list.getRootNode()).activeElement;
  }
}

/**
 * Finds the row with a key. It is usually still at `hint`.
 * @param {RowSource} source
 * @param {number} count
 * @param {string | number | undefined} key
 * @param {number} hint
 */
export function findKey(source, count, key, hint) {
  if (key === undefined) return undefined;
  if (hint < count && source.key(hint) === key) return hint;
  for (let index = 0; index < count; index++) if (source.key(index) === key) return index;
}
