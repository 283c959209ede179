// Converts between the URL fragment and a `Route`, which describes what the page shows.

/** @import { Target } from '/client/lookup.js' */
/** @import { SessionRow } from '/types/model.js' */

/**
 * What the page shows. The URL fragment holds all of it, so every view has a link, and Back and Forward work.
 * @typedef {object} Route
 * @property {string} page `session`, `teams`, `team`, or anything else for the start page.
 * @property {string} [sessionId] A session's id, or `HARNESS:ID`.
 * @property {string} [part] A session's tab, or a team's name.
 * @property {Target} [child] What the child pane shows.
 * @property {string} [call] A launch to scroll to: in the child pane if there is one, else in the main conversation.
 * @property {Record<string, string | undefined>} [options] The choices of one view, such as a search text or an order.
 */

/**
 * @param {string} hash
 * @returns {Route}
 */
export function parseRoute(hash) {
  const [path, search] = hash.replace(/^#\/?/, '').split('?');
  // Unlike `decodeURIComponent`, `URLSearchParams` does not throw on a link that was cut off inside an escape.
  const [page, sessionId, part] = path
    .split('/')
    .map((segment) => new URLSearchParams(`s=${segment}`).get('s') || undefined);
  const { agent, parent, launch, call, ...options } = Object.fromEntries(new URLSearchParams(search));
  let child;
  if (agent) child = { agentId: agent };
  else if (parent && launch) child = { parentId: parent, toolCallId: launch };
  // A team that has no session uses the route `#/teams/NAME`, so the second segment is its name.
  if (page === 'teams') return { page, part: sessionId };
  return { page: page ?? '', sessionId, part, child, call, options };
}

/** @param {Route} route */
export function href({ page, sessionId, part, child, call, options }) {
  const path = [page, sessionId, part].flatMap((segment) => (segment ? encodeURIComponent(segment) : []));
  const target =
    child && ('agentId' in child ? { agent: child.agentId } : { parent: child.parentId, launch: child.toolCallId });
  const pairs = Object.entries({ ...target, call, ...options });
  const query = new URLSearchParams(pairs.flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
  return `#/${path.join('/')}${query && `?${query}`}`;
}

/**
 * Returns the text that opens a row's session. The id alone is not enough when two harnesses use the same one.
 * @param {SessionRow} row
 */
export function sessionTarget(row) {
  return row.target ?? row.id;
}

/**
 * Whether a route's `sessionId` names this row. A link with the harness in it stays valid when the row has no `target`,
 * for example because the other session with that id was deleted.
 * @param {string | undefined} sessionId
 * @param {SessionRow} row
 */
export function namesRow(sessionId, row) {
  return sessionId === sessionTarget(row) || sessionId === `${row.harness}:${row.id}`;
}

/** @param {Route} route */
export function navigateTo(route) {
  location.hash = href(route);
}

/**
 * Whether the route shows the start page. `sessions` is the session list on a narrow screen. A wide screen has that
 * list in the sidebar, with the start page beside it. A link that names no other page leads there too.
 * @param {Route} route
 */
export function isStartPage({ page, sessionId }) {
  return !sessionId && !['search', 'teams', 'usage'].includes(page);
}
