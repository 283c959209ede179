/**
 * Access to one agent's blocks. Some of them may not be loaded yet.
 * @typedef {object} Conversation
 * @property {() => number | undefined} count The number of blocks, once it is known.
 * @property {(index: number) => Block | undefined} at The block at an index, if it is loaded.
 * @property {(start: number, end: number) => void} want Requests a range. The store emits `change` when it is loaded.
 * @property {(toolCallId: string) => Promise<number | undefined>} findLaunch The index of a launch's block.
 * @property {(test: (block: Block) => boolean) => Promise<number | undefined>} [findLast] The index of the last block
 *   that passes a test, loaded or not. A store that has all blocks at hand leaves it out.
 * @property {(toolCallId: string) => Promise<Block>} [wholeCall] Fetches a tool call with nothing cut, if the store can.
 * @property {(start: number, test: (block: Block) => boolean) => Promise<number | undefined>} [findNext] Like
 *   `findLast`, for the first block that passes among the 1,000 from `start` on.
 * @property {() => void} close
 */
/**
 * Holds a session that patches keep up to date, for the custom elements to render. Emits `change` after each change.
 */
export class SessionStore extends EventTarget {
    /** @param {Catalog} [catalog] The elements' strings. The default is the built-in ones in the page's language. */
    constructor(catalog?: Catalog);
    /**
     * Absent until the first snapshot.
     * @type {Session | undefined}
     */
    session: Session | undefined;
    /** @type {Catalog | undefined} */
    catalog: Catalog | undefined;
    /** @type {ConnectionState} */
    state: ConnectionState;
    /**
     * Why the state is `reconnecting` or `failed`.
     * @type {Error | undefined}
     */
    error: Error | undefined;
    /**
     * Set this for a session that was saved and no longer changes, to the time at which that happened. The elements'
     * timers then stand still, and every conversation opens at its start.
     * @type {number | undefined}
     */
    savedAt: number | undefined;
    /**
     * Where the elements get parsed Markdown and the colours of code. Without it, they parse Markdown in the page.
     * @type {Markup | undefined}
     */
    markup: Markup | undefined;
    /**
     * Applies the next patch and emits `change`.
     * @param {Patch} patch
     */
    apply(patch: Patch): void;
    /**
     * Says whether the source of the patches is there, and emits `change`. The elements show when it is not.
     * @param {ConnectionState} state
     * @param {Error} [error]
     */
    setState(state: ConnectionState, error?: Error): void;
    /**
     * Opens an agent's conversation. Close the result when it is no longer shown.
     * @param {string} agentId
     * @returns {Conversation}
     */
    conversation(agentId: string): Conversation;
    /**
     * Fetches the content of an attachment that has a `dataId`. This store has none to give. If you apply patches
     * yourself, override the method, and the elements show large images too.
     * @param {string} dataId
     * @returns {Promise<Blob>}
     */
    attachment(dataId: string): Promise<Blob>;
    /** @protected */
    protected changed(): void;
}
/**
 * Access to one agent's blocks. Some of them may not be loaded yet.
 */
export type Conversation = {
    /**
     * The number of blocks, once it is known.
     */
    count: () => number | undefined;
    /**
     * The block at an index, if it is loaded.
     */
    at: (index: number) => Block | undefined;
    /**
     * Requests a range. The store emits `change` when it is loaded.
     */
    want: (start: number, end: number) => void;
    /**
     * The index of a launch's block.
     */
    findLaunch: (toolCallId: string) => Promise<number | undefined>;
    /**
     * The index of the last block
     * that passes a test, loaded or not. A store that has all blocks at hand leaves it out.
     */
    findLast?: ((test: (block: Block) => boolean) => Promise<number | undefined>) | undefined;
    /**
     * Fetches a tool call with nothing cut, if the store can.
     */
    wholeCall?: ((toolCallId: string) => Promise<Block>) | undefined;
    /**
     * Like
     * `findLast`, for the first block that passes among the 1,000 from `start` on.
     */
    findNext?: ((start: number, test: (block: Block) => boolean) => Promise<number | undefined>) | undefined;
    close: () => void;
};
import type { Session } from '../types/model.js';
import type { Catalog } from '../types/model.js';
import type { ConnectionState } from './stream.js';
import type { Markup } from './markup/markup.js';
import type { Patch } from '../types/model.js';
import type { Block } from '../types/model.js';
