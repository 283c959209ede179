/**
 * Returns the session after a patch. The given one is left alone and shares every unchanged part with the result, so
 * `===` tells what to draw again. Heartbeats, and types from a later release, change nothing.
 *
 * @param {Session | null | undefined} session Absent before the first snapshot.
 * @param {Patch} patch
 * @returns {Session}
 * @throws {PatchError}
 */
export function applyPatch(session: Session | null | undefined, patch: Patch): Session;
/** @import { Agent, Block, Patch, Session, Team } from '../types/model.js' */
/** A patch that does not fit the session, because an earlier one was missed. Start again from a snapshot. */
export class PatchError extends Error {
    /** @param {number} seq */
    constructor(seq: number);
    /** The patch's number. */
    seq: number;
}
import type { Session } from '../types/model.js';
import type { Patch } from '../types/model.js';
