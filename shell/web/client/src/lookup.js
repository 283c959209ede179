// Finds an agent in a session, and checks whether a click or a link may open it.

/** @import { Agent, Detail, Session } from '../types/model.js' */
import { AgentTable } from './agent-table.js';

/**
 * What a button or link opens: either an agent, given by its id or an alias, or the child that a tool call launched.
 * @typedef {{ agentId: string } | { parentId: string, toolCallId: string }} Target
 */

/**
 * Finds the agent with this id or alias. If one agent's id is another agent's alias, the id wins.
 * @param {Session} session
 * @param {string | null | undefined} id
 * @returns {Agent | undefined}
 */
export function findAgent(session, id) {
  if (id == null) return undefined;
  const agents = AgentTable.of(session);
  return agents.get(id) ?? agents.getByAlias(id);
}

/**
 * Checks whether a target may be opened. Call it for every click, key press and deep link.
 *
 * The SDK makes the decision and sends it in `detail`, which this function only reads. For example, a launch whose
 * child is still being created gives `{ detail }` with `enabled: false`. When the child is ready, the same target gives
 * `{ agent, detail }`.
 *
 * @param {Session} session
 * @param {Target} target
 * @returns {{ agent?: Agent, detail?: Detail }} `agent` is set if there is an agent that may be opened. Otherwise
 *   `detail` describes the target's state. Both are absent if the session has no such target.
 */
export function resolveTarget(session, target) {
  const agent = 'agentId' in target ? findAgent(session, target.agentId) : findLaunchedChild(session, target);
  const detail = agent?.detail ?? undefined;
  if (agent) return detail?.enabled === false ? { detail } : { agent, detail };
  if ('agentId' in target) return {};
  const launches = findAgent(session, target.parentId)?.launches;
  return { detail: launches?.find((launch) => launch.toolCallId === target.toolCallId)?.detail };
}

/**
 * Finds the child of a launch. If the launch has several, the first one that may be opened is preferred.
 * @param {Session} session
 * @param {{ parentId: string, toolCallId: string }} launch
 */
function findLaunchedChild(session, { parentId, toolCallId }) {
  const parent = findAgent(session, parentId);
  const children = session.agents.filter((agent) => agent.parentId === parent?.id && agent.toolCallId === toolCallId);
  return children.find((child) => child.detail?.enabled) ?? children[0];
}
