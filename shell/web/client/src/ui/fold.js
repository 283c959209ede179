// A line that unfolds to show more.

/** @import { Child } from './dom.js' */
import { h } from './dom.js';
import { icon } from './icons.js';

/**
 * @param {Child} line
 * @param {boolean} open
 * @param {{ toggle: () => void }} options
 * @param {() => Child} body
 */
export function collapsible(line, open, { toggle }, body) {
  const button = h(
    'button.fold',
    { type: 'button', 'aria-expanded': String(open), onclick: toggle },
    line,
    icon(open ? 'down' : 'right'),
  );
  return [button, open && h('div.unfolded', null, body())];
}
