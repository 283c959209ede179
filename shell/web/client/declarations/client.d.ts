/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} url The host's address. The line that `offshoot serve` prints has the token in it.
 * @property {string} [token]
 * @property {string} [lang] The language of labels and strings, such as `zh-CN`. The default is the host's.
 */
/**
 * A client of one `offshoot serve`. Nothing is sent until one of its methods is called.
 * @param {ConnectOptions} options
 */
export function connect(options: ConnectOptions): Client;
/** The host's routes. A refusal rejects with a `HostError`. */
export class Client {
    /** @param {ConnectOptions} options */
    constructor(options: ConnectOptions);
    /**
     * The SDK's strings.
     * @returns {Promise<Catalog>}
     */
    catalog(): Promise<Catalog>;
    /**
     * Sessions, newest first.
     * @param {{ limit?: number, offset?: number, q?: string }} [query]
     * @returns {Promise<SessionPage>}
     */
    sessions(query?: {
        limit?: number;
        offset?: number;
        q?: string;
    }): Promise<SessionPage>;
    /**
     * A session's tree, without blocks.
     * @param {string} sessionId
     * @returns {Promise<Session>}
     */
    session(sessionId: string): Promise<Session>;
    /**
     * A page of an agent's conversation. Without `start` it is the last one.
     * @param {string} sessionId
     * @param {string} agentId
     * @param {{ start?: number, limit?: number }} [range]
     * @returns {Promise<BlockPage>}
     */
    blocks(sessionId: string, agentId: string, range?: {
        start?: number;
        limit?: number;
    }): Promise<BlockPage>;
    /**
     * The children of a launch, or why it cannot be opened.
     * @param {string} sessionId
     * @param {string} parentId
     * @param {string} toolCallId
     * @returns {Promise<Resolution>}
     */
    launch(sessionId: string, parentId: string, toolCallId: string): Promise<Resolution>;
    /**
     * The teams of all sessions.
     * @returns {Promise<TeamList>}
     */
    teams(): Promise<TeamList>;
    /**
     * Follows a session until the subscription is closed. It reconnects and resumes by itself.
     * @param {string} sessionId
     */
    subscribe(sessionId: string): Subscription;
    /**
     * Calls `onChange` on each connection, and whenever the sessions or the teams may differ.
     * @param {() => void} onChange
     * @param {(state: ConnectionState, error?: Error) => void} [onState]
     * @returns {{ close(): void }}
     */
    watch(onChange: () => void, onState?: (state: ConnectionState, error?: Error) => void): {
        close(): void;
    };
    #private;
}
export type ConnectOptions = {
    /**
     * The host's address. The line that `offshoot serve` prints has the token in it.
     */
    url: string | URL;
    token?: string | undefined;
    /**
     * The language of labels and strings, such as `zh-CN`. The default is the host's.
     */
    lang?: string | undefined;
};
import type { Catalog } from '../types/model.js';
import type { SessionPage } from '../types/model.js';
import type { Session } from '../types/model.js';
import type { BlockPage } from '../types/model.js';
import type { Resolution } from '../types/model.js';
import type { TeamList } from '../types/model.js';
import { Subscription } from './subscription.js';
import type { ConnectionState } from './stream.js';
