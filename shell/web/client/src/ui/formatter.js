// Looks up translated strings in the SDK's catalog, and formats numbers, token counts and times for its language.

/** @import { Agent, Catalog, Usage } from '../../types/model.js' */
import { builtInCatalog } from '../catalog.js';

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** An amount below a cent keeps its first two digits, so that it does not look free. */
const TWO_DIGITS = { minimumSignificantDigits: 2, maximumSignificantDigits: 2 };

/** @type {WeakMap<Catalog, Formatter>} */
const formatterCache = new WeakMap();

/** Produces user-facing text in the language of one catalog. */
export class Formatter {
  #strings;
  #exact;
  #compact;
  #dollars;
  #lowerBoundDollars;
  #relative;
  #date;
  #dateTime;

  /**
   * Returns the cached formatter for a catalog.
   * @param {Catalog} catalog
   */
  static of(catalog) {
    const formatter = formatterCache.get(catalog) ?? new Formatter(catalog);
    formatterCache.set(catalog, formatter);
    return formatter;
  }

  /** @param {Catalog} catalog */
  constructor({ language, strings }) {
    // A catalog from an older host, or one that an app has written, may lack some strings.
    this.#strings = new Map(Object.entries({ ...builtInCatalog(language).strings, ...strings }));
    this.#exact = new Intl.NumberFormat(language);
    this.#compact = new Intl.NumberFormat(language, { notation: 'compact', maximumSignificantDigits: 3 });
    this.#dollars = dollarFormat(language, 'halfExpand');
    // A lower bound is rounded down, so that it stays true.
    this.#lowerBoundDollars = dollarFormat(language, 'floor');
    this.#relative = new Intl.RelativeTimeFormat(language, { style: 'narrow' });
    this.#date = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' });
    this.#dateTime = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'medium' });
  }

  /**
   * Returns the string for a key, with each `{name}` placeholder filled in. An unknown key is returned as it is.
   * @param {string} key
   * @param {Record<string, string | number>} [values]
   */
  get(key, values = {}) {
    return (this.#strings.get(key) ?? key).replace(/\{(\w+)\}/g, (placeholder, name) =>
      String(values[name] ?? placeholder),
    );
  }

  /**
   * Translates a value that comes from a harness, such as a task status. An unknown value is returned as it is.
   * @param {string} prefix
   * @param {string} value
   */
  named(prefix, value) {
    return this.#strings.get(`${prefix}.${value}`) ?? value;
  }

  /**
   * Returns the singular or plural string for a count, such as "3 subagents".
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
   * Formats a token total briefly, such as "12.3K". A lower bound starts with "≥". An unknown total is a dash.
   * @param {Usage} usage
   */
  tokens(usage) {
    if (usage.certainty === 'exact') return this.#compact.format(totalTokens(usage));
    return usage.certainty === 'lowerBound' ? `≥${this.#compact.format(totalTokens(usage))}` : '–';
  }

  /**
   * Formats a cost, such as "$1.23". A lower bound starts with "≥". An unknown cost is a dash.
   * @param {Usage} usage
   */
  cost(usage) {
    if (!hasCost(usage)) return '–';
    const { usd = 0, certainty } = usage.cost ?? {};
    return certainty === 'exact' ? this.#dollars(usd) : `≥${this.#lowerBoundDollars(usd)}`;
  }

  /**
   * Formats the tokens, and their cost if that is known, such as "12.3K tokens · $0.04".
   * @param {Usage} usage
   */
  tokensAndCost(usage) {
    const tokens = this.get('web.tokens', { count: this.tokens(usage) });
    return hasCost(usage) ? `${tokens} · ${this.cost(usage)}` : tokens;
  }

  /**
   * Says what a cost means, for a tooltip.
   * @param {Usage} usage
   */
  costNote(usage) {
    return `${this.get('web.cost.list')} ${this.unpriced(usage)}`.trim();
  }

