/**
 * @typedef {object} OpenConversation
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} toggled The indexes of the blocks that the user has expanded or collapsed.
 * @property {Map<string, Draft>} drafts What the user has entered for each open request.
 * @property {ImageUrls} images
 * @property {VirtualList} [list]
 */
/**
 * `<offshoot-conversation agent="AGENT" selected="CHILD">` shows one agent's conversation, by default the root's. It
 * keeps the newest block in view until the user scrolls away. Choosing a launch emits `offshoot-open`. The element
 * scrolls its own content, so give it a height.
 *
 * With the attribute `answerable`, open requests have buttons, which emit `offshoot-answer`.
 */
export class ConversationElement extends StoreElement {
    static observedAttributes: string[];
    set answerable(answerable: boolean);
    /** Whether the app can send the user's answers. Some frameworks write a false attribute as the text "false". */
    get answerable(): boolean;
    /**
     * Scrolls to one of the current agent's launches and focuses it, as soon as its block is loaded.
     * @param {string} toolCallId
     */
    revealLaunch(toolCallId: string): void;
    #private;
}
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
    list?: VirtualList | undefined;
};
import { StoreElement } from './element.js';
import type { SessionStore } from '../store.js';
import type { Conversation } from '../store.js';
import { Draft } from './answer.js';
import { ImageUrls } from './attachments.js';
import { VirtualList } from './virtual-list.js';
