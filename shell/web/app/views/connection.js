// Shows the state of the connection to the host: a label for the sidebar, and a banner while something is wrong.

/** @import { PageConnection } from '../connection.js' */
/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { statusIcon } from '/client/ui/icons.js';

/** @type {Record<PageConnection, { label: string, banner?: string }>} */
const STRINGS = {
  connecting: { label: 'web.connection.connecting' },
  live: { label: 'web.connection.live' },
  down: { label: 'web.connection.down', banner: 'web.connection.lost' },
  stale: { label: 'web.connection.reconnecting', banner: 'web.connection.retrying' },
  full: { label: 'web.connection.down', banner: 'web.connection.full' },
};

/** @param {AppState} state */
export function connectionLabel({ connection, words }) {
  return h('span.connection', { 'data-state': connection }, words.get(STRINGS[connection].label));
}

/** @param {AppState} state */
export function connectionBanner({ connection, words }) {
  const { banner } = STRINGS[connection];
  return h('div.lost', { role: 'alert' }, banner && h('p', null, statusIcon('creating'), words.get(banner)));
}
