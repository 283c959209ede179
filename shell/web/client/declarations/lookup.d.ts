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
export function findAgent(session: Session, id: string | null | undefined): Agent | undefined;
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
export function resolveTarget(session: Session, target: Target): {
    agent?: Agent;
    detail?: Detail;
};
/**
 * What a button or link opens: either an agent, given by its id or an alias, or the child that a tool call launched.
 */
export type Target = {
    agentId: string;
} | {
    parentId: string;
    toolCallId: string;
};
import type { Session } from '../types/model.js';
import type { Agent } from '../types/model.js';
import type { Detail } from '../types/model.js';
