/** @import { Agent, ChildlessLaunch, Detail, Session } from '../../types/model.js' */
/** @import { Target } from '../lookup.js' */
/** @import { Words } from './words.js' */

/**
 * An agent, or a launch that has no child, as lists draw it.
 * @typedef {object} Entry
 * @property {string} key Stays the same when a launch gets its child.
 * @property {Agent | ChildlessLaunch} source
 * @property {Agent} [agent]
 * @property {Target} target
 * @property {Detail | null} [detail]
 * @property {string} state A status, or the reason why it is disabled.
 * @property {string} label That state in the reader's language.
 */

/** @typedef {Entry & { depth: number, last: boolean }} Row */

/** @type {WeakMap<Agent[], Row[]>} */
const rowsByAgents = new WeakMap();

/**
 * @param {Agent} agent
 * @returns {Entry}
 */
export function agentEntry(agent) {
  const { id, parentId, toolCallId, detail } = agent;
  const blocked = detail?.enabled === false && detail;
  return {
    key: toolCallId ? `${parentId}/${toolCallId}` : id,
    source: agent,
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
 * @returns {Entry}
 */
export function launchEntry(parentId, launch) {
  const { toolCallId, detail } = launch;
  const [state, label] = detail.enabled ? ['pending', ''] : [detail.reason ?? 'unknown', detail.label];
  return { key: `${parentId}/${toolCallId}`, source: launch, target: { parentId, toolCallId }, detail, state, label };
}

/**
 * The tree from top to bottom, the root first, with each childless launch among its siblings.
 * @param {Session} session
 * @returns {Row[]}
 */
export function treeRows({ agents }) {
  const known = rowsByAgents.get(agents);
  if (known) return known;
  /** @type {Map<string | null | undefined, Entry[]>} */
  const below = new Map(agents.map(({ id, launches }) => [id, launches.map((launch) => launchEntry(id, launch))]));
  for (const agent of agents) below.get(agent.parentId)?.push(agentEntry(agent));
  const rows = [];
  const stack = [{ ...agentEntry(agents[0]), depth: 0, last: true }];
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row);
    const depth = row.depth + 1;
    const children = (row.agent && below.get(row.agent.id)) ?? [];
    children.sort((a, b) => a.source.order - b.source.order).reverse();
    children.forEach((entry, place) => stack.push({ ...entry, depth, last: place === 0 }));
  }
  rowsByAgents.set(agents, rows);
  return rows;
}

/** @param {{ status?: string | null } | undefined} agent */
export function isActive(agent) {
  return agent?.status === 'running' || agent?.status === 'waiting';
}

/**
 * When an agent's bar or timer stops.
 * @param {Agent} agent
 * @param {number} now
 */
export function endOf(agent, now) {
  return isActive(agent) ? now : (agent.endedAt ?? agent.lastActivityAt ?? agent.startedAt ?? now);
}

/**
 * How long an agent has run, or nothing if its source has no times.
 * @param {Agent | undefined} agent
 * @param {Words} words
 * @param {number} now
 */
export function elapsed(agent, words, now) {
  if (agent?.startedAt == null) return '';
  const spent = endOf(agent, now) - agent.startedAt;
  return words.duration(isActive(agent) ? spent - (spent % 1000) : spent);
}

/**
 * Its kind and type, such as "Subagent · Explore".
 * @param {Entry} entry
 * @param {Words} words
 */
export function kindOf({ agent, source }, words) {
  return [agent?.badge ?? words.get('kind.subagent'), source.agentType].filter(Boolean).join(' · ');
}