  /**
   * Names the models that have no price. Empty if there are none.
   * @param {Usage} usage
   */
  unpriced({ cost }) {
    const models = cost?.unpriced.join(this.get('list.separator'));
    return models ? this.get('web.cost.unpriced', { models }) : '';
  }

  /**
   * Formats the input, cache write, cache read and output counts, for a tooltip.
   * @param {Usage} usage
   */
  tokenKinds({ input, cacheWrite, cacheRead, output, certainty }) {
    if (certainty === 'unknown') return this.get('web.tokens.unknown');
    const counts = Object.entries({ input, cacheWrite, cacheRead, output });
    return this.get('web.tokens.kinds', Object.fromEntries(counts.map(([kind, count]) => [kind, this.number(count)])));
  }

  /**
   * Describes an agent's context window, mode, reported cost and unrecorded tokens, as far as they are known.
   * @param {Agent} agent
   * @returns {string[]}
   */
  agentState({ contextWindow, mode, modes, reportedCost, unrecordedUsage }) {
    const texts = [];
    if (contextWindow) {
      const [used, size] = [contextWindow.used, contextWindow.size].map((count) => this.#compact.format(count));
      texts.push(this.get('state.context', { used, size }));
    }
    if (mode) texts.push(this.get('state.mode', { mode: modes?.find(({ id }) => id === mode)?.name ?? mode }));
    if (reportedCost) {
      const { amount, currency } = reportedCost;
      const cost = `${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)} ${currency}`;
      texts.push(this.get('state.reportedCost', { cost }));
    }
    if (unrecordedUsage) {
      const count = this.#compact.format(totalTokens(unrecordedUsage));
      texts.push(this.get('state.unrecorded', { count }));
    }
    return texts;
  }

  /**
   * Formats a duration in its two largest units. It is rounded down, as `offshoot tree` does it.
   * @param {number} milliseconds
   */
  duration(milliseconds) {
    if (milliseconds < 1000) return this.get('web.duration.s', { s: Math.floor(Math.max(0, milliseconds) / 100) / 10 });
    const total = Math.floor(milliseconds / 1000);
    const [d, h, m, s] = [total / DAY, (total % DAY) / HOUR, (total % HOUR) / MINUTE, total % MINUTE].map(Math.floor);
    return this.get(`web.duration.${d ? 'd' : h ? 'h' : m ? 'm' : 's'}`, { d, h, m, s });
  }

  /**
   * Formats a time relative to `now`, such as "5m ago". After a week, the result is a date.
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

  /**
   * Formats a full date and time.
   * @param {number} at
   */
  moment(at) {
    return formatDate(this.#dateTime, at);
  }
}

/**
 * Formats a time, or returns a dash if it is outside the range of `Date`. A transcript can contain such a time.
 * @param {Intl.DateTimeFormat} format
 * @param {number} at
 */
function formatDate(format, at) {
  return Number.isNaN(new Date(at).getTime()) ? '–' : format.format(at);
}

/** @param {Pick<Usage, 'input' | 'cacheWrite' | 'cacheRead' | 'output'>} usage */
export function totalTokens(usage) {
  return usage.input + usage.cacheWrite + usage.cacheRead + usage.output;
}

/**
 * Whether any of the usage could be priced. A host of release 0.1 sends no cost at all.
 * @param {Usage} usage
 */
export function hasCost({ cost }) {
  return cost?.certainty === 'exact' || cost?.certainty === 'lowerBound';
}

/**
 * Returns a function that writes an amount of dollars.
 * @param {string} language
 * @param {'halfExpand' | 'floor'} roundingMode
 * @returns {(usd: number) => string}
 */
function dollarFormat(language, roundingMode) {
  const options = /** @type {const} */ ({
    style: 'currency',
    currency: 'USD',
    currencyDisplay: 'narrowSymbol',
    roundingMode,
  });
  const cents = new Intl.NumberFormat(language, options);
  const fractionOfCent = new Intl.NumberFormat(language, { ...options, ...TWO_DIGITS });
  return (usd) => (usd > 0 && usd < 0.01 ? fractionOfCent : cents).format(usd);
}
