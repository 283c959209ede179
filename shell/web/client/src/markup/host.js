// Gets parsed Markdown and the tokens of code from the host.

/** @import { Http } from '../http.js' */
import { HostError } from '../http.js';
import { Markup } from './markup.js';

/**
 * @param {Http} http
 * @param {() => void} onUnsupported Called if the host is older than these routes.
 */
export function hostMarkup(http, onUnsupported) {
  /** @type {(route: string, body: object) => Promise<any>} */
  const post = (route, body) =>
    http.post([route], body).catch((error) => {
      if (error instanceof HostError && error.status === 404) onUnsupported();
      throw error;
    });
  return new Markup({
    parse: async (texts) => (await post('markdown', { texts })).trees,
    highlight: async (pieces) => (await post('highlight', { pieces })).tokens,
  });
}
