// Renders the child pane, which shows a subagent's conversation beside the main view.

/** @import { Agent, Session } from '/types/model.js' */
/** @import { Child } from '/client/ui/dom.js' */
/** @import { Route } from '../route.js' */
/** @import { SessionState } from './common.js' */
import { findAgent, resolveTarget } from '/client/lookup.js';
import { clippedText } from '/client/ui/clipped-text.js';
import { h } from '/client/ui/dom.js';
import { agentName, agentTitle } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { withoutBlock } from '../named-block.js';
import { href } from '../route.js';
import { factList, fileCount, tokenCount } from './common.js';

/**
 * Returns the child that the route names, if it may be opened.
 * @param {Session} session
 * @param {Route} route
 */
export function shownChild(session, { child }) {
  return child && resolveTarget(session, child).agent;
}

/**
 * Renders the reason why the child in the route cannot be opened. The route stays the same, so the pane opens
 * automatically when the child is ready.
 * @param {Session} session
 * @param {SessionState} state
 */
export function blockedLinkNotice(session, state) {
  const { route, words } = state;
  const { agent, detail } = route.child ? resolveTarget(session, route.child) : {};
  if (!route.child || agent || detail?.enabled) return null;
  const text = detail ? words.get('web.child.held', { reason: detail.label }) : words.get('web.agent.unknown');
  return h(
    'div.held.callout',
    { role: 'status' },
    statusIcon(detail?.reason ?? 'lost'),
    h('span', null, text),
    closeLink(state),
  );
}

/**
 * @param {Session} session
 * @param {SessionState} state
 */
export function childPane(session, state) {
  const { route, store, words } = state;
  if (!route.child) return null;
  const { agent, detail } = resolveTarget(session, route.child);
  if (agent) {
    const body = h('offshoot-conversation.body', { '.store': store, agent: agent.id });
    return pane(
      `${agent.badge} · ${agentTitle(agent)}`,
      [agentFacts(agent, state), spawnedBy(session, agent, state)],
      body,
      state,
    );
  }
  if (!detail?.enabled || 'agentId' in route.child) return null;
  // The launch may be opened, but the session has no record of its child.
  const { parentId, toolCallId } = route.child;
  const launch = findAgent(session, parentId)?.launches.find((candidate) => candidate.toolCallId === toolCallId);
  const body = h('div.blank', null, h('p', null, words.get('web.transcript.missing')));
  return pane(`${words.get('kind.subagent')} · ${launch?.title}`, spawnedBy(session, route.child, state), body, state);
}

/**
 * @param {string} title
 * @param {Child} lines
 * @param {Child} body
 * @param {SessionState} state
 */
function pane(title, lines, body, state) {
  const bar = h(
    'div.title-bar',
    null,
    h('h2.clip', { id: 'child-title', tabindex: -1 }, clippedText(title)),
    closeLink(state),
  );
  return h('section.child', { 'aria-labelledby': 'child-title' }, h('header', null, bar, lines), body);
}

/** @param {SessionState} state */
function closeLink({ route, words }) {
  const to = href({ ...withoutBlock(route), child: undefined });
  return h(
    'a.icon-button',
    { href: to, 'aria-label': words.get('web.close'), title: `${words.get('web.close')} (Esc)` },
    icon('close'),
  );
}

/**
 * @param {Agent} agent
 * @param {SessionState} state
 */
function agentFacts(agent, { words }) {
  return factList(
    agent.agentType,
    agent.model,
    agent.background && words.get('web.background'),
    tokenCount(agent.usage, words),
    ...words.agentState(agent),
    fileCount(agent.filesModified, words),
  );
}

/**
 * Renders the link to the launch of this child in its parent's conversation.
 * @param {Session} session
 * @param {{ parentId?: string | null, toolCallId?: string | null }} origin
 * @param {SessionState} state
 */
function spawnedBy(session, { parentId, toolCallId }, { route, words }) {
  const parent = findAgent(session, parentId);
  if (!parent) return null;
  const parentRoute = parent.parentId
    ? { ...withoutBlock(route), child: { agentId: parent.id } }
    : { page: 'session', sessionId: route.sessionId };
  const text = words.get('web.spawnedBy', { name: agentName(parent) });
  return h(
    'a.spawned-by',
    { href: href({ ...parentRoute, call: toolCallId ?? undefined }) },
    icon('parent'),
    h('span.clip', null, text),
  );
}
