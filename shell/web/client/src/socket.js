// Opens an event route of the host as a WebSocket. A browser allows six HTTP connections to one host, for all its
// windows together, and WebSockets do not count against that limit.

/** @import { Http, Query } from './http.js' */
import { HostError } from './http.js';

/** Outside a browser, HTTP connections have no such limit. */
export const PREFERS_SOCKETS = 'WebSocket' in globalThis && 'location' in globalThis;

/**
 * Resolves to the socket's messages once it is open, or to nothing if it cannot be opened. A browser does not say why.
 * @param {Http} http
 * @param {string[]} path
 * @param {Query} query
 * @param {AbortSignal} signal Closes the socket.
 * @returns {Promise<ReadableStreamDefaultReader<string> | undefined>}
 */
export async function openSocket(http, path, query, signal) {
  /** @type {WebSocket} */
  let socket;
  try {
    socket = http.socket(path, query);
  } catch {
    // The page may not use WebSockets, or the token has characters that no real token has.
    return undefined;
  }
  /** @type {ReadableStream<string>} */
  const messages = new ReadableStream({
    start(controller) {
      socket.onmessage = ({ data }) => controller.enqueue(data);
      socket.onclose = () => controller.close();
    },
  });
  const opened = await new Promise((resolve) => {
    socket.onopen = () => resolve(true);
    // A page's security policy can cause an error that no `close` follows.
    for (const type of ['error', 'close']) socket.addEventListener(type, () => resolve(false));
  });
  // Close it only after the handshake. A browser counts an earlier close as a failure, and delays the next sockets.
  if (signal.aborted) socket.close();
  else signal.addEventListener('abort', () => socket.close());
  return opened ? messages.getReader() : undefined;
}

/**
 * Reads a socket's first message other than a keep-alive, which has the route's HTTP status, and throws on an error.
 * @param {() => Promise<string>} read
 */
export async function readStatus(read) {
  let message = await read();
  while (message.startsWith(':')) message = await read();
  const { status, body } = JSON.parse(message);
  if (status !== 200) throw new HostError(status, body ?? {});
}
