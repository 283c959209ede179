/** @import { Target } from '/client/lookup.js' */

/**
 * What is shown. All of it is in the address's fragment, so every pane has a link, and back and forward work.
 * @typedef {object} Route
 * @property {string} page `session`, `teams`, `team`, or anything else for the start.
 * @property {string} [sessionId]
 * @property {string} [part] A session's tab, or a team's name.
 * @property {Target} [child] What the child pane shows.
 * @property {string} [call] A launch to scroll to: in the child pane if there is one, else in the main conversation.
 */

/**
 * @param {string} hash
 * @returns {Route}
 */
export function parseRoute(hash) {
  const [path, search] = hash.replace(/^#\/?/, '').split('?');
  // Unlike `decodeURIComponent`, this accepts a link that was cut off in the middle of an escape.
  const [page, sessionId, part] = path
    .split('/')
    .map((segment) => new URLSearchParams(`s=${segment}`).get('s') || undefined);
  const { agent, parent, launch, call } = Object.fromEntries(new URLSearchParams(search));
  const child = agent ? { agentId: agent } : parent && launch ? { parentId: parent, toolCallId: launch } : undefined;
  // A team whose session is gone is named right after `teams`.
  return page === 'teams' ? { page, part: sessionId } : { page: page ?? '', sessionId, part, child, call };
}

/** @param {Route} route */
export function href({ page, sessionId, part, child, call }) {
  const path = [page, sessionId, part].flatMap((segment) => (segment ? encodeURIComponent(segment) : []));
  const target =
    child && ('agentId' in child ? { agent: child.agentId } : { parent: child.parentId, launch: child.toolCallId });
  const query = new URLSearchParams(Object.entries({ ...target, ...(call && { call }) })).toString();
  return `#/${path.join('/')}${query && `?${query}`}`;
}

/** @param {Route} route */
export function navigateTo(route) {
  location.hash = href(route);
}
