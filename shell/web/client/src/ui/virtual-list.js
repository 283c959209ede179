// Virtual scrolling for long lists. Only the rows near the viewport are in the DOM.
//
// The list's state is not a scroll position but a `Place`: one row, and where on the screen it is. Only the user and
// the list's methods change the place. After any other change, such as a row above that turns out taller than its
// estimate, the list scrolls so that the row is at its place again.

/** @import { RowSource } from './row-window.js' */
import { RowHeights } from './row-heights.js';
import { findKey, RowWindow } from './row-window.js';
import { ScrollTracker } from './scroll-tracker.js';

/**
 * @typedef {object} Place
 * @property {number} index
 * @property {number} offset The distance from the top of the viewport down to the top of the row.
 * @property {(string | number)[]} [keys] The keys of the row and of the next one, which find it if rows move.
 * @property {{ width: number, height: number }} [size] The row's size, by which the offset is scaled at another width.
 */

/** A list of at most this many rows is rendered in full, so that the browser's text search finds everything. */
const MAX_UNVIRTUALIZED_ROWS = 100;
/** How far above and below the viewport rows are rendered, at least. */
const OVERSCAN_PX = 700;

/** A virtual list whose rows can have any height. A row's height is estimated until the row has been rendered. */
export class VirtualList {
  /**
   * Save it and assign it to a new list to go on reading there.
   * @type {Place}
   */
  place = { index: 0, offset: 0 };
  /** @readonly */
  heights;
  /** @readonly */
  rows;
  /** @readonly */
  scroller;
  /** @type {RowSource} */
  #source = { row: () => null, key: (index) => index };
  /**
   * The end can be in view by chance, as beside a revealed row whose content is still to come. The list then keeps its
   * place while rows grow, and follows the end only once a row is added.
   */
  #showsEnd = false;
  #tracker;
  #sticksToEnd;
  #redraw;

