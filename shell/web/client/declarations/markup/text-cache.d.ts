/**
 * A view calls `get` on each draw, and is drawn again after `onChange`. So there is no queue: what is asked for while a
 * request is on its way is asked for again when that has ended, in the form that it has by then.
 *
 * A reply that streams in is a new text on every frame. It is served the result of its start, and is computed again
 * after a pause that grows with its length. So the work in each second has a bound, however long the reply gets.
 * @template T
 */
export class TextCache<T> {
    /**
     * @param {Computation<T>} computation
     * @param {() => void} onChange
     */
    constructor(computation: Computation<T>, onChange: () => void);
    /**
     * Returns the entry of `text`. If there is none yet, asks for it and returns that of the longest start of `text`.
     * @param {string} text
     * @returns {Entry<T> | undefined}
     */
    get(text: string): Entry<T> | undefined;
    /**
     * Computes texts before they are drawn. It never rejects and never waits for long: `get` asks again for what is
     * still missing.
     * @param {string[]} texts
     */
    preload(texts: string[]): Promise<void>;
    #private;
}
export type Entry<T> = {
    text: string;
    value: T;
    /**
     * Set for a text that has grown: when it may be computed again.
     */
    nextUpdateAt?: number | undefined;
};
export type Computation<T> = {
    compute: (texts: string[]) => Promise<T[]>;
    /**
     * Gives the result at once, if it can.
     */
    computeNow?: ((text: string) => T | undefined) | undefined;
    /**
     * The total length of the texts in one call of `compute`, unless it has only one.
     */
    batchLength: number;
    /**
     * How much of a growing text may be computed for each millisecond that passes.
     */
    lengthPerMs: number;
};
