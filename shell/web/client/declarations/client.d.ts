/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} url The host's URL. The URL that `offshoot serve` prints includes the token.
 * @property {string} [token] The access token. The default is the `token` parameter of `url`.
 * @property {string} [lang] The language of labels and strings, such as `zh-CN`. The default is the host's.
 */
/**
 * Creates a client for one running `offshoot serve`. No request is sent until you call one of the client's methods.
 * @param {ConnectOptions} options
 */
export function connect(options: ConnectOptions): Client;
/** A client with one method for each of the host's routes. An HTTP error status rejects with a `HostError`. */
export class Client {
    /** @param {ConnectOptions} options */
    constructor(options: ConnectOptions);
    /**
     * Fetches the SDK's translated strings, in the client's language.
     * @returns {Promise<Catalog>}
     */
    catalog(): Promise<Catalog>;
    /**
     * Fetches a page of the session list, newest first.
     * @param {{ limit?: number, offset?: number, q?: string }} [query]
     * @returns {Promise<SessionPage>}
     */
    sessions(query?: {
        limit?: number;
        offset?: number;
        q?: string;
    }): Promise<SessionPage>;
    /**
     * Fetches a session's tree of agents, without the blocks of their conversations.
     * @param {string} sessionId
     * @returns {Promise<Session>}
     */
    session(sessionId: string): Promise<Session>;
    /**
     * Fetches a page of an agent's conversation. Without `start`, the result is the last page.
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
     * Fetches the children of a launch (a tool call that starts subagents), or the reason why it cannot be opened.
     * @param {string} sessionId
     * @param {string} parentId
     * @param {string} toolCallId
     * @returns {Promise<Resolution>}
     */
    launch(sessionId: string, parentId: string, toolCallId: string): Promise<Resolution>;
    /**
     * Fetches the content of a large image or other attachment, which a block names by its `dataId`.
     * @param {string} sessionId
     * @param {string} dataId
     * @returns {Promise<Blob>}
     */
    attachment(sessionId: string, dataId: string): Promise<Blob>;
    /**
     * Fetches the teams of all sessions.
     * @returns {Promise<TeamList>}
     */
    teams(): Promise<TeamList>;
    /**
     * Follows a session live until the subscription is closed. The subscription reconnects and resumes automatically.
     * @param {string} sessionId
     */
    subscribe(sessionId: string): Subscription;
    /**
     * Calls `onChange` after each connection to the host, and whenever the session list or the teams may have changed.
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
     * The host's URL. The URL that `offshoot serve` prints includes the token.
     */
    url: string | URL;
    /**
     * The access token. The default is the `token` parameter of `url`.
     */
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
