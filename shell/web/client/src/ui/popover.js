// Details that open on a click, a tap or a key. A `title` alone can be read only with a mouse.

/** @import { Child, Props } from './dom.js' */
import { h, render } from './dom.js';

/** @typedef {HTMLElement & { details?: () => Child }} Anchor */
/** @typedef {{ anchor: Anchor, popover: HTMLElement, drawn?: () => Child }} OpenPopover */

/** The gap between a popover and its anchor, and the least one to the edge of the window. */
const GAP_PX = 6;

/** @type {OpenPopover | undefined} Only one is open at a time. */
let current;

/**
 * Renders a short text as a button that opens its details. It must not be inside another button or a link.
 * @param {Child} label
 * @param {() => Child} details Called only while the popover is open, again after each render.
 * @param {Props} [props] For the button.
 */
export function infoButton(label, details, props) {
  const button = { type: 'button', 'aria-expanded': 'false', '.details': details, onclick: togglePopover, ...props };
  return h('span.with-info', null, h('button.info', button, label));
}

/**
 * Renders names and values in two columns, for a popover. Pairs without a value are left out.
 * @param {[name: string, value: Child][]} pairs
 */
export function detailList(pairs) {
  return h(
    'dl.pairs',
    null,
    pairs.map(([name, value]) => value && [h('dt', null, name), h('dd', null, value)]),
  );
}

/**
 * Opens or closes the popover of the event's element, which has its content in the property `details`.
 * @param {Event} event
 */
export function togglePopover(event) {
  const anchor = /** @type {Anchor} */ (event.currentTarget);
  const wasOpen = current?.anchor === anchor;
  close();
  if (wasOpen) return;
  // An automatic popover would close at the press on its anchor, and the click would then open it again.
  const popover = Object.assign(document.createElement('div'), { className: 'popover', popover: 'manual' });
  popover.role = 'note';
  popover.tabIndex = -1;
  // Next to its anchor, it is what a screen reader and the Tab key reach next.
  anchor.after(popover);
  anchor.ariaExpanded = 'true';
  popover.showPopover();
  current = { anchor, popover };
  for (const type of ['pointerdown', 'focusin', 'keydown', 'keyup']) addEventListener(type, dismiss, true);
  follow(current);
}

function close() {
  if (!current) return;
  const { anchor, popover } = current;
  current = undefined;
  for (const type of ['pointerdown', 'focusin', 'keydown', 'keyup']) removeEventListener(type, dismiss, true);
  if (popover.matches(':focus-within')) anchor.focus({ preventScroll: true });
  if (anchor.ariaExpanded) anchor.ariaExpanded = 'false';
  popover.remove();
}

/**
 * Closes the popover on Escape, and on any input elsewhere. A move of the focus within a shadow root does not reach the
 * window, but the release of the key that caused it does.
 * @param {Event} event
 */
function dismiss(event) {
  const isEscape = event.type === 'keydown' && /** @type {KeyboardEvent} */ (event).key === 'Escape';
  // This Escape must not also close the pane that the anchor is in.
  if (isEscape) event.stopPropagation();
  const isInside = event.composedPath().some((node) => node === current?.anchor || node === current?.popover);
  if (isEscape || !isInside) close();
}

/**
 * Keeps a popover's content and position up to date on every frame, until its anchor is gone or out of sight.
 * @param {OpenPopover} opened
 */
function follow(opened) {
  if (opened !== current) return;
  const { anchor, popover } = opened;
  const box = anchor.getBoundingClientRect();
  const view = anchor.closest('.scroller')?.getBoundingClientRect() ?? { top: 0, bottom: innerHeight };
  if (!box.width || box.bottom < view.top || box.top > view.bottom || !popover.matches(':popover-open')) return close();
  if (opened.drawn !== anchor.details) render(popover, anchor.details?.());
  opened.drawn = anchor.details;
  const below = innerHeight - box.bottom - 2 * GAP_PX;
  const above = box.top - 2 * GAP_PX;
  const isBelow = popover.scrollHeight <= below || below >= above;
  popover.style.maxHeight = `${isBelow ? below : above}px`;
  popover.tabIndex = popover.scrollHeight > popover.clientHeight ? 0 : -1;
  popover.style.top = `${isBelow ? box.bottom + GAP_PX : box.top - GAP_PX - popover.offsetHeight}px`;
  popover.style.left = `${Math.max(GAP_PX, Math.min(box.left - GAP_PX, innerWidth - popover.offsetWidth - GAP_PX))}px`;
  requestAnimationFrame(() => follow(opened));
}
