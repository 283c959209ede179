// Applies the SDK's patches to a session, as `Session::apply` does in Rust. Sessions are treated as immutable.

/** @import { Agent, Block, Patch, Session, Team } from '../types/model.js' */

/** A patch does not fit the session, because an earlier patch was missed. To recover, start again from a snapshot. */
export class PatchError extends Error {
  /** @param {number} seq */
  constructor(seq) {
    super(`patch ${seq} does not fit the session`);
    this.name = 'PatchError';
    /** The sequence number of the patch. */
    this.seq = seq;
  }
}

/**
 * Returns the session that results from applying a patch.
 *
 * The input session is not modified. It shares every unchanged part with the result, so you can use `===` to find what
 * needs to be rendered again. Heartbeats, and patch types from a later release, change nothing.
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
      return { ...session, agents: upsertAgent(session.agents, patch.agent) };
    case 'block':
    case 'text':
      return editBlocks(session, patch);
    case 'session':
      return withFields(session, patch);
    case 'team':
      return { ...session, teams: upsertTeam(session.teams, patch.team) };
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
 * Applies a `block` or `text` patch. The patch is ignored if the session does not hold that agent's blocks.
 * @param {Session} session
 * @param {Extract<Patch, { type: 'block' | 'text' }>} patch
 */
function editBlocks(session, patch) {
  const position = session.agents.findIndex((agent) => agent.id === patch.agentId);
  if (position < 0) throw new PatchError(patch.seq);
  const agent = session.agents[position];
  if (!agent.blocks) return session;
  if (patch.index > agent.blocks.length) throw new PatchError(patch.seq);
  const blocks = agent.blocks.slice();
  blocks[patch.index] = patch.type === 'block' ? patch.block : withAppendedText(blocks[patch.index], patch);
  return { ...session, agents: withAgentAt(session.agents, position, { ...agent, blocks }) };
}

/**
 * @param {Block | undefined} block
 * @param {Extract<Patch, { type: 'text' }>} patch
 * @returns {Block}
 */
function withAppendedText(block, patch) {
  if (!block || !('text' in block)) throw new PatchError(patch.seq);
  return { ...block, text: block.text + patch.append };
}

/**
 * Adds or replaces an agent. A replaced agent keeps its blocks, and the list stays in tree order.
 * @param {Agent[]} agents
 * @param {Agent} agent
 */
function upsertAgent(agents, agent) {
  const position = agents.findIndex((existing) => existing.id === agent.id);
  if (position < 0) return inTreeOrder([...agents, agent]);
  const existing = agents[position];
  const next = { ...agent, blocks: existing.blocks };
  if (!next.blocks) delete next.blocks;
  const moved = existing.parentId !== agent.parentId || existing.order !== agent.order;
  return moved ? inTreeOrder(withAgentAt(agents, position, next)) : withAgentAt(agents, position, next);
}

/**
 * @param {Agent[]} agents
 * @param {number} position
 * @param {Agent} agent
 */
function withAgentAt(agents, position, agent) {
  const next = agents.slice();
  next[position] = agent;
  return next;
}

/**
 * Sorts agents depth first, with siblings by their `order`. An agent that cannot be reached from the root goes to the
 * end of the list. That can happen between two patches, for example when a child arrives before its new parent.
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
    const ownChildren = (children.get(agent.id) ?? []).sort((a, b) => a.order - b.order);
    for (const child of ownChildren.reverse()) stack.push(child);
  }
  for (const agent of agents) sorted.add(agent);
  return [...sorted];
}

/**
 * @param {Team[]} teams
 * @param {Team} team
 */
function upsertTeam(teams, team) {
  return [...teams.filter((existing) => existing.name !== team.name), team].sort((a, b) => (a.name < b.name ? -1 : 1));
}
