// Renders a session's page: the header, the notices about needed input and diagnostics, and the selected tab.

/** @import { Session } from '/types/model.js' */
/** @import { AppState } from './common.js' */
import { findAgent } from '/client/index.js';
import { h } from '/client/ui/dom.js';
import { agentEntry, treeRows } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { waitingFor } from '/client/ui/requests.js';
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
/** The most agents that are shown as needing input above the conversation. The sidebar lists all of them. */
const MAX_WAITING_SHOWN = 3;

/**
 * @param {Session} session
 * @param {AppState} state
 */
export function sessionPage(session, state) {
  const { route, store, words } = state;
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
      session.cwd && pathName(session.cwd),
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
    waitingAgents(session, state),
    diagnosticList(session, state),
    childless && tab !== 'conversation' ? emptyState(words, 'web.subagents.none') : body,
  ];
}

/**
 * @param {Session} session
 * @param {AppState} state
 */
function waitingAgents(session, { words }) {
  const agents = session.agents[0].subtree.needsInput
    .slice(0, MAX_WAITING_SHOWN)
    .flatMap((id) => findAgent(session, id) ?? []);
  const controls = agents.map((agent) =>
    openButton(
      agentEntry(agent),
      { key: agent.id, 'data-state': 'waiting' },
      statusIcon('waiting'),
      h('span.status', null, words.get('status.waiting')),
      h(
        'span.clip',
        null,
        [agent.parentId ? agent.title : agent.badge, waitingFor(agent, words) || agent.evidence?.message]
          .filter(Boolean)
          .join(' · '),
      ),
      agent.parentId && icon('right'),
    ),
  );
  return h('div.needs-input', { 'aria-live': 'polite' }, controls);
}
