// Decides who may use the relay. Its socket can make an agent run commands, so it has the rules of `offshoot serve`.

/** @import { IncomingMessage } from 'node:http' */
import { randomBytes, timingSafeEqual } from 'node:crypto';

export const TOKEN = randomBytes(16).toString('hex');

export const SECURITY_HEADERS = new Map([
  [
    'Content-Security-Policy',
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data:; " +
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['X-Content-Type-Options', 'nosniff'],
  // The page's address contains the token, so it must not be sent as a referrer.
  ['Referrer-Policy', 'no-referrer'],
]);

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/**
 * Whether a request is addressed to a loopback name, which stops DNS rebinding, and comes from no other site's page.
 * @param {IncomingMessage} request
 */
export function isLocal({ url, headersDistinct: { host = [], origin = [] } }) {
  const hasLoopbackHost = host.length === 1 && LOOPBACK_HOST.test(host[0]) && Boolean(url?.startsWith('/'));
  return hasLoopbackHost && origin.every((given) => given.toLowerCase() === `http://${host[0].toLowerCase()}`);
}

/** @param {string | null} token */
export function isValidToken(token) {
  const given = Buffer.from(token ?? '');
  return given.length === TOKEN.length && timingSafeEqual(given, Buffer.from(TOKEN));
}
