// Brings one block of a conversation into view: it scrolls there, unfolds the block, focuses it and marks a text in it.

/** @import { OpenConversation } from './conversation-rows.js' */
/** @import { Place, VirtualList } from './virtual-list.js' */
import { TextMarks } from './text-marks.js';

/** @typedef {(current: OpenConversation) => Promise<number | undefined> | number} FindBlock */

/** A revealed row begins at most this far down the viewport, and a marked text is put there. */
const VIEW_SHARE = 1 / 3;

/**
 * One request to show a block. The block may have to be looked up and loaded first, and its content may arrive late, so
 * the work is spread over the element's draws: call `beforeDraw` and `afterDraw` around each.
 */
export class Reveal {
  /** @type {'new' | 'finding' | 'found' | 'loading' | 'shown' | 'failed'} */
  #step = 'new';
  #index = 0;
  /** @type {Place | undefined} While the list is still at this place, the user has not scrolled. */
  #place;
  /** @type {HTMLElement | undefined} */
  #row;
  #find;
  #marks;
  #unfolds;

  /**
   * @param {FindBlock} find
   * @param {{ text?: string, unfolds: boolean }} options A block that `unfolds` also stays highlighted. Others flash.
   */
  constructor(find, { text, unfolds }) {
    this.#find = find;
    this.#marks = text?.trim() ? new TextMarks(text) : undefined;
    this.#unfolds = unfolds;
  }

  /**
   * @param {OpenConversation} current
   * @param {VirtualList} list
   */
  beforeDraw(current, list) {
    if (this.#step === 'new') {
      this.#step = 'finding';
      const found = this.#find(current);
      if (typeof found === 'number') this.#found(found);
      else found.then((index) => this.#found(index)).then(current.redraw);
    }
    // A link may name a block that a live session has not reported yet. It is shown when it comes.
    if (this.#step !== 'found' || this.#index >= (current.blocks.count() ?? 0) || !list.scroller.clientHeight) return;
    this.#step = 'loading';
    this.#scroll(list, list.scroller.clientHeight * VIEW_SHARE);
  }

  /**
   * @param {OpenConversation} current
   * @param {VirtualList} list
   */
  afterDraw(current, list) {
    const row = list.rows.element(this.#index);
    if ((this.#step !== 'loading' && this.#step !== 'shown') || !row || !list.rows.isLoaded(this.#index)) return;
    this.#row = row;
    row.toggleAttribute('data-revealed', this.#unfolds);
    if (this.#step === 'loading') {
      this.#step = 'shown';
      if (this.#unfolds) unfold(row, current.toggled, this.#index);
      else flash(row);
      list.drawNow();
      list.rows.focus(this.#index);
      const spare = list.scroller.clientHeight - row.offsetHeight;
      this.#scroll(list, Math.max(8, spare * VIEW_SHARE));
    }
    if (!this.#marks?.update(row)) return;
    // The line of a folded block or of a launch repeats its start, and may be clipped before the match.
    const match = this.#marks.ranges.find((range) => !range.startContainer.parentElement?.closest('.fold, .opener'));
    const block = current.blocks.at(this.#index);
    if (!match && block?.kind === 'tool') current.calls.showAll(block);
    if (match && list.place === this.#place) this.#scrollToMatch(match, row, list);
  }

  close() {
    this.#marks?.clear();
    this.#row?.removeAttribute('data-revealed');
  }

  /** @param {number | undefined} index */
  #found(index) {
    this.#index = index ?? -1;
    this.#step = Number.isInteger(this.#index) && this.#index >= 0 ? 'found' : 'failed';
  }

  /**
   * @param {VirtualList} list
   * @param {number} offset
   */
  #scroll(list, offset) {
    list.reveal(this.#index, offset);
    this.#place = list.place;
    if (this.#step === 'shown') list.drawNow();
  }

  /**
   * @param {Range} match
   * @param {HTMLElement} row
   * @param {VirtualList} list
   */
  #scrollToMatch(match, row, list) {
    const box = () => match.getClientRects()[0] ?? match.getBoundingClientRect();
    for (let part = match.startContainer.parentElement; part && part !== row; part = part.parentElement) {
      if (part instanceof HTMLDetailsElement) part.open = true;
      if (!/auto|scroll/.test(getComputedStyle(part).overflow)) continue;
      const { top, left, right } = part.getBoundingClientRect();
      part.scrollTop += box().top - top - part.clientHeight * VIEW_SHARE;
      if (box().right > right) part.scrollLeft += box().left - left - part.clientWidth * VIEW_SHARE;
    }
    const depth = box().top - row.getBoundingClientRect().top;
    const viewHeight = list.scroller.clientHeight;
    // The start of the block stays in view if the match is near enough to it.
    if (list.place.offset + depth > viewHeight * (1 - VIEW_SHARE / 2))
      this.#scroll(list, viewHeight * VIEW_SHARE - depth);
  }
}

/**
 * Whether a block is folded by default depends on its content, so this asks the rendered row.
 * @param {HTMLElement} row
 * @param {Set<number>} toggled
 * @param {number} index
 */
function unfold(row, toggled, index) {
  const fold = row.querySelector('.fold');
  if (!fold) toggled.add(index);
  else if (fold.ariaExpanded === 'false' && !toggled.delete(index)) toggled.add(index);
}

/** @param {HTMLElement} row */
function flash(row) {
  const shadows = ['0 0 0 4px var(--ring)', '0 0 0 4px transparent'];
  row.querySelector('.block > :last-child')?.animate({ boxShadow: shadows }, { duration: 1800, easing: 'ease-in' });
}
