/**
 * Finds the row with a key. It is usually still at `hint`.
 * @param {RowSource} source
 * @param {number} count
 * @param {string | number | undefined} key
 * @param {number} hint
 */
export function findKey(source: RowSource, count: number, key: string | number | undefined, hint: number): number | undefined;
/** The rendered rows. Padding takes the place of the others. */
export class RowWindow {
    /**
     * @param {HTMLElement} list
     * @param {RowHeights} heights
     */
    constructor(list: HTMLElement, heights: RowHeights);
    /** The indexes of the rows near the viewport, as `[start, end]` with `end` excluded. */
    range: number[];
    /** @param {number} index */
    element(index: number): HTMLElement | undefined;
    /** @param {number} index */
    isLoaded(index: number): boolean;
    get hasPlaceholders(): boolean;
    /**
     * The index of the row that contains a node.
     * @param {EventTarget | null} node
     */
    indexOf(node: EventTarget | null): number | undefined;
    /**
     * Renders a range. The row that has the focus stays too, however far away it is, with a margin that fills the gap.
     * @param {number[]} range
     * @param {RowSource} source
     */
    draw(range: number[], source: RowSource): void;
    /** Measures the rendered rows, and returns whether any height has changed. */
    measure(): boolean;
    /**
     * Focuses a row's main control, or else the row, or else the scrolling element. It does not scroll.
     * @param {number} index
     */
    focus(index: number): void;
    #private;
}
export type RowSource = {
    /**
     * Renders a row. Returns nothing if the row is not loaded yet.
     */
    row: (index: number) => Child;
    key: (index: number) => string | number;
};
import type { RowHeights } from './row-heights.js';
import type { Child } from './dom.js';
