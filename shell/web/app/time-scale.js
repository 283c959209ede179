/** @typedef {[start: number, end: number]} Span */

/** A pause shorter than this is drawn at its true length. */
const SHORT_PAUSE_MS = 120_000;
/** How much room all the long pauses may take, beside the time in which children worked. */
const PAUSE_SHARE = 0.2;

/** Lays times along a line from 0 to 1. Long pauses between children are shortened, or a day's session would be all gaps. */
export class TimeScale {
  /** @type {{ at: number, place: number, shortened: boolean }[]} Each point, and the stretch that leads to it. */
  #points;

  /**
   * @param {Span} whole
   * @param {Span[]} work
   */
  constructor([start, end], work) {
    const stretches = [];
    let reached = start;
    for (const [from, to] of [...work].sort((a, b) => a[0] - b[0]).concat([[end, end]])) {
      if (from > reached) stretches.push({ at: from, length: from - reached, pause: true });
      reached = Math.max(reached, from);
      if (to > reached) stretches.push({ at: to, length: to - reached, pause: false });
      reached = Math.max(reached, to);
    }
    const long = new Set(stretches.filter(({ pause, length }) => pause && length > SHORT_PAUSE_MS));
    const rest = stretches.reduce((sum, stretch) => sum + (long.has(stretch) ? 0 : stretch.length), 0);
    const longest = (rest * PAUSE_SHARE) / Math.max(long.size, 3) || Infinity;
    let place = 0;
    const points = stretches.map((stretch) => {
      const shortened = long.has(stretch) && stretch.length > longest;
      return { at: stretch.at, place: (place += shortened ? longest : stretch.length), shortened };
    });
    this.#points = [
      { at: start, place: 0, shortened: false },
      ...points.map((point) => ({ ...point, place: point.place / place })),
    ];
  }

  /** @param {number} at */
  placeOf(at) {
    return this.#between('at', 'place', at);
  }

  /** @param {number} place */
  timeAt(place) {
    return this.#between('place', 'at', place);
  }

  /** @returns {Span[]} The places of the pauses that were shortened. */
  pauses() {
    return this.#points.flatMap((point, index) =>
      point.shortened ? [[this.#points[index - 1].place, point.place]] : [],
    );
  }

  /**
   * @param {'at' | 'place'} from
   * @param {'at' | 'place'} to
   * @param {number} value
   */
  #between(from, to, value) {
    const index = this.#points.findLastIndex((point) => point[from] <= value);
    const [before, after] = [this.#points[Math.max(index, 0)], this.#points[index + 1]];
    if (index < 0 || !after) return before[to];
    return before[to] + ((value - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
  }
}
