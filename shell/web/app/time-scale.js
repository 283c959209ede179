// Maps times to horizontal positions on the timeline, and compresses long pauses.

/** @typedef {[start: number, end: number]} Span */

/** A pause of at most this length is never compressed. */
const SHORT_PAUSE_MS = 120_000;
/** The most space that all long pauses together may take, as a fraction of the rest of the timeline. */
const PAUSE_SHARE = 0.2;

/**
 * Maps times to positions from 0 to 1. A long pause in which no child works is compressed, because otherwise a session
 * that lasts a day would be mostly empty space. For example, with three minutes of work and a one-day pause, the pause
 * takes about 6% of the width.
 */
export class TimeScale {
  /** @type {{ at: number, position: number, shortened: boolean }[]} The start, and the end of each segment. */
  #points;

  /**
   * @param {Span} range
   * @param {Span[]} work
   */
  constructor([start, end], work) {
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
    const longest = (unshortenedLength * PAUSE_SHARE) / Math.max(long.size, 3) || Infinity;
    let position = 0;
    const points = segments.map((segment) => {
      const shortened = long.has(segment) && segment.length > longest;
      position += shortened ? longest : segment.length;
      return { at: segment.at, position, shortened };
    });
    this.#points = [
      { at: start, position: 0, shortened: false },
      ...points.map((point) => ({ ...point, position: point.position / position })),
    ];
  }

  /** @param {number} at */
  positionOf(at) {
    return this.#interpolate('at', 'position', at);
  }

  /** @param {number} position */
  timeAt(position) {
    return this.#interpolate('position', 'at', position);
  }

  /** @returns {Span[]} The start and end positions of each compressed pause. */
  pauses() {
    return this.#points.flatMap((point, index) =>
      point.shortened ? [[this.#points[index - 1].position, point.position]] : [],
    );
  }

  /**
   * @param {'at' | 'position'} from
   * @param {'at' | 'position'} to
   * @param {number} value
   */
  #interpolate(from, to, value) {
    const index = this.#points.findLastIndex((point) => point[from] <= value);
    const before = this.#points[Math.max(index, 0)];
    const after = this.#points[index + 1];
    if (index < 0 || !after) return before[to];
    return before[to] + ((value - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
  }
}
