// Renders the sidebar: the search field, the sessions grouped by project with their running children, and the settings.

/** @import { Agent, SessionPage } from '/types/model.js' */
/** @import { AppState } from './common.js' */
/** @typedef {SessionPage['sessions'][number]} SessionRow */
import { h, moveFocus } from '/client/ui/dom.js';
import { agentEntry, isActive, kindLabel } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { projectKey } from '../projects.js';
import { navigateTo, href, namesRow, sessionTarget } from '../route.js';
import { readSetting } from '../settings.js';
import { pathName, sessionTitle, settingSelect } from './common.js';
import { connectionLabel } from './connection.js';
import { pageLinks } from './navigation.js';

/** The most running children that are listed under a session. A child that needs input is listed even beyond this. */
const MAX_LISTED_CHILDREN = 8;
/** A long project name is cut in the middle, because its end often tells it from similar ones. */
const KEPT_LETTERS = 12;

/**
 * @param {AppState} state
 * @param {{ skip: () => void }} frame
 */
export function sidebar(state, { skip }) {
  const { home, words } = state;
  const filter = h('input', {
    id: 'filter',
    type: 'search',
    autocomplete: 'off',
    placeholder: words.get('web.filter'),
    'aria-label': words.get('web.filter'),
    '.value': home.filter,
    oninput: (/** @type {Event} */ event) => home.search(/** @type {HTMLInputElement} */ (event.target).value),
  });
  return h(
    'nav.sidebar',
    { 'aria-label': words.get('web.sessions') },
    h('button.skip', { type: 'button', onclick: skip }, words.get('web.skip')),
    h(
      'div.brand',
      null,
      h('img', { src: '/icon.svg', alt: '', width: 20, height: 20 }),
      'Offshoot',
      connectionLabel(state),
    ),
    pageLinks(state),
    h(
      'div.browse',
      { onkeydown },
      h('label.filter', null, icon('search'), filter, h('kbd', { 'aria-hidden': 'true' }, '/')),
      h('div.projects', null, projects(state), searchLink(state)),
      listWarnings(state),
    ),
    h(
      'div.settings',
      null,
      settingSelect(state, 'theme', readSetting('theme') ?? 'system', ['system', 'light', 'dark']),
      settingSelect(state, 'lang', home.catalog?.language, ['en', 'zh-CN']),
    ),
  );
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const typing = event.target instanceof HTMLInputElement && event.key !== 'ArrowDown';
  if (!typing)
    moveFocus(
      event,
      /** @type {Element} */ (event.currentTarget).querySelectorAll('input, .projects :is(a, .opener, .older)'),
    );
}

/**
 * Renders the problems of the list as a whole, such as sessions that were dropped at a limit.
 * @param {AppState} state
 */
function listWarnings({ home }) {
  const diagnostics = home.page?.diagnostics ?? [];
  const lines = diagnostics.map(({ message, count }) => h('p', null, message, count > 1 && ` ×${count}`));
  return lines.length > 0 && h('div.list-warnings', { role: 'note' }, lines);
}

/**
 * Offers to look for the filter's text in the conversations, which the filter does not read.
 * @param {AppState} state
 */
function searchLink({ home, words }) {
  const text = home.filter.trim();
  const to = { href: href({ page: 'search', options: { q: text } }) };
  return text && h('a.older.to-search', to, icon('search'), h('span', null, words.get('web.filter.search', { text })));
}

/**
 * @param {string | null | undefined} path
 * @param {AppState} state
 */
function projectName(path, { home, words }) {
  if (!path) return words.get('web.project.none');
  const name = home.projects.name(path);
  const letters = [...name];
  if (letters.length <= 2 * KEPT_LETTERS) return pathName(path, name);
  const [start, end] = [letters.slice(0, -KEPT_LETTERS), letters.slice(-KEPT_LETTERS)].map((part) => part.join(''));
  // A screen reader would read the two parts as separate words.
  return pathName(path, [h('span.clip', null, start), h('span', null, end)], { 'aria-label': name });
}

