/**
 * One entry for each view of a session. The entry that was used longest ago is dropped first.
 * @template T
 */
export class ViewMemory<T> {
    /**
     * @param {Session} session
     * @param {string} view
     */
    get(session: Session, view: string): T | undefined;
    /**
     * @param {Session} session
     * @param {string} view
     * @param {T} entry
     */
    set(session: Session, view: string, entry: T): void;
    #private;
}
import type { Session } from '../../types/model.js';
