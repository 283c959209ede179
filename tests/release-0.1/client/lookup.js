/** @import { Agent, Detail, Session } from '../types/model.js' */

/**
 * What a control opens: an agent by its id or an alias, or whatever a call launched.
 * @typedef {{ agentId: string } | { parentId: string, toolCallId: string }} Target
 */

/** @type {WeakMap<Agent[], Map<string, Agent>>} */
const indexes = new WeakMap();

/**
 * The agent with this id or alias.
 * @param {Session} session
 * @param {string | null | undefined} id
 * @returns {Agent | undefined}
 */
export function findAgent(session, id) {
  let index = indexes.get(session.agents);
  if (!index) {
    index = new Map();
    for (const agent of session.agents) for (const alias of agent.aliases ?? []) index.set(alias, agent);
    for (const agent of session.agents) index.set(agent.id, agent);
    indexes.set(session.agents, index);
  }
  return id == null ? undefined : index.get(id);
}

/**
 * The guard for every click, key and deep link. It reads the SDK's answer, and decides nothing itself.
 *
 * @param {Session} session
 * @param {Target} target
 * @returns {{ agent?: Agent, detail?: Detail }} `agent` if it may be opened. Otherwise `detail` says why not, unless the
 *   session has no such target.
 */
export function resolveTarget(session, target) {
  const agent = 'agentId' in target ? findAgent(session, target.agentId) : launchedBy(session, target);
  const detail = agent?.detail ?? undefined;
  if (agent) return detail?.enabled === false ? { detail } : { agent, detail };
  if ('agentId' in target) return {};
  const launches = findAgent(session, target.parentId)?.launches;
  return { detail: launches?.find((launch) => launch.toolCallId === target.toolCallId)?.detail };
}

/**
 * @param {Session} session
 * @param {{ parentId: string, toolCallId: string }} launch
 */
function launchedBy(session, { parentId, toolCallId }) {
  const parent = findAgent(session, parentId);
  const children = session.agents.filter((agent) => agent.parentId === parent?.id && agent.toolCallId === toolCallId);
  return children.find((child) => child.detail?.enabled) ?? children[0];
}