/** @param {AppState} state */
function projects(state) {
  const { home, words } = state;
  if (!home.page?.sessions.length) {
    let key = 'web.sessions.none.short';
    if (!home.page) key = 'web.loading';
    else if (home.appliedFilter) key = 'web.filter.none';
    return h('p.nothing', { role: 'status' }, words.get(key));
  }
  const groups = Map.groupBy(home.rows(), (row) => projectKey(row.project));
  const sections = [...groups].map(([path, rows]) =>
    h(
      'section',
      { key: path },
      h('h2', null, projectName(rows[0].project, state)),
      h(
        'ul',
        null,
        rows.map((row) => sessionItem(row, state)),
      ),
    ),
  );
  return [
    sections,
    home.page.more &&
      h('button.older', { type: 'button', onclick: () => home.showMore() }, words.get('web.sessions.more')),
  ];
}

/**
 * @param {SessionRow} row
 * @param {AppState} state
 */
function sessionItem(row, state) {
  const { route, words } = state;
  const { agents, working, needsInput } = row.subtree;
  const title = sessionTitle(row, words);
  const status = needsInput.length ? 'waiting' : row.status;
  const label = needsInput.length ? words.get('status.waiting') : row.statusLabel;
  const screenReaderText = [
    label,
    agents && words.count('subagents', agents),
    working && words.count('web.running', working),
  ];
  const current = route.page === 'session' && namesRow(route.sessionId, row);
  const to = { page: 'session', sessionId: sessionTarget(row) };
  /**
   * Opens a child of a session that is not the current one. The target is checked once that session has loaded.
   * @param {CustomEvent} event
   */
  const open = (event) => {
    if (current) return;
    event.stopPropagation();
    navigateTo({ ...to, child: event.detail });
  };
  const link = h(
    'a.session',
    {
      href: href(to),
      title,
      'aria-current': current && 'page',
      'data-state': status,
    },
    statusIcon(working && !isActive({ status }) ? 'running' : status),
    h('span.title.clip', null, title),
    h('span.visually-hidden', null, screenReaderText.filter(Boolean).join(', ')),
    h(
      'span.counts.figure',
      { 'aria-hidden': 'true' },
      agents > 0 && [icon('branch'), h('span.count', null, agents)],
      working > 0 && h('span.plus', null, `+${working}`),
    ),
    h(
      'span.about.clip',
      null,
      status === 'waiting' && h('span.status', { 'aria-hidden': 'true' }, `${label} · `),
      `${words.named('web.harness', row.harness)} · ${words.ago(row.updatedAt, Date.now())}`,
    ),
  );
  return h(
    'li',
    { key: sessionTarget(row), 'onoffshoot-open': open },
    link,
    row.running.length > 0 && runningChildren(row, current, state),
  );
}

/**
 * @param {SessionRow} row
 * @param {boolean} current
 * @param {AppState} state
 */
function runningChildren(row, current, { route, words }) {
  const { running } = row;
  const listed = running.filter((agent, index) => index < MAX_LISTED_CHILDREN || agent.status === 'waiting');
  const open = current && route.child && 'agentId' in route.child && route.child.agentId;
  const ids = new Set(listed.map((agent) => agent.id));
  /** @type {(agents: Agent[]) => import('/client/ui/dom.js').Child} */
  const list = (agents) =>
    agents.map((agent) => {
      const entry = agentEntry(agent);
      const nested = listed.filter((other) => other.parentId === agent.id);
      const about = [
        agent.status === 'waiting'
          ? [h('span.status', null, entry.label), ' · ']
          : h('span.visually-hidden', null, entry.label),
        kindLabel(entry, words),
      ];
      const props = { 'aria-current': agent.id === open && 'true', 'data-state': entry.state };
      const control = openButton(
        entry,
        props,
        statusIcon(entry.state),
        h('span.title.clip', null, entry.title),
        h('span.about.clip', null, about),
      );
      return h('li', { key: agent.id }, control, nested.length > 0 && h('ul.running', null, list(nested)));
    });
  const rest = running.length - listed.length;
  const all = { href: href({ page: 'session', sessionId: sessionTarget(row), part: 'subagents' }) };
  return h(
    'ul.running',
    { 'aria-label': words.count('web.running', running.length) },
    list(listed.filter((agent) => !ids.has(agent.parentId ?? ''))),
    rest > 0 && h('li', null, h('a.older', all, words.get('web.others', { count: rest }))),
  );
}
