/** @typedef {[start: number, end: number]} Span */

/** A pause shorter than this is drawn at its true length. */
const SHORT_PAUSE_MS = 120_000;
/** How much room all the long pauses may take, beside the time in which children worked. */
const PAUSE_SHARE = 0.2;

/** Lays times along a line from 0 to 1. Long pauses between children are shortened, or a day's session would be all gaps. */
export class TimeScale {
  /** @type {{ at: number, position: number, shortened: boolean }[]} Each point, and the stretch that leads to it. */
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
      return { at: segment.at, position: (position += shortened ? longest : segment.length), shortened };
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

  /** @returns {Span[]} The places of the pauses that were shortened. */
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
    const [before, after] = [this.#points[Math.max(index, 0)], this.#points[index + 1]];
    if (index < 0 || !after) return before[to];
    return before[to] + ((value - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
  }
}
