// The geometry of a virtual list: how tall each row is, and where it begins.

/** The heights of a list's rows. A row's height is estimated until it has been measured. */
export class RowHeights {
  /** @type {number[]} */
  #heights = [];
  /** Where each row begins. It is filled on demand, and cut short at the first row whose height has changed. */
  #tops = [0];
  #estimate;

  /** @param {number} estimate */
  constructor(estimate) {
    this.#estimate = estimate;
  }

  get count() {
    return this.#heights.length;
  }

  set count(count) {
    this.#heights.length = count;
    this.#forgetTopsAfter(count);
  }

  /** @param {number} index */
  height(index) {
    return this.#heights[index] ?? this.#estimate;
  }

  /**
   * Records a measured height, and returns whether it differs from the one assumed so far.
   * @param {number} index
   * @param {number} height
   */
  set(index, height) {
    // Rounding makes the measurements of one row differ slightly as it moves.
    if (Math.abs(height - this.height(index)) < 0.05) return false;
    this.#heights[index] = height;
    this.#forgetTopsAfter(index);
    return true;
  }

  /**
   * The distance from the start of the list to a row. `top(count)` is the height of the whole list.
   * @param {number} index
   */
  top(index) {
    const tops = this.#tops;
    while (tops.length <= index) tops.push(tops[tops.length - 1] + this.height(tops.length - 1));
    return tops[index];
  }

  /**
   * The row at a distance from the start of the list, or the nearest one.
   * @param {number} distance
   */
  rowAt(distance) {
    let low = 0;
    let high = this.count - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.top(middle) <= distance) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** @param {number} index */
  #forgetTopsAfter(index) {
    this.#tops.length = Math.min(this.#tops.length, index + 1);
  }
}
