// The top-level layout of the web shell: the sidebar, the page that the route selects, and the child pane.

/** @import { Session } from '/types/model.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { HomeStore } from '../home.js' */
/** @import { AppState } from './common.js' */
import { HostError } from '/client/index.js';
import { h, memo } from '/client/ui/dom.js';
import { statusIcon } from '/client/ui/icons.js';
import { childPane, blockedLinkNotice } from './child.js';
import { emptyState, loading, titleBar } from './common.js';
import { sessionPage } from './session.js';
import { sidebar } from './sidebar.js';
import { teamPage } from './team.js';
import { teamsPage } from './teams.js';

/**
 * Renders the whole application.
 * @param {AppState} state
 */
export function frame(state) {
  const { home, route, store, words } = state;
  const session = store?.session;
  const lost = home.state === 'reconnecting' || store?.state === 'reconnecting';
  const sidebarInputs = [home.page, home.teams?.length, route, words, lost, Math.floor(Date.now() / 20_000)];
  const skip = () => /** @type {HTMLElement | null} */ (document.querySelector('main h1'))?.focus();
  return [
    h('div.lost', { role: 'alert' }, lost && h('p', null, statusIcon('creating'), words.get('web.connection.lost'))),
    h(
      'div.columns',
      { 'data-page': route.page },
      memo('sidebar', sidebarInputs, () => sidebar(state, { lost, skip })),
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
  if (route.page === 'teams') return route.part && home.teams ? teamPage(undefined, state) : teamsPage(state);
  if (store?.error instanceof HostError && (store.state === 'failed' || !store.session)) {
    const problem = store.error.status === 404 ? 'web.session.unknown' : 'web.session.unreadable';
    return [titleBar(words, 'Offshoot'), emptyState(words, problem), h('p.cause.muted', null, store.error.message)];
  }
  if (store?.session) return (route.page === 'team' ? teamPage : sessionPage)(store.session, state);
  if (store || !home.page) return loading(words);
  return [
    titleBar(words, 'Offshoot'),
    emptyState(words, home.page.sessions.length || home.appliedFilter ? 'web.choose' : 'web.sessions.none'),
  ];
}

/**
 * Returns the title of the browser tab. It starts with the number of sessions that need input, if there are any.
 * @param {HomeStore} home
 * @param {Session | undefined} session
 * @param {Formatter} words
 */
export function pageTitle(home, session, words) {
  const waiting = home.page?.sessions.filter((row) => row.subtree.needsInput.length).length;
  const alert = waiting && `(${waiting}) ${words.get('status.waiting')}`;
  return [alert, session?.title, 'Offshoot'].filter(Boolean).join(' · ');
}
