// Virtual scrolling for long lists. Only the rows near the viewport are in the DOM, and padding takes the place of the
// others.

/** @import { Child } from './dom.js' */
import { h, render } from './dom.js';

/** A list of at most this many rows is rendered in full, so that the browser's text search finds everything. */
const MAX_UNVIRTUALIZED_ROWS = 100;
/** How far above and below the viewport rows are rendered. */
const OVERSCAN_PX = 700;
/** A scroll position this close to the end counts as being at the end. */
const END_TOLERANCE_PX = 8;

/** A virtual list whose rows can have any height. A row's height is estimated until the row has been rendered. */
export class VirtualList {
  /** Whether the list is scrolled to its end. With `sticksToEnd`, such a list stays at the end as it grows. */
  atEnd = false;
  /** The indexes of the rendered rows, as `[start, end]` with `end` excluded. */
  range = [0, 0];
  /** @type {number[]} */
  #heights = [];
  /** @type {number | undefined} */
  #revealIndex;
  #lastScrollTop = 0;
  #list;
  #estimate;
  #sticksToEnd;

  /**
   * @param {HTMLElement} list An empty element whose parent scrolls.
   * @param {{ estimate: number, sticksToEnd?: boolean, redraw: () => void }} options `redraw` is called after a
   *   scroll or a resize, and must cause a call of `draw`.
   */
  constructor(list, { estimate, sticksToEnd = false, redraw }) {
    this.#list = list;
    this.#estimate = estimate;
    this.#sticksToEnd = sticksToEnd;
    this.#scroller.addEventListener('scroll', redraw, { passive: true });
    new ResizeObserver(redraw).observe(this.#scroller);
  }

  get #scroller() {
    return /** @type {HTMLElement} */ (this.#list.parentElement);
  }

  /**
   * Makes the next `draw` scroll this row into view.
   * @param {number} index
   */
  reveal(index) {
    this.#revealIndex = index;
  }

  /**
   * Renders the rows near the viewport, and corrects the scroll position so that the visible content does not jump. For
   * example, if a row above the viewport turns out 20 px taller than its estimate, the list scrolls down by 20 px.
   * @param {number} count
   * @param {(index: number) => Child} row Renders a row. Returns nothing if the row is not loaded yet.
   * @param {(index: number) => string | number} [key]
   */
  draw(count, row, key = (index) => index) {
    const scroller = this.#scroller;
    const viewHeight = scroller.clientHeight;
    if (!viewHeight) return;
    if (Math.abs(scroller.scrollTop - this.#lastScrollTop) > 1) this.atEnd = this.#isAtEnd();
    const pinned = this.#sticksToEnd && this.atEnd && this.#revealIndex === undefined;
    const anchor = this.#revealIndex ?? this.#anchor(scroller.scrollTop, viewHeight);
    const anchorOffset = this.#revealIndex === undefined ? this.#offset(anchor) - scroller.scrollTop : viewHeight / 3;
    const top = () => (pinned ? this.#offset(count) - viewHeight : this.#offset(anchor) - anchorOffset);
    this.#revealIndex = undefined;
    this.#heights.length = count;
    // Measured heights replace the estimates, which can bring more rows into view. So repeat a few times.
    for (let pass = 0; pass < 4; pass++) {
      const range =
        count <= MAX_UNVIRTUALIZED_ROWS
          ? [0, count]
          : [this.#rowAt(top() - OVERSCAN_PX), this.#rowAt(top() + viewHeight + OVERSCAN_PX) + 1];
      if (pass > 0 && range[0] >= this.range[0] && range[1] <= this.range[1]) break;
      this.#drawRange(range, row, key);
    }
    const wanted = pinned ? scroller.scrollHeight - viewHeight : top();
    if (Math.abs(scroller.scrollTop - wanted) >= 1) scroller.scrollTop = wanted;
    this.#lastScrollTop = scroller.scrollTop;
    this.atEnd = this.#isAtEnd();
  }

  /**
   * @param {number[]} range
   * @param {(index: number) => Child} row
   * @param {(index: number) => string | number} key
   */
  #drawRange(range, row, key) {
    this.range = range;
    const [start, end] = range;
    const rows = Array.from({ length: end - start }, (_, position) => {
      const index = start + position;
      const content = row(index);
      const style = content ? null : { height: `${this.#height(index)}px` };
      return h('div.row', { key: key(index), 'data-index': index, class: !content && 'absent', style }, content);
    });
    const focused = this.#list.matches(':focus-within');
    this.#pad();
    render(this.#list, rows);
    if (focused && !this.#list.matches(':focus-within')) this.#scroller.focus({ preventScroll: true });
    for (const [position, child] of [...this.#list.children].entries()) {
      this.#heights[start + position] = child.getBoundingClientRect().height;
    }
  }

  #pad() {
    const [start, end] = this.range;
    this.#list.style.paddingBlock = `${this.#offset(start)}px ${this.#offset(this.#heights.length) - this.#offset(end)}px`;
  }

  /**
   * Chooses the row that must keep its position on the screen: the first visible row that is loaded. A placeholder is a
   * poor choice, because its height changes when its content arrives.
   * @param {number} top
   * @param {number} viewHeight
   */
  #anchor(top, viewHeight) {
    const first = this.#rowAt(top);
    const last = this.#rowAt(top + viewHeight);
    const loadedRows = this.#list.querySelectorAll(':scope > :not(.absent)');
    const indexes = [...loadedRows].map((row) => Number(row.getAttribute('data-index')));
    return indexes.find((index) => index >= first && index <= last) ?? first;
  }

  #isAtEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    return scrollHeight - scrollTop - clientHeight <= END_TOLERANCE_PX;
  }

  /** @param {number} index */
  #height(index) {
    return this.#heights[index] ?? this.#estimate;
  }

  /** @param {number} index */
  #offset(index) {
    let offset = 0;
    for (let above = 0; above < index; above++) offset += this.#height(above);
    return offset;
  }

  /** @param {number} offset */
  #rowAt(offset) {
    let index = 0;
    while (index < this.#heights.length - 1 && offset >= this.#height(index)) {
      offset -= this.#height(index);
      index++;
    }
    return index;
  }
}
