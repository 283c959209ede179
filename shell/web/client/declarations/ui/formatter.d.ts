/** @param {Usage} usage */
export function totalTokens(usage: Usage): number;
/** A catalog's strings, and numbers and times in its language. */
export class Formatter {
    /** @param {Catalog} catalog */
    static of(catalog: Catalog): Formatter;
    /** @param {Catalog} catalog */
    constructor({ language, strings }: Catalog);
    /**
     * The string for a key, with each `{name}` filled in.
     * @param {string} key
     * @param {Record<string, string | number>} [values]
     */
    get(key: string, values?: Record<string, string | number>): string;
    /**
     * The string for a value that a harness chose, or the value itself if the catalog does not know it.
     * @param {string} prefix
     * @param {string} value
     */
    named(prefix: string, value: string): string;
    /**
     * @param {string} key
     * @param {number} count
     */
    count(key: string, count: number): string;
    /** @param {number} number */
    number(number: number): string;
    /**
     * A short total. What is unknown is a dash, and never zero.
     * @param {Usage} usage
     */
    tokens(usage: Usage): string;
    /**
     * The four kinds of token, for a tooltip.
     * @param {Usage} usage
     */
    tokenKinds({ input, cacheWrite, cacheRead, output, certainty }: Usage): string;
    /** @param {number} milliseconds */
    duration(milliseconds: number): string;
    /**
     * @param {number} at
     * @param {number} now
     */
    ago(at: number, now: number): string;
    /** @param {number} at */
    moment(at: number): string;
    #private;
}
import type { Usage } from '../../types/model.js';
import type { Catalog } from '../../types/model.js';
