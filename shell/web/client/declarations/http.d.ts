/**
 * Whether the same request may succeed later: the host was not reached, had a fault of its own, or was busy.
 * @param {unknown} error
 */
export function isTemporary(error: unknown): boolean;
/**
 * Returns the JSON of a request's body. The host refuses half of a surrogate pair, which a cut text can end with.
 * @param {object} value
 */
export function jsonBody(value: object): string;
/** The host answered with an HTTP error status. */
export class HostError extends Error {
    /**
     * @param {number} status
     * @param {{ error?: string, message?: string }} body
     */
    constructor(status: number, { error, message }: {
        error?: string;
        message?: string;
    });
    /** The HTTP status. */
    status: number;
    /** The host's name for the error, such as `notFound`. */
    code: string | undefined;
}
/** @typedef {Record<string, string | number | string[] | undefined>} Query */
/** Sends requests to one host. Every request carries the same token and language. */
export class Http {
    /** @param {{ url: string | URL, token?: string, lang?: string }} options */
    constructor({ url, token, lang }: {
        url: string | URL;
        token?: string;
        lang?: string;
    });
    /**
     * @param {string[]} path The segments after `/api`.
     * @param {Query} query
     * @param {{ signal?: AbortSignal, headers?: Record<string, string> }} [options]
     * @returns {Promise<Response>}
     */
    get(path: string[], query: Query, { signal, headers }?: {
        signal?: AbortSignal;
        headers?: Record<string, string>;
    }): Promise<Response>;
    /**
     * @param {string[]} path
     * @param {Query} [query]
     * @returns {Promise<any>}
     */
    json(path: string[], query?: Query): Promise<any>;
    /**
     * @param {string[]} path
     * @param {object} body
     * @returns {Promise<any>}
     */
    post(path: string[], body: object): Promise<any>;
    /**
     * @param {string[]} path
     * @returns {Promise<Blob>}
     */
    blob(path: string[]): Promise<Blob>;
    /**
     * Starts to open a WebSocket. Its handshake can have no `Authorization` header, so the token goes as a subprotocol.
     * @param {string[]} path
     * @param {Query} query
     */
    socket(path: string[], query: Query): WebSocket;
    #private;
}
export type Query = Record<string, string | number | string[] | undefined>;
