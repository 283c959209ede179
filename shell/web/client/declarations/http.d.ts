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
     * @returns {Promise<Blob>}
     */
    blob(path: string[]): Promise<Blob>;
    #private;
}
export type Query = Record<string, string | number | string[] | undefined>;
