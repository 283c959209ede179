// The controls that the Subagents tab and the Files tab share. Their choices are in the link.

/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Route } from '../route.js' */
import { h } from '/client/ui/dom.js';
import { icon } from '/client/ui/icons.js';
import { withoutBlock } from '../named-block.js';
import { href, parseRoute } from '../route.js';

/**
 * Changes some choices in the link. It adds no step to the history, so that Back leaves the view.
 * @param {Route['options']} changes
 */
export function choose(changes) {
  const route = withoutBlock(parseRoute(location.hash));
  location.replace(href({ ...route, options: { ...route.options, ...changes } }));
}

/** @param {string} label */
export function filterField(label) {
  const input = h('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
    autocomplete: 'off',
    spellcheck: 'false',
    // The view's route can be a key press behind the link, and would then undo that key.
    '.value': parseRoute(location.hash).options?.filter ?? '',
    oninput: (/** @type {Event} */ { target }) => choose({ filter: /** @type {HTMLInputElement} */ (target).value }),
  });
  return h('label.list-filter', null, icon('search'), input);
}

/**
 * @param {number} shown
 * @param {number} total
 * @param {Formatter} words
 */
export function shownCount(shown, total, words) {
  const text = words.get('web.list.shown', { shown: words.number(shown), total: words.number(total) });
  return h('span.shown.figure', { class: shown === total && 'all', 'aria-live': 'polite' }, text);
}

/**
 * Renders what a list shows when its filters leave nothing.
 * @param {string} key
 * @param {string[]} filters The names of the options to clear.
 * @param {Formatter} words
 */
export function noMatch(key, filters, words) {
  /** @param {Event} event */
  const onclick = ({ currentTarget }) => {
    // The button is about to go, and the focus would go with it.
    /** @type {Element} */ (currentTarget).closest('.body')?.querySelector('input')?.focus();
    choose(Object.fromEntries(filters.map((name) => [name, undefined])));
  };
  const button = h('button.button', { type: 'button', onclick }, words.get('web.list.clear'));
  return h('div.blank.no-match', null, h('h2', null, words.get(key)), button);
}
