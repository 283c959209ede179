/** The heights of a list's rows. A row's height is estimated until it has been measured. */
export class RowHeights {
    /** @param {number} estimate */
    constructor(estimate: number);
    set count(count: number);
    get count(): number;
    /** @param {number} index */
    height(index: number): number;
    /**
     * Records a measured height, and returns whether it differs from the one assumed so far.
     * @param {number} index
     * @param {number} height
     */
    set(index: number, height: number): boolean;
    /**
     * The distance from the start of the list to a row. `top(count)` is the height of the whole list.
     * @param {number} index
     */
    top(index: number): number;
    /**
     * The row at a distance from the start of the list, or the nearest one.
     * @param {number} distance
     */
    rowAt(distance: number): number;
    #private;
}