  /**
   * @param {HTMLElement} list An empty element whose parent scrolls.
   * @param {{ estimate: number, sticksToEnd?: boolean, redraw: () => void }} options `redraw` is called after a
   *   scroll or a resize, and must cause a call of `draw`.
   */
  constructor(list, { estimate, sticksToEnd = false, redraw }) {
    this.scroller = /** @type {HTMLElement} */ (list.parentElement);
    this.heights = new RowHeights(estimate);
    this.rows = new RowWindow(list, this.heights);
    this.#tracker = new ScrollTracker(this.scroller, redraw);
    this.#sticksToEnd = sticksToEnd;
    this.#redraw = redraw;
    this.scroller.addEventListener('scroll', redraw, { passive: true });
    // A row that is unfolded must grow downwards.
    list.addEventListener('click', (event) => this.holdRowOf(event), { capture: true });
    const observer = new ResizeObserver((entries) => this.#resized(entries));
    observer.observe(this.scroller);
    observer.observe(list);
  }

  /** Whether the list is scrolled to its end. With `sticksToEnd`, such a list stays at the end as it grows. */
  get atEnd() {
    return this.#tracker.atEnd || this.#showsEnd;
  }

  set atEnd(atEnd) {
    this.#followUser();
    this.#tracker.atEnd = atEnd;
    this.#showsEnd = false;
  }

  /** Whether the list keeps its end in view, rather than its place. */
  get followsEnd() {
    return this.#sticksToEnd && this.#tracker.atEnd;
  }

  /** The indexes of the rows near the viewport, as `[start, end]` with `end` excluded. */
  get range() {
    return this.rows.range;
  }

  /**
   * Makes the next `draw` put a row at `offset` below the top of the viewport.
   * @param {number} index
   * @param {number} [offset]
   */
  reveal(index, offset = this.scroller.clientHeight / 3) {
    this.atEnd = false;
    this.place = { index, offset };
  }

  /**
   * Makes the event's row the one that stays where it is on the screen.
   * @param {Event} event
   */
  holdRowOf({ target }) {
    this.#followUser();
    const index = this.rows.indexOf(target);
    if (index !== undefined) this.place = this.#placeOf(index);
  }

  /**
   * Renders the rows near the place, and scrolls to it.
   * @param {number} count
   * @param {RowSource['row']} row
   * @param {RowSource['key']} [key]
   */
  draw(count, row, key = (index) => index) {
    this.#followUser();
    const viewHeight = this.scroller.clientHeight;
    if (!viewHeight) return;
    const { heights, rows } = this;
    this.#source = { row, key };
    if (count > heights.count && this.#showsEnd && this.#tracker.showsEnd()) this.atEnd = true;
    heights.count = count;
    this.place.index = this.#findPlace();
    const overscan = Math.max(OVERSCAN_PX, viewHeight);
    // Measured heights replace the estimates, which can bring more rows into view. So repeat a few times.
    for (let pass = 0; pass < 4; pass++) {
      const top = Math.max(0, Math.min(this.#wantedTop(), heights.top(count) - viewHeight));
      const range =
        count <= MAX_UNVIRTUALIZED_ROWS
          ? [0, count]
          : [heights.rowAt(top - overscan), heights.rowAt(top + viewHeight + overscan) + 1];
      if (pass > 0 && range[0] >= rows.range[0] && range[1] <= rows.range[1]) break;
      rows.draw(range, this.#source);
      rows.measure();
    }
    this.#scrollToPlace();
  }

  /** Draws the same rows at once, so that a key's effect is there before the next key. */
  drawNow() {
    this.draw(this.heights.count, this.#source.row, this.#source.key);
    this.#redraw();
  }

  /**
   * Corrects the scroll position before the browser paints, when a row has changed its size outside `draw`.
   * @param {ResizeObserverEntry[]} entries
   */
  #resized(entries) {
    this.#followUser();
    if (!this.scroller.clientHeight) return;
    if (!this.rows.measure() && !entries.some(({ target }) => target === this.scroller)) return;
    this.#scrollToPlace();
    this.#redraw();
  }

  #followUser() {
    if (this.#tracker.takeMovement()) this.place = this.#visiblePlace();
  }

  #scrollToPlace() {
    this.#tracker.moveTo(this.followsEnd ? this.scroller.scrollHeight : this.#wantedTop());
    if (this.followsEnd) this.place = this.#visiblePlace();
    // Placeholders are often shorter than their rows, so the end may only seem to be in view.
    this.#showsEnd = !this.rows.hasPlaceholders && this.#tracker.showsEnd();
  }

  #wantedTop() {
    const { heights, scroller } = this;
    if (this.followsEnd) return heights.top(heights.count) - scroller.clientHeight;
    const { index, offset, size } = this.place;
    const height = heights.height(index);
    let above = -offset;
    if (above > 0 && size && size.width !== scroller.clientWidth) above *= height / size.height;
    // The row has been folded or is not loaded yet, and would be out of sight.
    if (above > height) above = Math.max(0, height - scroller.clientHeight / 3);
    return heights.top(index) + above;
  }

  /** Finds the place's row after rows have moved. If that row alone has jumped, as in a sorted list, the view stays. */
  #findPlace() {
    const { count } = this.heights;
    const { index, keys = [] } = this.place;
    const candidates = keys.flatMap((key, step) => {
      const found = findKey(this.#source, count, key, index + step);
      return found === undefined ? [] : [found - step];
    });
    candidates.sort((a, b) => Math.abs(a - index) - Math.abs(b - index));
    return Math.max(0, Math.min(candidates[0] ?? index, count - 1));
  }

  /**
   * Chooses the first loaded row that begins in the viewport. A row that is cut off at the top, or a placeholder, is a
   * worse choice, because a change of its height would move everything that the user is reading.
   * @returns {Place}
   */
  #visiblePlace() {
    const { scrollTop, clientHeight } = this.scroller;
    if (scrollTop <= 0) return { index: 0, offset: 0 };
    const first = this.heights.rowAt(scrollTop);
    const last = this.heights.rowAt(scrollTop + clientHeight - 1);
    for (let index = first; index <= last; index++) {
      if (this.heights.top(index) >= scrollTop && this.rows.isLoaded(index)) return this.#placeOf(index);
    }
    return this.#placeOf(first);
  }

  /**
   * @param {number} index
   * @returns {Place}
   */
  #placeOf(index) {
    const { heights, scroller } = this;
    return {
      index,
      offset: heights.top(index) - scroller.scrollTop,
      keys: [index, index + 1].filter((each) => each < heights.count).map(this.#source.key),
      size: { width: scroller.clientWidth, height: heights.height(index) },
    };
  }
}
