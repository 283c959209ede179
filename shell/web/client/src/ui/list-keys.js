// The keys that move through a virtual list. The browser's own would scroll away from the row that has the focus.

/** @import { VirtualList } from './virtual-list.js' */

/** A page is a little less than the viewport, so that two pages overlap. */
const PAGE_SHARE = 0.875;

/**
 * Handles Up, Down, Page Up, Page Down, Home and End in a list whose rows are chosen one by one.
 * @param {KeyboardEvent} event
 * @param {VirtualList} list
 */
export function moveInRows(event, list) {
  const { heights, rows, scroller } = list;
  if (!isForList(event, list)) return;
  const from = rows.indexOf(event.target) ?? heights.rowAt(scroller.scrollTop);
  const page = scroller.clientHeight * PAGE_SHARE;
  const wanted = {
    ArrowDown: from + 1,
    ArrowUp: from - 1,
    PageDown: Math.max(from + 1, heights.rowAt(heights.top(from) + page)),
    PageUp: Math.min(from - 1, heights.rowAt(heights.top(from) - page) + (heights.top(from) > page ? 1 : 0)),
    Home: 0,
    End: Infinity,
  }[event.key];
  if (wanted === undefined) return;
  event.preventDefault();
  const to = Math.max(0, Math.min(wanted, heights.count - 1));
  // After a page, the new row is where the old one was. Otherwise the list scrolls as little as it can.
  const offset = heights.top(event.key.startsWith('Page') ? from : to) - scroller.scrollTop;
  // The second pass knows the row's real height.
  for (let pass = 0; pass < 2; pass++) {
    list.reveal(to, Math.max(0, Math.min(offset, scroller.clientHeight - heights.height(to))));
    list.drawNow();
  }
  rows.focus(to);
}

/**
 * Handles Page Up, Page Down, Home and End in a list that is read as text, where a row can be taller than a page. If a
 * row has the focus, the focus moves along.
 * @param {KeyboardEvent} event
 * @param {VirtualList} list
 */
export function moveInText(event, list) {
  const { heights, rows, scroller } = list;
  const page = scroller.clientHeight * PAGE_SHARE;
  const distance = { PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }[event.key];
  if (distance === undefined || !isForList(event, list)) return;
  event.preventDefault();
  if (event.key === 'Home') list.reveal(0, 0);
  else if (event.key === 'End') list.atEnd = true;
  else scroller.scrollTop += distance;
  list.drawNow();
  if (event.target !== scroller) rows.focus(distance > 0 && list.atEnd ? heights.count - 1 : list.place.index);
}

/**
 * Fields, popovers and parts that scroll by themselves keep their keys.
 * @param {KeyboardEvent} event
 * @param {VirtualList} list
 */
function isForList(event, { heights, scroller }) {
  const target = /** @type {HTMLElement} */ (event.target);
  const jumps = event.key === 'Home' || event.key === 'End';
  if (event.defaultPrevented || event.altKey || event.shiftKey || event.metaKey) return false;
  if ((event.ctrlKey && !jumps) || heights.count === 0) return false;
  if (target.closest('input, select, textarea, [popover]')) return false;
  const overflows = target.scrollHeight > target.clientHeight + 1;
  return target === scroller || !overflows || getComputedStyle(target).overflowY !== 'auto';
}
