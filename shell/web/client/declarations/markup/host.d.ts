/**
 * @param {Http} http
 * @param {() => void} onUnsupported Called if the host is older than these routes.
 */
export function hostMarkup(http: Http, onUnsupported: () => void): Markup;
import type { Http } from '../http.js';
import { Markup } from './markup.js';
