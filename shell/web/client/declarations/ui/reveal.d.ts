/**
 * One request to show a block. The block may have to be looked up and loaded first, and its content may arrive late, so
 * the work is spread over the element's draws: call `beforeDraw` and `afterDraw` around each.
 */
export class Reveal {
    /**
     * @param {FindBlock} find
     * @param {{ text?: string, unfolds: boolean }} options A block that `unfolds` also stays highlighted. Others flash.
     */
    constructor(find: FindBlock, { text, unfolds }: {
        text?: string;
        unfolds: boolean;
    });
    /**
     * @param {OpenConversation} current
     * @param {VirtualList} list
     */
    beforeDraw(current: OpenConversation, list: VirtualList): void;
    /**
     * @param {OpenConversation} current
     * @param {VirtualList} list
     */
    afterDraw(current: OpenConversation, list: VirtualList): void;
    close(): void;
    #private;
}
export type FindBlock = (current: OpenConversation) => Promise<number | undefined> | number;
import type { OpenConversation } from './conversation-rows.js';
import type { VirtualList } from './virtual-list.js';
