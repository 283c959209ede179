// Filters and sorts a session's subagents by the choices in the link.

/** @import { Agent } from '/types/model.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Route } from './route.js' */
import { workedTime } from '/client/ui/entries.js';
import { hasCost, totalTokens } from '/client/ui/formatter.js';
import { wordMatcher } from './word-matcher.js';

/** @typedef {'cost' | 'tokens' | 'duration'} Amount */
/**
 * @typedef {object} AgentQuery
 * @property {string} text
 * @property {string[]} statuses Values of `statusOf`. Empty for all.
 * @property {[Amount, number][]} minimums In dollars, tokens and seconds.
 * @property {string} sort One of `SORTS`.
 * @property {boolean} ascending
 */

/** What needs the user comes first. */
const STATUS_ORDER = ['waiting', 'running', 'creating', 'failed', 'lost', 'cancelled', 'completed'];

/** @type {Record<string, (agent: Agent, now: number) => number | null | undefined>} Nothing if it is unknown. */
const MEASURES = {
  cost: ({ usage }) => (hasCost(usage) ? usage.cost?.usd : undefined),
  tokens: ({ usage }) => (usage.certainty === 'unknown' ? undefined : totalTokens(usage)),
  duration: (agent, now) => {
    const total = workedTime(agent, now);
    return total == null ? undefined : total / 1000;
  },
  started: ({ startedAt }) => startedAt,
  active: ({ lastActivityAt }) => lastActivityAt,
};

export const SORTS = ['tree', ...Object.keys(MEASURES), 'status'];
/** @type {Amount[]} */
export const AMOUNTS = ['cost', 'tokens', 'duration'];

/**
 * Reads a link's choices, and ignores those that make no sense.
 * @param {Route['options']} options
 * @returns {AgentQuery}
 */
export function parseQuery(options = {}) {
  const { filter = '', status = '', sort = '', order } = options;
  /** @type {AgentQuery['minimums']} */
  const minimums = AMOUNTS.map((amount) => [amount, Number(options[amount])]);
  return {
    text: filter.trim(),
    statuses: status.split(',').filter(Boolean),
    minimums: minimums.filter(([, least]) => least > 0 && Number.isFinite(least)),
    sort: SORTS.includes(sort) ? sort : 'tree',
    ascending: order === 'asc',
  };
}

/** @param {AgentQuery} query */
export function isFiltered({ text, statuses, minimums }) {
  return text !== '' || statuses.length > 0 || minimums.length > 0;
}

/**
 * Housekeeping agents are a group of their own, because the header's count of subagents does not include them.
 * @param {TreeRow} row
 */
export function statusOf({ agent, state }) {
  return agent?.kind === 'housekeeping' ? agent.kind : state;
}

/**
 * Returns the rows that match, in the query's order. Unknown values come last in both directions, and equal ones stay
 * in tree order.
 * @param {TreeRow[]} rows
 * @param {AgentQuery} query
 * @param {number} now
 * @param {string} [keptKey] A row that stays although it no longer matches.
 */
export function selectRows(rows, { text, statuses, minimums, sort, ascending }, now, keptKey) {
  const hasWords = wordMatcher(text);
  const matches = (/** @type {TreeRow} */ row) => {
    const { agent, source } = row;
    return (
      (statuses.length === 0 || statuses.includes(statusOf(row))) &&
      minimums.every(([amount, least]) => (valueOf(row, amount, now) ?? 0) >= least) &&
      hasWords([row.title, row.label, source.agentType, agent?.badge, agent?.model])
    );
  };
  const matching = rows.filter((row) => row.key === keptKey || matches(row));
  if (sort === 'tree') return matching;
  const sign = ascending ? 1 : -1;
  const ranked = matching.map((row) => ({ row, rank: sign * (valueOf(row, sort, now) ?? sign * Number.MAX_VALUE) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ row }) => row);
}

/**
 * Keeps the rows that are shown where they are, with their new data, and adds the others after them.
 * @param {TreeRow[]} shown
 * @param {TreeRow[]} wanted
 * @param {TreeRow[]} all
 */
export function inShownOrder(shown, wanted, all) {
  const byKey = new Map(all.map((row) => [row.key, row]));
  return [...new Set([...shown.flatMap(({ key }) => byKey.get(key) ?? []), ...wanted])];
}

/**
 * @param {TreeRow} row
 * @param {string} measure
 * @param {number} now
 */
function valueOf({ agent, state }, measure, now) {
  if (measure !== 'status') return agent && MEASURES[measure](agent, now);
  return STATUS_ORDER.includes(state) ? -STATUS_ORDER.indexOf(state) : undefined;
}
