/** @import { Agent, Block, Patch, Session, Team } from '../types/model.js' */

/** A patch that does not fit the session, because an earlier one was missed. Start again from a snapshot. */
export class PatchError extends Error {
  /** @param {number} seq */
  constructor(seq) {
    super(`patch ${seq} does not fit the session`);
    this.name = 'PatchError';
    /** The patch's number. */
    this.seq = seq;
  }
}

/**
 * Returns the session after a patch. The given one is left alone and shares every unchanged part with the result, so
 * `===` tells what to draw again. Heartbeats, and types from a later release, change nothing.
 *
 * @param {Session | null | undefined} session Absent before the first snapshot.
 * @param {Patch} patch
 * @returns {Session}
 * @throws {PatchError}
 */
export function applyPatch(session, patch) {
  if (patch.type === 'snapshot') return patch.session;
  if (!session) throw new PatchError(patch.seq);
  switch (patch.type) {
    case 'agent':
      return { ...session, agents: putAgent(session.agents, patch.agent) };
    case 'block':
    case 'text':
      return editBlocks(session, patch);
    case 'session':
      return withFields(session, patch);
    case 'team':
      return { ...session, teams: putTeam(session.teams, patch.team) };
    case 'diagnostic':
      return { ...session, diagnostics: patch.diagnostics };
    default:
      return session;
  }
}

/**
 * @param {Session} session
 * @param {Extract<Patch, { type: 'session' }>} fields
 */
function withFields(session, { harness, title, cwd, files }) {
  const next = { ...session, harness, title, cwd, files };
  if (title == null) delete next.title;
  if (cwd == null) delete next.cwd;
  return next;
}

/**
 * @param {Session} session
 * @param {Extract<Patch, { type: 'block' | 'text' }>} patch
 */
function editBlocks(session, patch) {
  const place = session.agents.findIndex((agent) => agent.id === patch.agentId);
  if (place < 0) throw new PatchError(patch.seq);
  const agent = session.agents[place];
  if (!agent.blocks) return session;
  if (patch.index > agent.blocks.length) throw new PatchError(patch.seq);
  const blocks = agent.blocks.slice();
  blocks[patch.index] = patch.type === 'block' ? patch.block : extended(blocks[patch.index], patch);
  return { ...session, agents: replaced(session.agents, place, { ...agent, blocks }) };
}

/**
 * @param {Block | undefined} block
 * @param {Extract<Patch, { type: 'text' }>} patch
 * @returns {Block}
 */
function extended(block, patch) {
  if (!block || !('text' in block)) throw new PatchError(patch.seq);
  return { ...block, text: block.text + patch.append };
}

/**
 * @param {Agent[]} agents
 * @param {Agent} agent
 */
function putAgent(agents, agent) {
  const place = agents.findIndex((known) => known.id === agent.id);
  if (place < 0) return inTreeOrder([...agents, agent]);
  const known = agents[place];
  const next = { ...agent, blocks: known.blocks };
  if (!next.blocks) delete next.blocks;
  const moved = known.parentId !== agent.parentId || known.order !== agent.order;
  return moved ? inTreeOrder(replaced(agents, place, next)) : replaced(agents, place, next);
}

/**
 * @param {Agent[]} agents
 * @param {number} place
 * @param {Agent} agent
 */
function replaced(agents, place, agent) {
  const next = agents.slice();
  next[place] = agent;
  return next;
}

/**
 * An agent that is between two parents for a moment stays at the end.
 * @param {Agent[]} agents
 */
function inTreeOrder(agents) {
  /** @type {Map<string | null, Agent[]>} */
  const children = new Map();
  for (const agent of agents) {
    const siblings = children.get(agent.parentId ?? null) ?? [];
    children.set(agent.parentId ?? null, siblings);
    siblings.push(agent);
  }
  const sorted = new Set();
  const stack = children.get(null) ?? [];
  for (let agent = stack.pop(); agent; agent = stack.pop()) {
    sorted.add(agent);
    const below = (children.get(agent.id) ?? []).sort((a, b) => a.order - b.order);
    for (const child of below.reverse()) stack.push(child);
  }
  for (const agent of agents) sorted.add(agent);
  return [...sorted];
}

/**
 * @param {Team[]} teams
 * @param {Team} team
 */
function putTeam(teams, team) {
  return [...teams.filter((known) => known.name !== team.name), team].sort((a, b) => (a.name < b.name ? -1 : 1));
}
