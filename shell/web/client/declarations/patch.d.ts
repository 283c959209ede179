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
export function applyPatch(session: Session | null | undefined, patch: Patch): Session;
/**
 * Applies several patches. All changes to agents and blocks share one copy of the session.
 * @param {Session | null | undefined} session
 * @param {Patch[]} patches At least one.
 * @returns {Session}
 */
export function applyPatches(session: Session | null | undefined, patches: Patch[]): Session;
/** @typedef {Extract<Patch, { type: 'agent' | 'agentUpdate' | 'agentProgress' }>} AgentPatch */
/** A patch does not fit the session, because an earlier patch was missed. To recover, start again from a snapshot. */
export class PatchError extends Error {
    /** @param {number} seq */
    constructor(seq: number);
    /** The sequence number of the patch. */
    seq: number;
}
export type AgentPatch = Extract<Patch, {
    type: "agent" | "agentUpdate" | "agentProgress";
}>;
import type { Session } from '../types/model.js';
import type { Patch } from '../types/model.js';
