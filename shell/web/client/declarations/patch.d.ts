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
export function applyPatch(session: Session | null | undefined, patch: Patch): Session;
/** @import { Agent, Block, Patch, Session, Team } from '../types/model.js' */
/** A patch does not fit the session, because an earlier patch was missed. To recover, start again from a snapshot. */
export class PatchError extends Error {
    /** @param {number} seq */
    constructor(seq: number);
    /** The sequence number of the patch. */
    seq: number;
}
import type { Session } from '../types/model.js';
import type { Patch } from '../types/model.js';
