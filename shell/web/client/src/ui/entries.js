// Turns a session into the entries that lists display. Agents, and launches that have no child, get one common shape
// here, so that the tree, the panel and the timeline can treat them alike.

/** @import { Agent, ChildlessLaunch, Detail, Session } from '../../types/model.js' */
/** @import { Target } from '../lookup.js' */
/** @import { DrawContext } from './element.js' */
/** @import { Formatter } from './formatter.js' */

/**
 * One item in a list: an agent, or a launch that has no child.
 * @typedef {object} ListEntry
 * @property {string} key Stays the same when a launch gets its child.
 * @property {Agent | ChildlessLaunch} source
 * @property {string} title What to call the entry. Unlike the title of `source`, it has a teammate's name.
 * @property {Agent} [agent]
 * @property {Target} target
 * @property {Detail | null} [detail]
 * @property {string} state The agent's status, or the reason why the entry is disabled.
 * @property {string} label The text for `state` in the user's language.
 */

/** @typedef {ListEntry & { depth: number, last: boolean }} TreeRow */

/** @type {WeakMap<Agent[], TreeRow[]>} */
const rowsByAgents = new WeakMap();

/**
 * Returns an agent's title, after its name if it is a teammate: "ida · Pick the pears". Tasks and messages refer to a
 * teammate by that name. Any other agent's name is a random nickname.
 * @param {Agent} agent
 */
export function agentTitle({ kind, name, title }) {
  return kind === 'teammate' && name && name !== title ? `${name} · ${title}` : title;
}

/**
 * Returns what to call an agent among others. The root goes by its kind, not by the session's title.
 * @param {Agent} agent
 */
export function agentName(agent) {
  return agent.parentId ? agentTitle(agent) : agent.badge;
}

/**
 * @param {Agent} agent
 * @returns {ListEntry}
 */
export function agentEntry(agent) {
  const { id, parentId, toolCallId, detail } = agent;
  const blocked = detail?.enabled === false && detail;
  return {
    key: toolCallId ? `${parentId}/${toolCallId}` : id,
    source: agent,
    title: agentTitle(agent),
    agent,
    target: { agentId: id },
    detail,
    state: (blocked && blocked.reason) || agent.status,
    label: blocked ? blocked.label : agent.statusLabel,
  };
}

/**
 * @param {string} parentId
 * @param {ChildlessLaunch} launch
 * @returns {ListEntry}
 */
export function launchEntry(parentId, launch) {
  const { toolCallId, title, detail } = launch;
  const state = detail.enabled ? 'pending' : (detail.reason ?? 'unknown');
  const label = detail.enabled ? '' : detail.label;
  const target = { parentId, toolCallId };
  return { key: `${parentId}/${toolCallId}`, source: launch, title, target, detail, state, label };
}

/**
 * Flattens the tree depth first, starting with the root. A launch that has no child gets a row among its siblings.
 * @param {Session} session
 * @returns {TreeRow[]}
 */
export function treeRows({ agents }) {
  const cached = rowsByAgents.get(agents);
  if (cached) return cached;
  /** @type {Map<string | null | undefined, ListEntry[]>} */
  const childrenByParent = new Map(
    agents.map(({ id, launches }) => [id, launches.map((launch) => launchEntry(id, launch))]),
  );
  for (const agent of agents) childrenByParent.get(agent.parentId)?.push(agentEntry(agent));
  const rows = [];
  const stack = [{ ...agentEntry(agents[0]), depth: 0, last: true }];
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row);
    const depth = row.depth + 1;
    const children = (row.agent && childrenByParent.get(row.agent.id)) ?? [];
    children.sort((a, b) => a.source.order - b.source.order).reverse();
    children.forEach((entry, index) => stack.push({ ...entry, depth, last: index === 0 }));
  }
  rowsByAgents.set(agents, rows);
  return rows;
}

/** @param {{ status?: string | null } | undefined} agent */
export function isActive(agent) {
  return agent?.status === 'running' || agent?.status === 'waiting';
}

/**
 * Returns the time at which an agent's timeline bar ends. For an active agent, that is `now`.
 * @param {Agent} agent
 * @param {number} now
 */
export function endTime(agent, now) {
  return isActive(agent) ? now : (agent.endedAt ?? agent.lastActivityAt ?? agent.startedAt ?? now);
}

/**
 * Returns how many milliseconds an agent has worked, without the idle time between its turns, if that is known.
 * @param {Agent} agent
 * @param {number} now
 */
export function workedTime({ workedMs, workingSince }, now) {
  return workingSince == null ? workedMs : (workedMs ?? 0) + Math.max(0, now - workingSince);
}

/**
 * Formats an agent's `workedTime`. Empty if that is unknown. A timer that runs has whole seconds.
 * @param {Agent | undefined} agent
 * @param {Formatter} words
 * @param {number} now
 */
export function elapsed(agent, words, now) {
  const milliseconds = agent && workedTime(agent, now);
  if (milliseconds == null) return '';
  return words.duration(agent?.workingSince == null ? milliseconds : milliseconds - (milliseconds % 1000));
}

/**
 * Returns the status and the duration to show for an entry. While the source is lost, nobody knows whether an agent
 * that was at work still is, so it gets neither its last status nor a timer.
 * @param {ListEntry} entry
 * @param {DrawContext} context
 * @returns {{ state: string, label: string, time: string }}
 */
export function shownStatus({ agent, state, label }, { words, now, offline }) {
  if (offline && (isActive(agent) || state === 'creating'))
    return { state: 'lost', label: words.get('status.unknown'), time: '' };
  return { state, label, time: elapsed(agent, words, now) };
}

/**
 * Formats an entry's kind and agent type, such as "Subagent · Explore".
 * @param {ListEntry} entry
 * @param {Formatter} words
 */
export function kindLabel({ agent, source }, words) {
  return [agent?.badge ?? words.get('kind.subagent'), source.agentType].filter(Boolean).join(' · ');
}
