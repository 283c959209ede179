/**
 * Returns an agent's title, after its name if it is a teammate: "ida · Pick the pears". Tasks and messages refer to a
 * teammate by that name. Any other agent's name is a random nickname.
 * @param {Agent} agent
 */
export function agentTitle({ kind, name, title }: Agent): string;
/**
 * Returns what to call an agent among others. The root goes by its kind, not by the session's title.
 * @param {Agent} agent
 */
export function agentName(agent: Agent): string;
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
 * Flattens the tree depth first, starting with the root. A launch that has no child gets a row among its siblings.
 * @param {Session} session
 * @returns {TreeRow[]}
 */
export function treeRows({ agents }: Session): TreeRow[];
/** @param {{ status?: string | null } | undefined} agent */
export function isActive(agent: {
    status?: string | null;
} | undefined): boolean;
/**
 * Returns the time at which an agent's timeline bar ends. For an active agent, that is `now`.
 * @param {Agent} agent
 * @param {number} now
 */
export function endTime(agent: Agent, now: number): number;
/**
 * Returns how many milliseconds an agent has worked, without the idle time between its turns, if that is known.
 * @param {Agent} agent
 * @param {number} now
 */
export function workedTime({ workedMs, workingSince }: Agent, now: number): number | null | undefined;
/**
 * Formats an agent's `workedTime`. Empty if that is unknown. A timer that runs has whole seconds.
 * @param {Agent | undefined} agent
 * @param {Formatter} words
 * @param {number} now
 */
export function elapsed(agent: Agent | undefined, words: Formatter, now: number): string;
/**
 * Returns the status and the duration to show for an entry. While the source is lost, nobody knows whether an agent
 * that was at work still is, so it gets neither its last status nor a timer.
 * @param {ListEntry} entry
 * @param {DrawContext} context
 * @returns {{ state: string, label: string, time: string }}
 */
export function shownStatus({ agent, state, label }: ListEntry, { words, now, offline }: DrawContext): {
    state: string;
    label: string;
    time: string;
};
/**
 * Formats an entry's kind and agent type, such as "Subagent · Explore".
 * @param {ListEntry} entry
 * @param {Formatter} words
 */
export function kindLabel({ agent, source }: ListEntry, words: Formatter): string;
/**
 * One item in a list: an agent, or a launch that has no child.
 */
export type ListEntry = {
    /**
     * Stays the same when a launch gets its child.
     */
    key: string;
    source: Agent | ChildlessLaunch;
    /**
     * What to call the entry. Unlike the title of `source`, it has a teammate's name.
     */
    title: string;
    agent?: Agent | undefined;
    target: Target;
    detail?: Detail | null | undefined;
    /**
     * The agent's status, or the reason why the entry is disabled.
     */
    state: string;
    /**
     * The text for `state` in the user's language.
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
import type { DrawContext } from './element.js';
import type { Target } from '../lookup.js';
import type { Detail } from '../../types/model.js';
