// Renders a session's page: the header, its diagnostics, and the selected tab.

/** @import { Session } from '/types/model.js' */
/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { treeRows } from '/client/ui/entries.js';
import { withoutBlock } from '../named-block.js';
import { href } from '../route.js';
import { shownChild } from './child.js';
import { subagentMenu } from './menu.js';
import { diagnosticList, emptyState, factList, fileCount, pathName, titleBar, tokenCount } from './common.js';

const TABS = new Map([
  ['conversation', 'offshoot-conversation'],
  ['subagents', 'shell-panel'],
  ['timeline', 'shell-timeline'],
]);

/**
 * @param {Session} session
 * @param {AppState} state
 */
export function sessionPage(session, state) {
  const { home, route, store, words } = state;
  const root = session.agents[0];
  const tab = route.part && TABS.has(route.part) ? route.part : 'conversation';
  const selected = shownChild(session, route)?.id;
  const childless = treeRows(session).length === 1;
  const tabs = [...TABS.keys()].map((name) => {
    const to = href({ ...withoutBlock(route), part: name === 'conversation' ? undefined : name });
    return h('a', { href: to, 'aria-current': name === tab && 'page' }, words.get(`web.tab.${name}`));
  });
  const header = h(
    'header',
    null,
    titleBar(
      words,
      session.title ?? words.get('web.session.untitled'),
      !childless && subagentMenu(root, selected, state),
    ),
    factList(
      words.named('web.harness', session.harness),
      session.cwd && pathName(session.cwd, home.projects.name(session.cwd)),
      root.model,
      tokenCount(root.totalUsage, words),
      ...words.agentState(root),
      fileCount(session.files?.map((file) => file.path) ?? [], words),
      ...session.teams.map(({ name }) =>
        h(
          'a',
          { href: href({ page: 'team', sessionId: route.sessionId, part: name }) },
          words.get('web.team', { name }),
        ),
      ),
    ),
    h('nav.tabs', { 'aria-label': words.get('web.views') }, tabs),
  );
  const body = h(`${TABS.get(tab)}.body`, { key: `${session.harness}:${session.id}`, '.store': store, selected });
  return [
    header,
    diagnosticList(session, state),
    childless && tab !== 'conversation' ? emptyState(words, 'web.subagents.none') : body,
  ];
}
