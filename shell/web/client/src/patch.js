// Applies the SDK's patches to a session, as `Session::apply` does in Rust. Sessions are treated as immutable.

/** @import { Agent, Patch, Session, Team } from '../types/model.js' */
/** @import { BlockPatch } from './block-patch.js' */
import { AgentTable } from './agent-table.js';
import { isBlockPatch, keptFields, patchedBlock } from './block-patch.js';
import { peek, withFields } from './lazy-fields.js';
import { PersistentList } from './persistent-list.js';

/** @typedef {Extract<Patch, { type: 'agent' | 'agentUpdate' | 'agentProgress' }>} AgentPatch */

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
 * The time does not depend on the session's size. For that, a long list that has changed, such as `agents` or `blocks`,
 * is a getter that builds its array when it is first read. So read such a list when you render, not after each patch.
 *
 * @param {Session | null | undefined} session Absent before the first snapshot.
 * @param {Patch} patch
 * @returns {Session}
 * @throws {PatchError}
 */
export function applyPatch(session, patch) {
  return applyPatches(session, [patch]);
}

/**
 * Applies several patches. All changes to agents and blocks share one copy of the session.
 * @param {Session | null | undefined} session
 * @param {Patch[]} patches At least one.
 * @returns {Session}
 */
export function applyPatches(session, patches) {
  /**
   * The agents, if they have changed since `session` was made.
   * @type {AgentTable | undefined}
   */
  let agents;
  for (const patch of patches) {
    if (patch.type === 'snapshot') {
      session = patch.session;
      agents = undefined;
    } else if (!session) {
      throw new PatchError(patch.seq);
    } else if (isBlockPatch(patch) || isAgentPatch(patch)) {
      const before = agents ?? AgentTable.of(session);
      const agent = patchedAgent(before, patch);
      if (agent) agents = before.with(agent);
    } else {
      session = patchedSession(session, patch);
    }
  }
  const patched = /** @type {Session} */ (session);
  return agents ? withFields(patched, { agents }) : patched;
}

/**
 * @param {Patch} patch
 * @returns {patch is AgentPatch}
 */
function isAgentPatch(patch) {
  return patch.type === 'agent' || patch.type === 'agentUpdate' || patch.type === 'agentProgress';
}

/**
 * Applies a patch that changes no agent.
 * @param {Session} session
 * @param {Patch} patch
 */
function patchedSession(session, patch) {
  switch (patch.type) {
    case 'session':
    case 'sessionUpdate': {
      const files = patch.type === 'session' ? patch.files : editedList(session, 'files', patch);
      const { harness, title, cwd } = patch;
      return withFields(session, { harness, title: title ?? undefined, cwd: cwd ?? undefined, files });
    }
    case 'team':
      return withFields(session, { teams: upsertTeam(session.teams, patch.team) });
    case 'teamUpdate':
      return withFields(session, { teams: upsertTeam(session.teams, updatedTeam(session, patch)) });
    case 'diagnostic':
      return withFields(session, { diagnostics: patch.diagnostics });
    default:
      return session;
  }
}

/**
 * Returns the agent that a patch adds or changes, or `undefined` if it changes nothing.
 * @param {AgentTable} agents
 * @param {AgentPatch | BlockPatch} patch
 */
function patchedAgent(agents, patch) {
  const known = agents.get(patch.type === 'agent' || patch.type === 'agentUpdate' ? patch.agent.id : patch.agentId);
  if (patch.type === 'agent') return known ? withFields(patch.agent, { blocks: peek(known, 'blocks') }) : patch.agent;
  if (!known) throw new PatchError(patch.seq);
  if (patch.type === 'agentUpdate') return updatedAgent(known, patch);
  return patch.type === 'agentProgress' ? progressedAgent(known, patch) : withBlock(known, patch);
}

/**
 * Applies a patch to one block. The patch is ignored if the session does not hold that agent's blocks.
 * @param {Agent} agent
 * @param {BlockPatch} patch
 */
function withBlock(agent, patch) {
  const { index, seq } = patch;
  const blocks = PersistentList.in(agent, 'blocks');
  if (!blocks) return undefined;
  const block = patchedBlock(blocks.at(index), patch);
  if (!block || !(index >= 0 && index <= blocks.length)) throw new PatchError(seq);
  const next = blocks.spliced(index, index < blocks.length ? 1 : 0, [block]);
  return withFields(agent, { blocks: next });
}

/**
 * @param {Agent} known
 * @param {Extract<Patch, { type: 'agentUpdate' }>} patch
 */
function updatedAgent(known, patch) {
  const turns = editedList(known, 'turns', patch);
  return withFields(patch.agent, {
    ...keptFields(known, patch.keep),
    filesModified: editedList(known, 'filesModified', patch),
    launches: editedList(known, 'launches', patch),
    // An agent's JSON has no `turns` while there are none.
    turns: turns?.length ? turns : undefined,
    blocks: peek(known, 'blocks'),
  });
}

/**
 * @param {Agent} known
 * @param {Extract<Patch, { type: 'agentProgress' }>} patch
 */
function progressedAgent(known, patch) {
  const { activity, lastActivityAt, messageCount, toolCallCount } = patch;
  const usage = patch.usage ?? known.usage;
  const totalUsage = patch.totalUsage ?? known.totalUsage;
  return withFields(known, { activity, lastActivityAt, messageCount, toolCallCount, usage, totalUsage });
}

/**
 * @param {Session} session
 * @param {Extract<Patch, { type: 'teamUpdate' }>} patch
 */
function updatedTeam(session, patch) {
  const known = session.teams.find((team) => team.name === patch.team.name);
  if (!known) throw new PatchError(patch.seq);
  return withFields(patch.team, {
    members: editedList(known, 'members', patch),
    tasks: editedList(known, 'tasks', patch),
    messages: editedList(known, 'messages', patch),
  });
}

/**
 * Returns the list that `owner` has under `key`, after the edits that the patch has under the same key.
 * @template {string} Key
 * @param {Agent | Team | Session} owner
 * @param {Key} key
 * @param {{ seq: number } & { [key in Key]?: { start: number, remove: number, insert: unknown[] }[] }} patch
 * @returns {{ length: number } | undefined}
 */
function editedList(owner, key, patch) {
  const edits = patch[key];
  if (!edits?.length) return peek(owner, key);
  let list = PersistentList.in(owner, key) ?? PersistentList.of([]);
  for (const { start, remove, insert } of edits) {
    if (!(start >= 0 && remove >= 0 && start + remove <= list.length)) throw new PatchError(patch.seq);
    list = list.spliced(start, remove, insert);
  }
  return list;
}

/**
 * @param {Team[]} teams
 * @param {Team} team
 */
function upsertTeam(teams, team) {
  return [...teams.filter((existing) => existing.name !== team.name), team].sort((a, b) => (a.name < b.name ? -1 : 1));
}
