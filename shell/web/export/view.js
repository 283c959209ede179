// Renders an exported page: a summary of the session, and tabs for its conversations, timeline, files and teams.

/** @import { Session } from '/types/model.js' */
/** @import { Route } from '../app/route.js' */
/** @import { AppState, SessionState } from '../app/views/common.js' */
/** @import { PageStore } from './store.js' */
/** @typedef {SessionState & Pick<AppState, 'changeSetting'> & { store: PageStore }} PageState */
import { h } from '/client/ui/dom.js';
import { elapsed, treeRows } from '/client/ui/entries.js';
import { statusIcon } from '/client/ui/icons.js';
import { infoButton } from '/client/ui/popover.js';
import { href } from '../app/route.js';
import { blockedLinkNotice, childPane, shownChild } from '../app/views/child.js';
import { diagnosticList, factList, pathName, settingSelect } from '../app/views/common.js';
import { teamSheet } from '../app/views/team.js';
import { usageDetails } from '../app/views/usage-details.js';

/** @param {PageState} state */
export function page(state) {
  const session = /** @type {Session} */ (state.store.session);
  const header = h('header.summary', null, heading(session, state), totals(session, state), notes(session, state));
  return [header, tabs(session, state), diagnosticList(session, state), h('main', null, body(session, state))];
}

/**
 * @param {Session} session
 * @param {PageState} state
 */
function heading({ title, cwd, agents: [root] }, state) {
  const { store, words } = state;
  const { lang, dataset } = document.documentElement;
  const facts = factList(
    store.index.harnessTitle,
    cwd && pathName(cwd),
    root.model,
    root.startedAt != null && words.moment(root.startedAt),
    words.get('web.export.made'),
  );
  return h(
    'div.heading',
    null,
    h('h1', null, title ?? words.get('web.session.untitled')),
    h(
      'div.settings',
      null,
      settingSelect(state, 'lang', lang, ['en', 'zh-CN']),
      settingSelect(state, 'theme', dataset.theme ?? 'system', ['system', 'light', 'dark']),
    ),
    facts,
  );
}

/**
 * @param {Session} session
 * @param {PageState} state
 */
function totals({ agents: [root], files = [] }, { store, words }) {
  const usage = root.totalUsage;
  const details = () => usageDetails(usage, words);
  const figures = [
    { key: 'web.export.status', value: [statusIcon(root.status), root.statusLabel] },
    { key: 'web.duration', value: elapsed(root, words, store.savedAt ?? 0) || '–' },
    { key: 'web.tab.subagents', value: words.number(root.subtree.agents) },
    { key: 'web.filesChanged', value: words.number(files.length) },
    { key: 'web.timeline.tokens', value: infoButton(words.tokens(usage), details, { title: words.tokenKinds(usage) }) },
    { key: 'web.cost.atList', value: infoButton(words.cost(usage), details, { title: words.costNote(usage) }) },
  ];
  const items = figures.map(({ key, value }) => h('div', null, h('dt', null, words.get(key)), h('dd', null, value)));
  return h('dl.totals', null, items);
}

/**
 * @param {Session} session
 * @param {PageState} state
 */
function notes({ agents: [root] }, { store, words }) {
  const { asOf, hasContent } = store.index.export;
  const texts = [
    asOf != null && words.get('web.export.atWork', { time: words.moment(asOf) }),
    !hasContent && words.get('web.export.noContent'),
    words.unpriced(root.totalUsage),
  ];
  return texts.map((text) => text && h('p.note', { role: 'note' }, text));
}

/**
 * @param {Session} session
 * @param {PageState} state
 */
function tabs(session, { route, words }) {
  /** @type {(to: Route, label: string) => ReturnType<typeof h>} */
  const tab = (to, label) => {
    const isCurrent = to.page === route.page && to.part === route.part;
    return h('a', { href: href(to), 'aria-current': isCurrent && 'page' }, label);
  };
  return h(
    'nav.tabs',
    { 'aria-label': words.get('web.views') },
    tab({ page: 'session' }, words.get('web.tab.conversation')),
    hasTree(session) && tab({ page: 'timeline' }, words.get('web.tab.timeline')),
    Boolean(session.files?.length) && tab({ page: 'files' }, words.get('web.filesChanged')),
    session.teams.map(({ name }) => tab({ page: 'teams', part: name }, words.get('web.team', { name }))),
  );
}

/** @param {Session} session */
function hasTree(session) {
  return treeRows(session).length > 1;
}

/**
 * @param {Session} session
 * @param {PageState} state
 */
function body(session, state) {
  const { route, store } = state;
  const team = route.page === 'teams' && session.teams.find(({ name }) => name === route.part);
  if (team) return h('div.primary', null, teamSheet(team, session, state));
  if (route.page === 'timeline') return h('div.primary', null, h('shell-timeline.body', { '.store': store }));
  if (route.page === 'files')
    return h('div.primary', null, h('shell-files.body', { '.store': store, '.routeOptions': route.options }));
  const selected = shownChild(session, route)?.id ?? session.agents[0].id;
  const root = h('offshoot-conversation.body', { '.store': store });
  return [
    hasTree(session) && h('offshoot-tree', { '.store': store, selected }),
    childPane(session, state) ?? h('div.primary', null, root, blockedLinkNotice(session, state)),
  ];
}
