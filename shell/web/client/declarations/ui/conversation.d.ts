/**
 * `<offshoot-conversation agent="AGENT" selected="CHILD">` shows one agent's conversation, by default the root's. It
 * keeps the newest block in view until the user scrolls away. Choosing a launch emits `offshoot-open`. The element
 * scrolls its own content, so give it a height. A conversation that is opened again goes on where the user left it.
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
    /**
     * Scrolls to one of the current agent's blocks, and unfolds, highlights and focuses it, as soon as it is loaded.
     * @param {number} index
     * @param {string} [text] Is marked in the block and scrolled into view. Letter case is ignored.
     * @param {number} [at] The block's time. Give it if the index is that in the stored files, as a search hit's is. In
     *   a live session, blocks that only hooks or a proxy have reported can move the block further down.
     */
    revealBlock(index: number, text?: string, at?: number): void;
    /**
     * Reveals the current agent's last change of a file, if one of its tool calls names the file.
     * @param {string} path As in the session's `files`.
     */
    revealEdit(path: string): void;
    #private;
}
import { StoreElement } from './element.js';
