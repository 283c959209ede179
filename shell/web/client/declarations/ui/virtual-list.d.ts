/** A scrolling list of any length, with rows of any height, of which only those near the view are in the page. */
export class VirtualList {
    /**
     * @param {HTMLElement} list An empty element whose parent scrolls.
     * @param {{ estimate: number, sticksToEnd?: boolean, redraw: () => void }} options `redraw` should lead to `draw`.
     */
    constructor(list: HTMLElement, { estimate, sticksToEnd, redraw }: {
        estimate: number;
        sticksToEnd?: boolean;
        redraw: () => void;
    });
    /** Whether the view is at the end. A list that follows stays there as it grows. */
    atEnd: boolean;
    /** The rows that are drawn. */
    range: number[];
    /**
     * Puts a row in view at the next drawing.
     * @param {number} index
     */
    reveal(index: number): void;
    /**
     * @param {number} count
     * @param {(index: number) => Child} row Nothing, for a row that is not at hand yet.
     * @param {(index: number) => string | number} [key]
     */
    draw(count: number, row: (index: number) => Child, key?: (index: number) => string | number): void;
    #private;
}
import type { Child } from './dom.js';
