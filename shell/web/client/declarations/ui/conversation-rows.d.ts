/**
 * What the element keeps for the conversation that it shows.
 * @typedef {object} OpenConversation
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} toggled The indexes of the blocks that the user has expanded or collapsed.
 * @property {Map<string, Draft>} drafts What the user has entered for each open request.
 * @property {ImageUrls} images
 * @property {CallDetails} calls
 * @property {VirtualList} [list]
 * @property {() => void} redraw
 * @property {() => boolean} isAnswerable Whether the app can send the user's answers.
 */
/**
 * @param {Block} block
 * @param {number} index
 * @param {{ current: OpenConversation, parent: Agent, selected?: Agent }} options
 * @param {DrawContext} context
 */
export function blockRow(block: Block, index: number, options: {
    current: OpenConversation;
    parent: Agent;
    selected?: Agent;
}, context: DrawContext): import("./dom.js").Memo;
/**
 * Renders the open requests that the user could not reach in any conversation, and that would block the agent for
 * good: those of children that cannot be opened yet, and this agent's own if the store has no blocks for it.
 * @param {OpenConversation} current
 * @param {Agent} agent
 * @param {DrawContext} context
 */
export function requestsWithoutBlock(current: OpenConversation, agent: Agent, context: DrawContext): false | import("./dom.js").View;
/**
 * What the element keeps for the conversation that it shows.
 */
export type OpenConversation = {
    store: SessionStore;
    agentId: string;
    blocks: Conversation;
    /**
     * The indexes of the blocks that the user has expanded or collapsed.
     */
    toggled: Set<number>;
    /**
     * What the user has entered for each open request.
     */
    drafts: Map<string, Draft>;
    images: ImageUrls;
    calls: CallDetails;
    list?: VirtualList | undefined;
    redraw: () => void;
    /**
     * Whether the app can send the user's answers.
     */
    isAnswerable: () => boolean;
};
import type { Block } from '../../types/model.js';
import type { Agent } from '../../types/model.js';
import type { DrawContext } from './element.js';
import type { SessionStore } from '../store.js';
import type { Conversation } from '../store.js';
import { Draft } from './answer.js';
import type { ImageUrls } from './attachments.js';
import type { CallDetails } from './call-details.js';
import type { VirtualList } from './virtual-list.js';
