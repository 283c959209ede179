/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} url The host's URL. The URL that `offshoot serve` prints includes the token.
 * @property {string} [token] The access token. The default is the `token` parameter of `url`.
 * @property {string} [lang] The language of labels and strings, such as `zh-CN`. The default is the host's.
 */
/**
 * Selects sessions, as the flags of the commands do.
 * @typedef {object} FilterQuery
 * @property {string} [harness] A harness's name.
 * @property {string} [project] A folder, or a name that its path contains.
 * @property {string} [since] A date, a time such as `2026-01-31T09:30:00Z`, or an age such as `3d`.
 * @property {string} [until]
 */
/**
 * `file` selects the sessions in which an agent changed it, and `status` those that have one of the statuses.
 * @typedef {FilterQuery & { file?: string, status?: string[], offset?: number, limit?: number }} SelectionQuery
 */
/**
 * `tz` names the time zone of the days. With `maxAge`, the host may use a scan that is up to that many seconds old.
 * @typedef {FilterQuery & { tz?: string, maxAge?: number }} UsageQuery
 */
/** @typedef {'project' | 'harness' | 'type' | 'model' | 'day' | 'week' | 'month'} UsageGrouping */
/** @typedef {'html' | 'markdown' | 'json' | 'otlp'} ExportFormat */
/** @typedef {{ signal?: AbortSignal }} RequestOptions Aborting a search or a scan also stops it in the host. */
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
     * Fetches all sessions at work, those that need input first. Their rows say who asks, and what for.
     * @returns {Promise<SessionPage>}
     */
    attention(): Promise<SessionPage>;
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
     * Fetches the block of one tool call with nothing cut, and with its raw input and output.
     * @param {string} sessionId
     * @param {string} agentId
     * @param {string} toolCallId
     * @returns {Promise<Block>}
     */
    call(sessionId: string, agentId: string, toolCallId: string): Promise<Block>;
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
     * Fetches the stored sessions that the filters of `offshoot ls` select, newest first.
     * @param {SelectionQuery} [query]
     * @param {RequestOptions} [options]
     * @returns {Promise<Listing>}
     */
    listing(query?: SelectionQuery, options?: RequestOptions): Promise<Listing>;
    /**
     * Fetches a page of the blocks that contain the text `q`, in all sessions.
     * @param {SelectionQuery & { q: string }} query
     * @param {RequestOptions} [options]
     * @returns {Promise<SearchResults>}
     */
    search(query: SelectionQuery & {
        q: string;
    }, options?: RequestOptions): Promise<SearchResults>;
    /**
     * Fetches the tokens and the cost of all sessions, in every grouping.
     * @param {UsageQuery} [query]
     * @param {RequestOptions} [options]
     * @returns {Promise<UsageReport>}
     */
    usage(query?: UsageQuery, options?: RequestOptions): Promise<UsageReport>;
    /**
     * Fetches the sessions that make up one row of the usage report, or its total, with the largest part first.
     * @param {UsageQuery & { by?: UsageGrouping, group?: string, order?: 'cost' | 'tokens', offset?: number, limit?: number }} [query]
     * @param {RequestOptions} [options]
     * @returns {Promise<UsageSessions>}
     */
    usageSessions(query?: UsageQuery & {
        by?: UsageGrouping;
        group?: string;
        order?: "cost" | "tokens";
        offset?: number;
        limit?: number;
    }, options?: RequestOptions): Promise<UsageSessions>;
    /**
     * Fetches a session as the file that `offshoot export` writes. With `content: false`, it has no text or attachment.
     * @param {string} sessionId
     * @param {{ format: ExportFormat, content?: boolean }} query
     * @param {RequestOptions} [options]
     * @returns {Promise<Blob>}
     */
    export(sessionId: string, { format, content }: {
        format: ExportFormat;
        content?: boolean;
    }, options?: RequestOptions): Promise<Blob>;
    /** Creates a source of parsed Markdown for texts outside a session. A subscription has its own. */
    markup(): import("./markup/markup.js").Markup;
    /**
     * Follows a session live until the subscription is closed. The subscription reconnects and resumes automatically.
     * @param {string} sessionId
     * @param {import('./subscription.js').SubscribeOptions} [options]
     */
    subscribe(sessionId: string, options?: import("./subscription.js").SubscribeOptions): Subscription;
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
/**
 * Selects sessions, as the flags of the commands do.
 */
export type FilterQuery = {
    /**
     * A harness's name.
     */
    harness?: string | undefined;
    /**
     * A folder, or a name that its path contains.
     */
    project?: string | undefined;
    /**
     * A date, a time such as `2026-01-31T09:30:00Z`, or an age such as `3d`.
     */
    since?: string | undefined;
    until?: string | undefined;
};
/**
 * `file` selects the sessions in which an agent changed it, and `status` those that have one of the statuses.
 */
export type SelectionQuery = FilterQuery & {
    file?: string;
    status?: string[];
    offset?: number;
    limit?: number;
};
/**
 * `tz` names the time zone of the days. With `maxAge`, the host may use a scan that is up to that many seconds old.
 */
export type UsageQuery = FilterQuery & {
    tz?: string;
    maxAge?: number;
};
export type UsageGrouping = "project" | "harness" | "type" | "model" | "day" | "week" | "month";
export type ExportFormat = "html" | "markdown" | "json" | "otlp";
/**
 * Aborting a search or a scan also stops it in the host.
 */
export type RequestOptions = {
    signal?: AbortSignal;
};
import type { Catalog } from '../types/model.js';
import type { SessionPage } from '../types/model.js';
import type { Session } from '../types/model.js';
import type { BlockPage } from '../types/model.js';
import type { Block } from '../types/model.js';
import type { Resolution } from '../types/model.js';
import type { TeamList } from '../types/model.js';
import type { Listing } from '../types/model.js';
import type { SearchResults } from '../types/model.js';
import type { UsageReport } from '../types/model.js';
import type { UsageSessions } from '../types/model.js';
import { Subscription } from './subscription.js';
import type { ConnectionState } from './stream.js';
