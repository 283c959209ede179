export class AgentTable extends Lazy {
    /**
     * Returns the table of a session's agents.
     * @param {Session} session
     * @returns {AgentTable}
     */
    static of(session: Session): AgentTable;
    /**
     * @param {Directory} directory
     * @param {PersistentList<Agent | undefined>} bySlot
     * @param {{ slots?: number[] }} order The slots in tree order, once known. Tables with the same tree share it.
     */
    constructor(directory: Directory, bySlot: PersistentList<Agent | undefined>, order: {
        slots?: number[];
    });
    directory: Directory;
    bySlot: PersistentList<Agent | undefined>;
    order: {
        slots?: number[];
    };
    /** The number of slots, which is at least the number of agents. */
    length: number;
    /** @type {Agent[] | undefined} */
    array: Agent[] | undefined;
    /** @param {string} id */
    get(id: string): Agent | undefined;
    /** @param {string} alias */
    getByAlias(alias: string): Agent | undefined;
    /**
     * Returns a copy in which this agent is added, or replaces the one with its id.
     * @param {Agent} agent
     */
    with(agent: Agent): AgentTable;
    /**
     * Returns the agents in tree order. The array is built once.
     * @returns {Agent[]}
     */
    toArray(): Agent[];
}
/**
 * Gives each agent a slot, which is its index in every table that was derived from the same array. The tables share one
 * directory, which only grows. A table that lacks an agent has nothing in that slot.
 */
export type Directory = {
    slots: Map<string, number>;
    slotsByAlias: Map<string, Set<number>>;
    size: number;
};
import { Lazy } from './lazy-fields.js';
import type { Agent } from '../types/model.js';
import { PersistentList } from './persistent-list.js';
import type { Session } from '../types/model.js';
