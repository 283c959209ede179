// Renders a session's page: the header, its diagnostics, and the selected tab.

/** @import { Session } from '/types/model.js' */
/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { treeRows } from '/client/ui/entries.js';
import { href } from '../route.js';
import { shownChild } from './child.js';
import { subagentMenu } from './menu.js';
import { diagnosticList, emptyState, factList, pathName, titleBar, tokenCount } from './common.js';
import { currentTab, tabBar, TABS } from './tabs.js';

/**
 * @param {Session} session
 * @param {AppState} state
 */
export function sessionPage(session, state) {
  const { home, route, store, words } = state;
  const root = session.agents[0];
  const tab = currentTab(route);
  const selected = shownChild(session, route)?.id;
  const childless = treeRows(session).length === 1;
  const files = session.files?.length ?? 0;
  const filesLink = href({ page: 'session', sessionId: route.sessionId, part: 'files' });
  const header = h(
    'header',
    null,
    titleBar(words, session.title ?? words.get('web.session.untitled'), [
      !childless && subagentMenu(root, selected, state),
      h('shell-export', { key: `${session.harness}:${session.id}`, '.state': state }),
    ]),
    factList(
      words.named('web.harness', session.harness),
      session.cwd && pathName(session.cwd, home.projects.name(session.cwd)),
      root.model,
      tokenCount(root.totalUsage, words),
      // Beside a child there is little room, and the conversation's status line has these too.
      ...(selected ? [] : words.agentState(root)),
      files > 0 && h('a', { href: filesLink }, words.count('web.files', files)),
      ...session.teams.map(({ name }) =>
        h(
          'a',
          { href: href({ page: 'team', sessionId: route.sessionId, part: name }) },
          words.get('web.team', { name }),
        ),
      ),
    ),
    tabBar(session, state),
  );
  const body = h(`${TABS.get(tab)}.body`, {
    key: `${session.harness}:${session.id}`,
    '.store': store,
    '.routeOptions': route.options,
    selected,
  });
  const lack =
    tab === 'files' ? !files && 'web.files.none' : childless && tab !== 'conversation' && 'web.subagents.none';
  return [header, diagnosticList(session, state), lack ? emptyState(words, lack) : body];
}
