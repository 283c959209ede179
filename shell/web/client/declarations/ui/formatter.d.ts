/** @param {Pick<Usage, 'input' | 'cacheWrite' | 'cacheRead' | 'output'>} usage */
export function totalTokens(usage: Pick<Usage, "input" | "cacheWrite" | "cacheRead" | "output">): number;
/**
 * Whether any of the usage could be priced. A host of release 0.1 sends no cost at all.
 * @param {Usage} usage
 */
export function hasCost({ cost }: Usage): boolean;
/** Produces user-facing text in the language of one catalog. */
export class Formatter {
    /**
     * Returns the cached formatter for a catalog.
     * @param {Catalog} catalog
     */
    static of(catalog: Catalog): Formatter;
    /** @param {Catalog} catalog */
    constructor({ language, strings }: Catalog);
    /**
     * Returns the string for a key, with each `{name}` placeholder filled in. An unknown key is returned as it is.
     * @param {string} key
     * @param {Record<string, string | number>} [values]
     */
    get(key: string, values?: Record<string, string | number>): string;
    /**
     * Translates a value that comes from a harness, such as a task status. An unknown value is returned as it is.
     * @param {string} prefix
     * @param {string} value
     */
    named(prefix: string, value: string): string;
    /**
     * Returns the singular or plural string for a count, such as "3 subagents".
     * @param {string} key
     * @param {number} count
     */
    count(key: string, count: number): string;
    /** @param {number} number */
    number(number: number): string;
    /**
     * Formats a token total briefly, such as "12.3K". A lower bound starts with "≥". An unknown total is a dash.
     * @param {Usage} usage
     */
    tokens(usage: Usage): string;
    /**
     * Formats a cost, such as "$1.23". A lower bound starts with "≥". An unknown cost is a dash.
     * @param {Usage} usage
     */
    cost(usage: Usage): string;
    /**
     * Formats the tokens, and their cost if that is known, such as "12.3K tokens · $0.04".
     * @param {Usage} usage
     */
    tokensAndCost(usage: Usage): string;
    /**
     * Says what a cost means, for a tooltip.
     * @param {Usage} usage
     */
    costNote(usage: Usage): string;
    /**
     * Names the models that have no price. Empty if there are none.
     * @param {Usage} usage
     */
    unpriced({ cost }: Usage): string;
    /**
     * Formats the input, cache write, cache read and output counts, for a tooltip.
     * @param {Usage} usage
     */
    tokenKinds({ input, cacheWrite, cacheRead, output, certainty }: Usage): string;
    /**
     * Describes an agent's context window, mode, reported cost and unrecorded tokens, as far as they are known.
     * @param {Agent} agent
     * @returns {string[]}
     */
    agentState({ contextWindow, mode, modes, reportedCost, unrecordedUsage }: Agent): string[];
    /**
     * Formats a duration in its two largest units. It is rounded down, as `offshoot tree` does it.
     * @param {number} milliseconds
     */
    duration(milliseconds: number): string;
    /**
     * Formats a time relative to `now`, such as "5m ago". After a week, the result is a date.
     * @param {number} at
     * @param {number} now
     */
    ago(at: number, now: number): string;
    /**
     * Formats a full date and time.
     * @param {number} at
     */
    moment(at: number): string;
    #private;
}
import type { Usage } from '../../types/model.js';
import type { Agent } from '../../types/model.js';
import type { Catalog } from '../../types/model.js';
