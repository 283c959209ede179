/**
 * @typedef {object} OpenConversation
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} toggled
 * @property {VirtualList} [list]
 */
/**
 * `<offshoot-conversation agent="AGENT" selected="CHILD">`: one agent's conversation, the root's by default. It follows
 * the end until the reader scrolls away. Choosing a launch sends `offshoot-open`. Give it a height.
 */
export class ConversationElement extends StoreElement {
    static observedAttributes: string[];
    /**
     * Scrolls to one of the current agent's launches and gives it the focus, as soon as its block is at hand.
     * @param {string} toolCallId
     */
    revealLaunch(toolCallId: string): void;
    #private;
}
export type OpenConversation = {
    store: SessionStore;
    agentId: string;
    blocks: Conversation;
    toggled: Set<number>;
    list?: VirtualList | undefined;
};
import { StoreElement } from './element.js';
import type { SessionStore } from '../store.js';
import type { Conversation } from '../store.js';
import { VirtualList } from './virtual-list.js';
