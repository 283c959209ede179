// The open requests for input of all sessions: their order, their wording, and the way to each.

/** @import { Client } from '/client/client.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Agent, Block, InputRequest, SessionRow } from '/types/model.js' */
/** @import { Route } from './route.js' */
import { agentTitle } from '/client/ui/entries.js';
import { isAboutCall } from '/client/ui/requests.js';
import { href, namesRow, navigateTo, sessionTarget } from './route.js';

/**
 * A request together with its session.
 * @typedef {object} OpenRequest
 * @property {SessionRow} row
 * @property {InputRequest} request
 * @property {Agent} [child] The child that asks. Absent if the root does.
 * @property {number} since
 */

/**
 * Returns the requests of these sessions, the latest first. One that was abandoned days ago must not hide a new one.
 * @param {SessionRow[]} rows
 * @returns {OpenRequest[]}
 */
export function openRequests(rows) {
  const all = rows.flatMap((row) =>
    (row.requests ?? []).map((request) => {
      const child = row.running.find((agent) => agent.id === request.agentId);
      return { row, request, child, since: request.since ?? row.updatedAt };
    }),
  );
  return all.sort((a, b) => b.since - a.since);
}

/**
 * Names the child that asks. Empty if the root does.
 * @param {OpenRequest} open
 */
export function askerName({ child, request }) {
  return child ? agentTitle(child) : (request.agentTitle ?? '');
}

/**
 * Says what is asked, such as "Permission: rm -r build". Empty if the harness shows only that the agent waits.
 * @param {OpenRequest} open
 * @param {Formatter} words
 */
export function requestText({ request: { kind, subject } }, words) {
  if (kind !== 'permission' && kind !== 'question') return subject ?? '';
  const name = words.get(kind === 'permission' ? 'web.permission' : 'question');
  return subject ? words.get('request.about', { kind: name, subject }) : name;
}

/**
 * Whether the route shows the conversation of the agent that asks.
 * @param {Route} route
 * @param {OpenRequest} open
 */
export function showsAsker({ page, sessionId, part, child }, open) {
  if (page !== 'session' || !namesRow(sessionId, open.row)) return false;
  if (!askerName(open)) return !child && !part;
  return child !== undefined && 'agentId' in child && child.agentId === open.request.agentId;
}

/**
 * Opens the agent that asks, and then goes to the block of its request. The session may first have to be read, so the
 * page does not wait for that block's index.
 * @param {Client} client
 * @param {OpenRequest} open
 */
export async function goToRequest(client, open) {
  const { agentId } = open.request;
  const sessionId = sessionTarget(open.row);
  const route = { page: 'session', sessionId, child: askerName(open) ? { agentId } : undefined };
  navigateTo(route);
  // The page that has just opened reports a session or an agent that cannot be read.
  const place = await findPlace(client, sessionId, open.request).catch(() => undefined);
  if (place && location.hash === href(route)) location.replace(href({ ...route, ...place }));
}

/**
 * Finds the block of a request, or else the last block of the agent that asks.
 * @param {Client} client
 * @param {string} sessionId
 * @param {InputRequest} request
 * @returns {Promise<Partial<Route>>}
 */
async function findPlace(client, sessionId, request) {
  const { agentId } = request;
  const page = await client.blocks(sessionId, agentId);
  const found = page.blocks.findLastIndex((block) => holdsRequest(block, request));
  const index = found < 0 ? page.total - 1 : page.start + found;
  const options = { block: index < 0 ? undefined : String(index) };
  if (page.agentId === agentId) return { options };
  // A teammate in its own terminal asks as if it were a session's root. Its id opens its lead's session.
  const { id, harness, agents } = await client.session(sessionId);
  const child = page.agentId === agents[0].id ? undefined : { agentId: page.agentId };
  return { sessionId: `${harness}:${id}`, child, options };
}

/**
 * Whether a block is the request, or the call that it is about.
 * @param {Block} block
 * @param {InputRequest} request
 */
function holdsRequest(block, { toolCallId, subject }) {
  if (block.kind === 'tool') return isAboutCall({ toolCallId, title: subject }, block);
  if (block.kind !== 'permission' && block.kind !== 'question') return false;
  return block.pending && (!toolCallId || block.toolCallId === toolCallId);
}
