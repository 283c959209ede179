// Maps times to horizontal positions on the timeline, and compresses long pauses.

/** @typedef {[start: number, end: number]} Span */

/** A pause of at most this length is never compressed. */
const SHORT_PAUSE_MS = 120_000;
/** The most space that all long pauses together may take, as a fraction of the rest of the timeline. */
const PAUSE_SHARE = 0.2;

/**
 * Maps times to positions from 0 to 1. A long pause between the periods of work is compressed, because otherwise a
 * session that lasts a day would be mostly empty space. For example, with three minutes of work and a one-day pause,
 * the pause takes about 6% of the width.
 */
export class TimeScale {
  /** @type {{ at: number, position: number, shortened: boolean }[]} The start, and the end of each segment. */
  #points;
  /** @type {Span[]} */
  #evenPeriods = [];
  /** @type {Span[]} */
  #pauses = [];
  /** The length of the whole scale in milliseconds, after the pauses have been compressed. */
  length;
  /** The length in milliseconds to which a long pause is compressed. */
  pauseLength;

  /**
   * @param {Span} range It must not be empty.
   * @param {Span[]} work
   * @param {number} [pauseLength] By default it depends on the amount of work.
   */
  constructor([start, end], work, pauseLength) {
    const segments = [];
    let reached = start;
    for (const [from, to] of [...work].sort((a, b) => a[0] - b[0]).concat([[end, end]])) {
      if (from > reached) segments.push({ at: from, length: from - reached, pause: true });
      reached = Math.max(reached, from);
      if (to > reached) segments.push({ at: to, length: to - reached, pause: false });
      reached = Math.max(reached, to);
    }
    const long = new Set(segments.filter(({ pause, length }) => pause && length > SHORT_PAUSE_MS));
    const unshortenedLength = segments.reduce((sum, segment) => sum + (long.has(segment) ? 0 : segment.length), 0);
    const longest = pauseLength ?? ((unshortenedLength * PAUSE_SHARE) / Math.max(long.size, 3) || SHORT_PAUSE_MS);
    let position = 0;
    const points = segments.map((segment) => {
      const shortened = long.has(segment) && segment.length > longest;
      position += shortened ? longest : segment.length;
      return { at: segment.at, position, shortened };
    });
    this.length = position;
    this.pauseLength = longest;
    this.#points = [
      { at: start, position: 0, shortened: false },
      ...points.map((point) => ({ ...point, position: point.position / position })),
    ];
    for (const [index, { at, position, shortened }] of this.#points.entries()) {
      if (shortened) this.#pauses.push([this.#points[index - 1].position, position]);
      if (shortened || index === 0) this.#evenPeriods.push([at, at]);
      else this.#evenPeriods[this.#evenPeriods.length - 1][1] = at;
    }
  }

  /** @param {number} at */
  positionOf(at) {
    return this.#interpolate('at', 'position', at);
  }

  /** @param {number} position */
  timeAt(position) {
    return this.#interpolate('position', 'at', position);
  }

  /** @returns {Span[]} The start and end times of each period between compressed pauses. Time is even within one. */
  evenPeriods() {
    return this.#evenPeriods;
  }

  /** @returns {Span[]} The start and end positions of each compressed pause. */
  pauses() {
    return this.#pauses;
  }

  /**
   * @param {'at' | 'position'} from
   * @param {'at' | 'position'} to
   * @param {number} value
   */
  #interpolate(from, to, value) {
    // A binary search for the last point that is not after the value.
    let index = -1;
    for (let above = this.#points.length; above - index > 1;) {
      const middle = (index + above) >> 1;
      if (this.#points[middle][from] <= value) index = middle;
      else above = middle;
    }
    const before = this.#points[Math.max(index, 0)];
    const after = this.#points[index + 1];
    if (index < 0 || !after) return before[to];
    return before[to] + ((value - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
  }
}
