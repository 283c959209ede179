// Renders the start page's card of a session at work: what it asks, what each of its agents is doing, and its cost.

/** @import { Child } from '/client/ui/dom.js' */
/** @import { Agent, SessionRow } from '/types/model.js' */
/** @import { OpenRequest } from '../requests.js' */
/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { agentEntry, elapsed } from '/client/ui/entries.js';
import { statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { askerName, openRequests, requestText } from '../requests.js';
import { href, navigateTo, sessionTarget } from '../route.js';
import { requestButton } from './attention.js';
import { factList, sessionTitle } from './common.js';

/** The most running children on a card. Those that need input are not counted, and are always shown. */
const MAX_CHILDREN = 5;

/**
 * @param {SessionRow} row
 * @param {AppState} state
 */
export function workCard(row, state) {
  const { home, words } = state;
  const to = { page: 'session', sessionId: sessionTarget(row) };
  const requests = openRequests([row]);
  const children = row.running.filter((agent) => agent.status !== 'waiting');
  const rest = children.length - MAX_CHILDREN;
  const title = h(
    'h3',
    null,
    h('a.clip', { href: href(to) }, sessionTitle(row, words)),
    h('span.badge', null, words.named('web.harness', row.harness)),
  );
  const project =
    row.project &&
    h('p.project', null, h('b', null, home.projects.name(row.project)), ' ', h('span', null, row.project));
  const agents = h(
    'ul.work-agents',
    null,
    requests.map((open) => requestItem(open, state)),
    row.status === 'running' && rootItem(row, href(to), state),
    children.slice(0, MAX_CHILDREN).map((agent) => childItem(agent, state)),
    rest > 0 &&
      h(
        'li',
        null,
        h('a.others', { href: href({ ...to, part: 'subagents' }) }, words.get('web.others', { count: rest })),
      ),
  );
  const totals = factList(
    words.tokensAndCost(row.totalUsage),
    row.subtree.agents > 0 && words.count('subagents', row.subtree.agents),
    row.subtree.working > 0 && words.count('web.running', row.subtree.working),
  );
  /**
   * The child's session is not open yet. The target is checked again once it has loaded.
   * @param {CustomEvent} event
   */
  const open = (event) => {
    event.stopPropagation();
    navigateTo({ ...to, child: event.detail });
  };
  return h('li.work-card', { key: to.sessionId, 'onoffshoot-open': open }, title, project, agents, totals);
}

/**
 * @param {OpenRequest} open
 * @param {AppState} state
 */
function requestItem(open, state) {
  const { words } = state;
  const time = words.get('web.attention.waited', { time: timeSince(open.since, state) });
  const text = requestText(open, words) || words.get('status.waiting');
  const cells = agentCells('waiting', askerName(open) || words.get('kind.root'), text, time, state);
  return h('li', { key: `${open.request.agentId}/${open.request.toolCallId}` }, requestButton(open, state, {}, cells));
}

/**
 * @param {SessionRow} row
 * @param {string} link
 * @param {AppState} state
 */
function rootItem({ activity, workingSince, statusLabel }, link, state) {
  const time = workingSince == null ? '' : timeSince(workingSince, state);
  const cells = agentCells('running', state.words.get('kind.root'), activity ?? statusLabel, time, state);
  return h('li', { key: 'root' }, h('a.opener', { href: link }, cells));
}

/**
 * @param {Agent} agent
 * @param {AppState} state
 */
function childItem(agent, state) {
  const entry = agentEntry(agent);
  const time = elapsed(agent, state.words, Date.now());
  const cells = agentCells(entry.state, entry.title, agent.activity ?? entry.label, time, state);
  return h('li', { key: agent.id }, openButton(entry, {}, cells));
}

/**
 * @param {string} status
 * @param {string} name
 * @param {string} doing
 * @param {string} time It is left out while the host is lost, because nobody knows whether the agent has stopped.
 * @param {AppState} state
 * @returns {Child}
 */
function agentCells(status, name, doing, time, { connection }) {
  return [
    statusIcon(status),
    h('b.clip', null, name),
    h('span.figure', null, connection === 'live' && time),
    h('span.activity', null, doing),
  ];
}

/**
 * @param {number} at
 * @param {AppState} state
 */
function timeSince(at, { words }) {
  return words.duration(Math.max(0, Math.floor((Date.now() - at) / 1000) * 1000));
}
