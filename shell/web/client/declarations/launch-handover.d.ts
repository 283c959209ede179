/** Passes on each state of a session, except those in which a launch has gone and its child has not come yet. */
export class LaunchHandover {
    /** @param {(session: Session) => void} publish */
    constructor(publish: (session: Session) => void);
    /** The latest state, if it has not been passed on. */
    get held(): Session | undefined;
    /**
     * @param {Session | undefined} before
     * @param {Patch} patch
     * @param {Session} after
     */
    step(before: Session | undefined, patch: Patch, after: Session): void;
    close(): void;
    #private;
}
import type { Session } from '../types/model.js';
import type { Patch } from '../types/model.js';
