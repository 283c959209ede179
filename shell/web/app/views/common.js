// Small components that several views of the web shell share, and the type of the state that every view receives.

/** @import { Subscription } from '/client/subscription.js' */
/** @import { Child } from '/client/ui/dom.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Usage } from '/types/model.js' */
/** @import { HomeStore } from '../home.js' */
/** @import { Route } from '../route.js' */
import { h } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';

/**
 * The state from which the views are rendered.
 * @typedef {object} AppState
 * @property {HomeStore} home
 * @property {Route} route
 * @property {Subscription | undefined} store
 * @property {Formatter} words
 * @property {(name: 'lang' | 'theme', value: string) => void} changeSetting
 */

/**
 * Renders a heading that says why there is nothing to show, and advice below it. Text in backticks becomes code.
 * @param {Formatter} words
 * @param {string} key
 * @param {string} [level]
 */
export function emptyState(words, key, level = 'h2') {
  const advice = words.get(`${key}.advice`).split('`');
  return h(
    'div.blank',
    null,
    h(level, { tabindex: -1 }, words.get(key)),
    h(
      'p',
      null,
      advice.map((piece, index) => (index % 2 ? h('code', null, piece) : piece)),
    ),
  );
}

/** @param {Formatter} words */
export function loading(words) {
  return h('div.blank.loading', { role: 'status' }, statusIcon('running'), words.get('web.loading'));
}

/**
 * Renders the top of a page. On a narrow screen, it includes a link back to the session list.
 * @param {Formatter} words
 * @param {Child} title
 * @param {Child} [actions]
 */
export function titleBar(words, title, actions) {
  const back = h('a.icon-button.to-list', { href: '#/', 'aria-label': words.get('web.sessions') }, icon('menu'));
  return h('div.title-bar', null, back, h('h1.clip', { tabindex: -1 }, title), actions);
}

/**
 * Renders short items on one line, and skips the empty ones.
 * @param {Child[]} items
 */
export function factList(...items) {
  return h(
    'div.facts',
    null,
    items.map((item) => item && h('span.fact', null, item)),
  );
}

/**
 * @param {Usage} usage
 * @param {Formatter} words
 */
export function tokenCount(usage, words) {
  return h('span', { title: words.tokenKinds(usage) }, words.get('web.tokens', { count: words.tokens(usage) }));
}

/**
 * @param {string[]} paths
 * @param {Formatter} words
 */
export function fileCount(paths, words) {
  return paths.length > 0 && h('span', { title: paths.join('\n') }, words.count('web.files', paths.length));
}

/** @param {string} path */
export function baseName(path) {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
