/**
 * Resolves to the socket's messages once it is open, or to nothing if it cannot be opened. A browser does not say why.
 * @param {Http} http
 * @param {string[]} path
 * @param {Query} query
 * @param {AbortSignal} signal Closes the socket.
 * @returns {Promise<ReadableStreamDefaultReader<string> | undefined>}
 */
export function openSocket(http: Http, path: string[], query: Query, signal: AbortSignal): Promise<ReadableStreamDefaultReader<string> | undefined>;
/**
 * Reads a socket's first message other than a keep-alive, which has the route's HTTP status, and throws on an error.
 * @param {() => Promise<string>} read
 */
export function readStatus(read: () => Promise<string>): Promise<void>;
/** Outside a browser, HTTP connections have no such limit. */
export const PREFERS_SOCKETS: boolean;
import type { Http } from './http.js';
import type { Query } from './http.js';
