/** @import { Catalog, Usage } from '../../types/model.js' */

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** @type {WeakMap<Catalog, Formatter>} */
const formatterCache = new WeakMap();

/** A catalog's strings, and numbers and times in its language. */
export class Formatter {
  #strings;
  #exact;
  #compact;
  #relative;
  #date;
  #dateTime;

  /** @param {Catalog} catalog */
  static of(catalog) {
    const formatter = formatterCache.get(catalog) ?? new Formatter(catalog);
    formatterCache.set(catalog, formatter);
    return formatter;
  }

  /** @param {Catalog} catalog */
  constructor({ language, strings }) {
    this.#strings = new Map(Object.entries(strings));
    this.#exact = new Intl.NumberFormat(language);
    this.#compact = new Intl.NumberFormat(language, { notation: 'compact', maximumSignificantDigits: 3 });
    this.#relative = new Intl.RelativeTimeFormat(language, { style: 'narrow' });
    this.#date = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' });
    this.#dateTime = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'medium' });
  }

  /**
   * The string for a key, with each `{name}` filled in.
   * @param {string} key
   * @param {Record<string, string | number>} [values]
   */
  get(key, values = {}) {
    return (this.#strings.get(key) ?? key).replace(/\{(\w+)\}/g, (placeholder, name) =>
      String(values[name] ?? placeholder),
    );
  }

  /**
   * The string for a value that a harness chose, or the value itself if the catalog does not know it.
   * @param {string} prefix
   * @param {string} value
   */
  named(prefix, value) {
    return this.#strings.get(`${prefix}.${value}`) ?? value;
  }

  /**
   * @param {string} key
   * @param {number} count
   */
  count(key, count) {
    return this.get(`${key}.${count === 1 ? 'one' : 'other'}`, { count: this.number(count) });
  }

  /** @param {number} number */
  number(number) {
    return this.#exact.format(number);
  }

  /**
   * A short total. What is unknown is a dash, and never zero.
   * @param {Usage} usage
   */
  tokens(usage) {
    if (usage.certainty === 'exact') return this.#compact.format(totalTokens(usage));
    return usage.certainty === 'lowerBound' ? `≥${this.#compact.format(totalTokens(usage))}` : '–';
  }

  /**
   * The four kinds of token, for a tooltip.
   * @param {Usage} usage
   */
  tokenKinds({ input, cacheWrite, cacheRead, output, certainty }) {
    if (certainty === 'unknown') return this.get('web.tokens.unknown');
    const counts = Object.entries({ input, cacheWrite, cacheRead, output });
    return this.get('web.tokens.kinds', Object.fromEntries(counts.map(([kind, count]) => [kind, this.number(count)])));
  }

  /** @param {number} milliseconds */
  duration(milliseconds) {
    if (milliseconds < 950) return this.get('web.duration.s', { s: Math.round(Math.max(0, milliseconds) / 100) / 10 });
    const total = Math.round(milliseconds / 1000);
    const [d, h, m, s] = [total / DAY, (total % DAY) / HOUR, (total % HOUR) / MINUTE, total % MINUTE].map(Math.floor);
    return this.get(`web.duration.${d ? 'd' : h ? 'h' : m ? 'm' : 's'}`, { d, h, m, s });
  }

  /**
   * @param {number} at
   * @param {number} now
   */
  ago(at, now) {
    const seconds = (now - at) / 1000;
    if (seconds < MINUTE) return this.get('web.now');
    if (seconds < HOUR) return this.#relative.format(-Math.floor(seconds / MINUTE), 'minute');
    if (seconds < DAY) return this.#relative.format(-Math.floor(seconds / HOUR), 'hour');
    return seconds < 7 * DAY ? this.#relative.format(-Math.floor(seconds / DAY), 'day') : formatDate(this.#date, at);
  }

  /** @param {number} at */
  moment(at) {
    return formatDate(this.#dateTime, at);
  }
}

/**
 * A transcript can hold a time that is past the range of `Date`.
 * @param {Intl.DateTimeFormat} format
 * @param {number} at
 */
function formatDate(format, at) {
  return Number.isNaN(new Date(at).getTime()) ? '–' : format.format(at);
}

/** @param {Usage} usage */
export function totalTokens(usage) {
  return usage.input + usage.cacheWrite + usage.cacheRead + usage.output;
}
