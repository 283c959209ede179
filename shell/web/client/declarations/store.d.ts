/**
 * One agent's blocks, of which only some may be at hand.
 * @typedef {object} Conversation
 * @property {() => number | undefined} count How many there are, once that is known.
 * @property {(index: number) => Block | undefined} at
 * @property {(start: number, end: number) => void} want Asks for a range. The store sends `change` when it has come.
 * @property {(toolCallId: string) => Promise<number | undefined>} findLaunch The index of a launch's block.
 * @property {() => void} close
 */
/** A session that patches keep current, and what the custom elements draw. It sends `change` after each change. */
export class SessionStore extends EventTarget {
    /** @param {Catalog} [catalog] The strings that the elements need. */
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
     * Takes the next patch.
     * @param {Patch} patch
     */
    apply(patch: Patch): void;
    /**
     * An agent's blocks. Close it when it is no longer shown.
     * @param {string} agentId
     * @returns {Conversation}
     */
    conversation(agentId: string): Conversation;
    /** @protected */
    protected changed(): void;
}
/**
 * One agent's blocks, of which only some may be at hand.
 */
export type Conversation = {
    /**
     * How many there are, once that is known.
     */
    count: () => number | undefined;
    at: (index: number) => Block | undefined;
    /**
     * Asks for a range. The store sends `change` when it has come.
     */
    want: (start: number, end: number) => void;
    /**
     * The index of a launch's block.
     */
    findLaunch: (toolCallId: string) => Promise<number | undefined>;
    close: () => void;
};
import type { Session } from '../types/model.js';
import type { Catalog } from '../types/model.js';
import type { ConnectionState } from './stream.js';
import type { Patch } from '../types/model.js';
import type { Block } from '../types/model.js';
