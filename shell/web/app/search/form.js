// Renders the search field and its filters. Their names are those of the options in the page's link.

/** @import { AppState } from '../views/common.js' */
import { h } from '/client/ui/dom.js';
import { icon } from '/client/ui/icons.js';
import { chosenRange, RANGES } from '../usage/choices.js';

/** The host adds the title of each harness to the catalog, under this key and the harness's name. */
const HARNESS_KEY = 'web.harness';

/**
 * The options in the page's link. A harness that the host does not know is left out, so all harnesses are searched.
 * @param {AppState} state
 * @returns {Record<string, string | undefined>}
 */
export function searchOptions({ route, home }) {
  const options = route.options ?? {};
  const isUnknown = home.catalog && !Object.hasOwn(home.catalog.strings, `${HARNESS_KEY}.${options.harness}`);
  return isUnknown ? { ...options, harness: undefined } : options;
}

/**
 * The request that a link asks for. There is none until it has a text.
 * @param {AppState} state
 */
export function searchQuery(state) {
  const { route } = state;
  const { q, harness, project, file } = searchOptions(state);
  if (!q?.trim()) return undefined;
  const filters = { harness, project: project?.trim(), file: file?.trim(), since: chosenRange(route).times.since };
  return { q, ...Object.fromEntries(Object.entries(filters).filter(([, value]) => value)) };
}

/**
 * @param {AppState} state
 * @param {{ oninput: (event: Event) => void, onsubmit: (event: Event) => void }} handlers
 */
export function searchForm({ home, words }, handlers) {
  /** @type {(name: string, key: string) => import('/client/ui/dom.js').Props} */
  const textField = (name, key) => ({
    name,
    type: 'search',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    placeholder: words.get(key),
    'aria-label': words.get(key),
  });
  const harnesses = Object.entries(home.catalog?.strings ?? {})
    .filter(([key]) => key.startsWith(`${HARNESS_KEY}.`))
    .map(([key, title]) => h('option', { value: key.slice(HARNESS_KEY.length + 1) }, title));
  const ranges = RANGES.filter((range) => range !== 'custom').map((range) =>
    h('option', { value: range === 'all' ? '' : range }, words.get(`web.usage.range.${range}`)),
  );
  const projects = [...new Set(home.page?.sessions.flatMap((row) => row.project ?? []))];
  return h(
    'form.query-controls',
    { role: 'search', ...handlers },
    h(
      'label.query-field.search-text',
      null,
      icon('search'),
      h('input', { ...textField('q', 'web.search.field'), id: 'search-text' }),
    ),
    h(
      'select.query-field',
      { name: 'harness', 'aria-label': words.get('web.usage.by.harness') },
      h('option', { value: '' }, words.get('web.search.harness.all')),
      harnesses,
    ),
    h('select.query-field', { name: 'range', 'aria-label': words.get('web.search.when') }, ranges),
    h('input.query-field', { ...textField('project', 'web.usage.by.project'), list: 'search-projects' }),
    h('input.query-field', textField('file', 'web.search.file')),
    h(
      'datalist',
      { id: 'search-projects' },
      projects.map((value) => h('option', { value })),
    ),
    // Without a submit button, Enter does nothing in a form that has several fields.
    h('button', { hidden: true }),
  );
}
