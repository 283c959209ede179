// The React hook that reads one agent's blocks, whether its store holds them or fetches them from a host.

/** @import { Agent, Block, Detail } from '../../types/model.js' */
/** @import { Conversation, SessionStore } from '../store.js' */
import { useEffect, useMemo, useRef, useState } from 'react';
import { resolveTarget } from '../lookup.js';
import { useSession } from './hooks.js';

/**
 * @typedef {object} ConversationState
 * @property {Agent} [agent] Absent if the session has no such agent, or if the agent cannot be opened yet.
 * @property {Detail} [detail] Whether the agent can be opened, with a label such as "Creating…".
 * @property {readonly Block[]} blocks The newest blocks, in order. A block that has not changed is the same object.
 * @property {number} start The index of the first of `blocks`. Add a block's position to it to get a stable key.
 * @property {boolean} loading Whether the session or some of the blocks are still to come.
 */

/** @typedef {Pick<ConversationState, 'blocks' | 'start' | 'loading'>} Range */

/** @type {Range} */
const LOADING = { blocks: [], start: 0, loading: true };

/**
 * Returns an agent's conversation. A child that cannot be opened yet has no blocks, and `detail` says why.
 * @param {SessionStore | null | undefined} store
 * @param {string | null} [agentId] An id or alias. The default is the root.
 * @param {{ limit?: number }} [options] `limit` keeps only that many of the newest blocks.
 * @returns {ConversationState}
 */
export function useConversation(store, agentId, { limit = Infinity } = {}) {
  const session = useSession(store);
  const { agent, detail } = session ? resolveTarget(session, { agentId: agentId ?? session.id }) : {};
  const held = agent?.blocks;
  const fetched = useFetchedBlocks(store, held ? undefined : agent?.id, limit);
  const hasSession = Boolean(session);
  const hasAgent = Boolean(agent);
  const range = useMemo(() => {
    if (!held) return hasAgent ? fetched : { ...LOADING, loading: !hasSession };
    const start = Math.max(0, held.length - limit);
    return { blocks: start ? held.slice(start) : held, start, loading: false };
  }, [held, limit, fetched, hasAgent, hasSession]);
  return { agent, detail, ...range };
}

/**
 * Keeps a conversation open while the component is mounted. The conversation stays open when only `limit` changes, so
 * that showing older blocks does not fetch the newer ones again.
 * @param {SessionStore | null | undefined} store
 * @param {string | undefined} agentId
 * @param {number} limit
 * @returns {Range}
 */
function useFetchedBlocks(store, agentId, limit) {
  const [state, setState] = useState({ store, agentId, range: LOADING });
  const opened = useRef(/** @type {Conversation | undefined} */ (undefined));
  useEffect(() => {
    const conversation = agentId === undefined ? undefined : store?.conversation(agentId);
    opened.current = conversation;
    return () => conversation?.close();
  }, [store, agentId]);
  useEffect(() => {
    const conversation = opened.current;
    if (!store || !conversation) return undefined;
    /** @type {Range | undefined} */
    let shown;
    const update = () => {
      const range = newestBlocks(conversation, limit);
      if (shown && isSameRange(shown, range)) return;
      shown = range;
      setState({ store, agentId, range });
    };
    update();
    store.addEventListener('change', update);
    return () => store.removeEventListener('change', update);
  }, [store, agentId, limit]);
  return state.store === store && state.agentId === agentId ? state.range : LOADING;
}

/**
 * Requests the newest blocks, and returns those of them that are loaded without a gap up to the last one.
 * @param {Conversation} conversation
 * @param {number} limit
 * @returns {Range}
 */
function newestBlocks(conversation, limit) {
  const count = conversation.count();
  if (count === undefined) return LOADING;
  const first = Math.max(0, count - limit);
  conversation.want(first, count);
  const blocks = [];
  for (let index = count - 1; index >= first; index--) {
    const block = conversation.at(index);
    if (!block) break;
    blocks.push(block);
  }
  const start = count - blocks.length;
  return { blocks: blocks.reverse(), start, loading: start > first };
}

/**
 * @param {Range} a
 * @param {Range} b
 */
function isSameRange(a, b) {
  const sameBounds = a.start === b.start && a.loading === b.loading && a.blocks.length === b.blocks.length;
  return sameBounds && a.blocks.every((block, index) => block === b.blocks[index]);
}
