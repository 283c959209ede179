// An immutable table of a session's agents. Finding, adding or replacing an agent does not visit the others, and the
// agents are put into tree order only when someone reads the array.

/** @import { Agent, Session } from '../types/model.js' */
import { Lazy, peek } from './lazy-fields.js';
import { PersistentList } from './persistent-list.js';

/**
 * Gives each agent a slot, which is its index in every table that was derived from the same array. The tables share one
 * directory, which only grows. A table that lacks an agent has nothing in that slot.
 * @typedef {{ slots: Map<string, number>, slotsByAlias: Map<string, Set<number>>, size: number }} Directory
 */

/** @type {WeakMap<Agent[], AgentTable>} */
const tablesByArray = new WeakMap();

export class AgentTable extends Lazy {
  /**
   * Returns the table of a session's agents.
   * @param {Session} session
   * @returns {AgentTable}
   */
  static of(session) {
    /** @type {AgentTable | Agent[]} */
    const agents = peek(session, 'agents');
    if (agents instanceof AgentTable) return agents;
    const known = tablesByArray.get(agents);
    if (known?.length === agents.length) return known;
    const directory = { slots: new Map(), slotsByAlias: new Map(), size: agents.length };
    agents.forEach((agent, slot) => register(directory, agent, slot));
    const table = new AgentTable(directory, PersistentList.of(agents), { slots: agents.map((_, slot) => slot) });
    table.array = agents;
    tablesByArray.set(agents, table);
    return table;
  }

  /**
   * @param {Directory} directory
   * @param {PersistentList<Agent | undefined>} bySlot
   * @param {{ slots?: number[] }} order The slots in tree order, once known. Tables with the same tree share it.
   */
  constructor(directory, bySlot, order) {
    super();
    this.directory = directory;
    this.bySlot = bySlot;
    this.order = order;
    /** The number of slots, which is at least the number of agents. */
    this.length = bySlot.length;
    /** @type {Agent[] | undefined} */
    this.array = undefined;
  }

  /** @param {string} id */
  get(id) {
    return this.bySlot.at(this.directory.slots.get(id) ?? -1);
  }

  /** @param {string} alias */
  getByAlias(alias) {
    const candidates = [...(this.directory.slotsByAlias.get(alias) ?? [])].map((slot) => this.bySlot.at(slot));
    return candidates.findLast((agent) => agent?.aliases?.includes(alias));
  }

  /**
   * Returns a copy in which this agent is added, or replaces the one with its id.
   * @param {Agent} agent
   */
  with(agent) {
    const { directory, bySlot } = this;
    const slot = directory.slots.get(agent.id) ?? directory.size++;
    register(directory, agent, slot);
    const known = bySlot.at(slot);
    const next =
      slot < bySlot.length
        ? bySlot.spliced(slot, 1, [agent])
        : bySlot.spliced(bySlot.length, 0, [...new Array(slot - bySlot.length), agent]);
    const stays = known && known.parentId === agent.parentId && known.order === agent.order;
    return new AgentTable(directory, next, stays ? this.order : {});
  }

  /**
   * Returns the agents in tree order. The array is built once.
   * @returns {Agent[]}
   */
  toArray() {
    if (this.array) return this.array;
    const agents = /** @type {Agent[]} */ (this.bySlot.toArray());
    this.order.slots ??= treeOrder(agents);
    this.array = this.order.slots.map((slot) => agents[slot]);
    return this.array;
  }
}

/**
 * @param {Directory} directory
 * @param {Agent} agent
 * @param {number} slot
 */
function register({ slots, slotsByAlias }, agent, slot) {
  slots.set(agent.id, slot);
  for (const alias of agent.aliases ?? []) slotsByAlias.set(alias, (slotsByAlias.get(alias) ?? new Set()).add(slot));
}

/**
 * Returns the slots depth first, with siblings by their `order`. An agent that cannot be reached from the root goes to
 * the end. That can happen between two patches, for example when a child arrives before its new parent.
 * @param {Agent[]} agents The agents by slot, with `undefined` in unused slots.
 * @returns {number[]}
 */
function treeOrder(agents) {
  const used = [...agents.keys()].filter((slot) => agents[slot]);
  /** @type {Map<string | null, number[]>} */
  const children = new Map();
  for (const slot of used) {
    const siblings = children.get(agents[slot].parentId ?? null) ?? [];
    children.set(agents[slot].parentId ?? null, siblings);
    siblings.push(slot);
  }
  const sorted = new Set();
  const stack = children.get(null) ?? [];
  for (let slot = stack.pop(); slot !== undefined; slot = stack.pop()) {
    if (sorted.has(slot)) continue;
    sorted.add(slot);
    const ownChildren = (children.get(agents[slot].id) ?? []).sort((a, b) => agents[a].order - agents[b].order);
    for (const child of ownChildren.reverse()) stack.push(child);
  }
  for (const slot of used) sorted.add(slot);
  return [...sorted];
}
