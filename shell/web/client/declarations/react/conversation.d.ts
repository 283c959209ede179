/**
 * Returns an agent's conversation. A child that cannot be opened yet has no blocks, and `detail` says why.
 * @param {SessionStore | null | undefined} store
 * @param {string | null} [agentId] An id or alias. The default is the root.
 * @param {{ limit?: number }} [options] `limit` keeps only that many of the newest blocks.
 * @returns {ConversationState}
 */
export function useConversation(store: SessionStore | null | undefined, agentId?: string | null, { limit }?: {
    limit?: number;
}): ConversationState;
export type ConversationState = {
    /**
     * Absent if the session has no such agent, or if the agent cannot be opened yet.
     */
    agent?: Agent | undefined;
    /**
     * Whether the agent can be opened, with a label such as "Creating…".
     */
    detail?: Detail | undefined;
    /**
     * The newest blocks, in order. A block that has not changed is the same object.
     */
    blocks: readonly Block[];
    /**
     * The index of the first of `blocks`. Add a block's position to it to get a stable key.
     */
    start: number;
    /**
     * Whether the session or some of the blocks are still to come.
     */
    loading: boolean;
};
export type Range = Pick<ConversationState, "blocks" | "start" | "loading">;
import type { SessionStore } from '../store.js';
import type { Agent } from '../../types/model.js';
import type { Detail } from '../../types/model.js';
import type { Block } from '../../types/model.js';
