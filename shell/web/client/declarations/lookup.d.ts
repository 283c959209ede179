/**
 * The agent with this id or alias.
 * @param {Session} session
 * @param {string | null | undefined} id
 * @returns {Agent | undefined}
 */
export function findAgent(session: Session, id: string | null | undefined): Agent | undefined;
/**
 * The guard for every click, key and deep link. It reads the SDK's answer, and decides nothing itself.
 *
 * @param {Session} session
 * @param {Target} target
 * @returns {{ agent?: Agent, detail?: Detail }} `agent` if it may be opened. Otherwise `detail` says why not, unless the
 *   session has no such target.
 */
export function resolveTarget(session: Session, target: Target): {
    agent?: Agent;
    detail?: Detail;
};
/**
 * What a control opens: an agent by its id or an alias, or whatever a call launched.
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
