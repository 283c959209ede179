// The tabs of a session's page.

/** @import { Session } from '/types/model.js' */
/** @import { Route } from '../route.js' */
/** @import { SessionState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { ViewMemory } from '/client/ui/view-memory.js';
import { withoutBlock } from '../named-block.js';
import { href } from '../route.js';

/** The element of each tab. */
export const TABS = new Map([
  ['conversation', 'offshoot-conversation'],
  ['subagents', 'shell-panel'],
  ['timeline', 'shell-timeline'],
  ['files', 'shell-files'],
]);

/** @type {ViewMemory<Route['options']>} Each tab has choices of its own, and its link leads back to them. */
const lastOptions = new ViewMemory();

/** @param {Route} route */
export function currentTab({ part }) {
  return part && TABS.has(part) ? part : 'conversation';
}

/**
 * @param {Session} session
 * @param {SessionState} state
 */
export function tabBar(session, { route, words }) {
  const tab = currentTab(route);
  const base = withoutBlock(route);
  lastOptions.set(session, tab, base.options);
  const links = [...TABS.keys()].map((name) => {
    const part = name === 'conversation' ? undefined : name;
    const to = href({ ...base, part, options: lastOptions.get(session, name) });
    return h('a', { href: to, 'aria-current': name === tab && 'page' }, words.get(`web.tab.${name}`));
  });
  return h('nav.tabs', { 'aria-label': words.get('web.views') }, links);
}
