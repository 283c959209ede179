// The top-level layout of the web shell: the sidebar, the page that the route selects, and the child pane.

/** @import { Session } from '/types/model.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { HomeStore } from '../home.js' */
/** @import { AppState } from './common.js' */
import { HostError } from '/client/index.js';
import { h, memo } from '/client/ui/dom.js';
import { withoutEscapes } from '/client/ui/escapes.js';
import { attentionBar } from './attention.js';
import { childPane, blockedLinkNotice } from './child.js';
import { emptyState, loading, sessionTitle, titleBar } from './common.js';
import { connectionBanner } from './connection.js';
import { sessionPage } from './session.js';
import { sidebar } from './sidebar.js';
import { startPage } from './start.js';
import { teamPage } from './team.js';
import { teamsPage } from './teams.js';

/**
 * Renders the whole application.
 * @param {AppState} state
 */
export function frame(state) {
  const { home, route, store, words, connection } = state;
  const session = store?.session;
  const sidebarInputs = [
    home.page,
    home.filter,
    home.projects.size,
    route,
    words,
    connection,
    Math.floor(Date.now() / 20_000),
  ];
  const skip = () => /** @type {HTMLElement | null} */ (document.querySelector('main h1'))?.focus();
  return [
    connectionBanner(state),
    attentionBar(state),
    h(
      'div.columns',
      { 'data-page': route.page },
      memo('sidebar', sidebarInputs, () => sidebar(state, { skip })),
      h(
        'main',
        null,
        h('div.primary', null, page(state), session && blockedLinkNotice(session, state)),
        session && childPane(session, state),
      ),
    ),
  ];
}

/** @param {AppState} state */
function page(state) {
  const { home, route, store, words } = state;
  if (route.page === 'usage') return h('shell-usage.body', { '.state': state });
  if (route.page === 'search') return h('shell-search.body', { '.state': state });
  if (route.page === 'teams') return route.part && home.teams ? teamPage(undefined, state) : teamsPage(state);
  // A full host and an old token are no faults of the session.
  const isUnreadable = store?.state === 'failed' || !store?.session;
  if (store?.error instanceof HostError && isUnreadable && ![401, 429].includes(store.error.status)) {
    const problem = store.error.status === 404 ? 'web.session.unknown' : 'web.session.unreadable';
    return [titleBar(words, 'Offshoot'), emptyState(words, problem), h('p.cause.muted', null, store.error.message)];
  }
  if (store?.session) return (route.page === 'team' ? teamPage : sessionPage)(store.session, state);
  return store ? loading(words) : startPage(state);
}

/**
 * Returns the title of the browser tab. While sessions need input, it counts them and names the one that asked last.
 * @param {HomeStore} home
 * @param {Session | undefined} session
 * @param {Formatter} words
 */
export function pageTitle(home, session, words) {
  const [latest, ...others] = new Set(home.requests.map(({ row }) => row));
  const parts = latest
    ? [`(${others.length + 1}) ${words.get('status.waiting')}`, sessionTitle(latest, words)]
    : [session?.title];
  return withoutEscapes([...parts, 'Offshoot'].filter(Boolean).join(' · '));
}
