/**
 * @typedef {object} Shown
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} flipped
 * @property {Windowed} [list]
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
export type Shown = {
    store: SessionStore;
    agentId: string;
    blocks: Conversation;
    flipped: Set<number>;
    list?: Windowed | undefined;
};
import { StoreElement } from './element.js';
import type { SessionStore } from '../store.js';
import type { Conversation } from '../store.js';
import { Windowed } from './windowed.js';
