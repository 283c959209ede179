/**
 * @param {Agent} agent
 * @returns {ListEntry}
 */
export function agentEntry(agent: Agent): ListEntry;
/**
 * @param {string} parentId
 * @param {ChildlessLaunch} launch
 * @returns {ListEntry}
 */
export function launchEntry(parentId: string, launch: ChildlessLaunch): ListEntry;
/**
 * The tree from top to bottom, the root first, with each childless launch among its siblings.
 * @param {Session} session
 * @returns {TreeRow[]}
 */
export function treeRows({ agents }: Session): TreeRow[];
/** @param {{ status?: string | null } | undefined} agent */
export function isActive(agent: {
    status?: string | null;
} | undefined): boolean;
/**
 * When an agent's bar or timer stops.
 * @param {Agent} agent
 * @param {number} now
 */
export function endTime(agent: Agent, now: number): number;
/**
 * How long an agent has run, or nothing if its source has no times.
 * @param {Agent | undefined} agent
 * @param {Formatter} words
 * @param {number} now
 */
export function elapsed(agent: Agent | undefined, words: Formatter, now: number): string;
/**
 * Its kind and type, such as "Subagent · Explore".
 * @param {ListEntry} entry
 * @param {Formatter} words
 */
export function kindLabel({ agent, source }: ListEntry, words: Formatter): string;
/**
 * An agent, or a launch that has no child, as lists draw it.
 */
export type ListEntry = {
    /**
     * Stays the same when a launch gets its child.
     */
    key: string;
    source: Agent | ChildlessLaunch;
    agent?: Agent | undefined;
    target: Target;
    detail?: Detail | null | undefined;
    /**
     * A status, or the reason why it is disabled.
     */
    state: string;
    /**
     * That state in the reader's language.
     */
    label: string;
};
export type TreeRow = ListEntry & {
    depth: number;
    last: boolean;
};
import type { Agent } from '../../types/model.js';
import type { ChildlessLaunch } from '../../types/model.js';
import type { Session } from '../../types/model.js';
import type { Formatter } from './formatter.js';
import type { Target } from '../lookup.js';
import type { Detail } from '../../types/model.js';
