// Small components that several views of the web shell share, and the type of the state that every view receives.

/** @import { Client } from '/client/client.js' */
/** @import { SessionStore } from '/client/store.js' */
/** @import { Subscription } from '/client/subscription.js' */
/** @import { Child, Props } from '/client/ui/dom.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Session, SessionRow, Usage } from '/types/model.js' */
/** @import { PageConnection } from '../connection.js' */
/** @import { HomeStore } from '../home.js' */
/** @import { Route } from '../route.js' */
import { clippedText } from '/client/ui/clipped-text.js';
import { h } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { infoButton } from '/client/ui/popover.js';
import { usageDetails } from './usage-details.js';

/** A popover lists at most this many files. The Files tab has them all. */
const MAX_LISTED_FILES = 200;

/**
 * The state from which the views are rendered.
 * @typedef {object} AppState
 * @property {Client} client
 * @property {HomeStore} home
 * @property {Route} route
 * @property {Subscription | undefined} store
 * @property {Formatter} words
 * @property {PageConnection} connection
 * @property {(name: 'lang' | 'theme', value: string) => void} changeSetting
 */

/**
 * The part of the state that the views of one session need. An exported page uses these views too.
 * @typedef {Pick<AppState, 'route' | 'words'> & { store: SessionStore | undefined }} SessionState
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
  const back = h(
    'a.icon-button.to-list',
    { href: '#/sessions', 'aria-label': words.get('web.sessions') },
    icon('menu'),
  );
  const text = typeof title === 'string' ? clippedText(title) : title;
  return h('div.title-bar', null, back, h('h1.clip', { tabindex: -1 }, text), actions);
}

/**
 * @param {Pick<SessionRow, 'title'>} session
 * @param {Formatter} words
 */
export function sessionTitle({ title }, words) {
  return title ?? words.get('web.session.untitled');
}

/**
 * Renders short items on one line, and skips the empty ones.
 * @param {Child[]} items
 */
export function factList(...items) {
  return h(
    'div.facts',
    null,
    items.map((item) => item && h('span.fact', null, typeof item === 'string' ? clippedText(item) : item)),
  );
}

/**
 * Renders the tokens, and their cost if that is known, as a button that opens their parts.
 * @param {Usage} usage
 * @param {Formatter} words
 */
export function tokenCount(usage, words) {
  const title = [words.tokenKinds(usage), words.costNote(usage)].join('\n');
  return infoButton(words.tokensAndCost(usage), () => usageDetails(usage, words), { title });
}

/**
 * Renders the number of files as a button that lists them.
 * @param {string[]} paths
 * @param {Formatter} words
 */
export function fileCount(paths, words) {
  const unlisted = paths.length - MAX_LISTED_FILES;
  const details = () => [
    h(
      'ul',
      null,
      paths.slice(0, MAX_LISTED_FILES).map((path) => h('li', null, h('code', null, path))),
    ),
    unlisted > 0 && h('p.muted', null, words.get('web.others', { count: words.number(unlisted) })),
  ];
  return paths.length > 0 && infoButton(words.count('web.files', paths.length), details);
}

/**
 * Renders a short name of a file or a folder as a button that shows its whole path.
 * @param {string} path
 * @param {Child} [name]
 * @param {Props} [props]
 */
export function pathName(path, name = baseName(path), props) {
  return infoButton(name, () => h('code', null, path), { title: path, ...props });
}

/** @param {string} path */
export function baseName(path) {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/**
 * @param {Pick<AppState, 'words' | 'changeSetting'>} state
 * @param {'lang' | 'theme'} name
 * @param {string | undefined} chosen
 * @param {string[]} values
 */
export function settingSelect({ words, changeSetting }, name, chosen, values) {
  const onchange = (/** @type {Event} */ event) =>
    changeSetting(name, /** @type {HTMLSelectElement} */ (event.target).value);
  const options = values.map((value) => h('option', { value }, words.get(`web.${name}.${value}`)));
  return h('select', { 'aria-label': words.get(`web.${name}`), '.value': chosen, onchange }, options);
}

/**
 * @param {Session} session
 * @param {SessionState} state
 */
export function diagnosticList({ diagnostics }, { words }) {
  const items = diagnostics.map(({ file, line, message, count }) => {
    const source = [file && baseName(file), line].filter(Boolean).join(':');
    return h(
      'li',
      null,
      source && [file ? pathName(file, h('code', null, source)) : source, ' '],
      message,
      count > 1 && ` ×${count}`,
    );
  });
  const summary = h('summary', null, words.count('web.problems', items.length));
  return items.length > 0 && h('details.problems', null, summary, h('ul', { tabindex: 0 }, items));
}
