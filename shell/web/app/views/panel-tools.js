// The filters and the order above the list of subagents.

/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { AgentQuery, Amount } from '../agent-query.js' */
import { h } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { AMOUNTS, SORTS, statusOf } from '../agent-query.js';
import { choose, filterField, shownCount } from './list-tools.js';

/** The minimums that are offered. A link may have any other. */
const STEPS = {
  cost: [0.01, 0.1, 0.5, 1, 5, 20],
  tokens: [10_000, 100_000, 500_000, 1_000_000, 10_000_000],
  duration: [10, 60, 300, 900, 3600],
};

/**
 * @param {{ all: TreeRow[], shown: number, query: AgentQuery }} list
 * @param {Formatter} words
 */
export function panelTools({ all, shown, query }, words) {
  const statuses = { role: 'group', 'aria-label': words.get('web.list.statuses') };
  return h(
    'div.list-tools',
    null,
    h(
      'div.tool-row',
      null,
      filterField(words.get('web.subagents.filter')),
      h('span.order', null, sortControls(query, words)),
      shownCount(shown, all.length, words),
    ),
    h(
      'div.tool-row.filters',
      null,
      h('span.tallies', statuses, tallies(all, query, words)),
      h(
        'span.minimums',
        null,
        AMOUNTS.map((amount) => minimumSelect(amount, query, words)),
      ),
    ),
  );
}

/**
 * @param {AgentQuery} query
 * @param {Formatter} words
 */
function sortControls({ sort, ascending }, words) {
  const options = SORTS.map((value) => h('option', { value }, words.get(`web.list.sort.${value}`)));
  const props = {
    'aria-label': words.get('web.list.sort'),
    class: sort !== 'tree' && 'chosen',
    '.value': sort,
    onchange: onChoice((value) => choose({ sort: value === 'tree' ? undefined : value, order: undefined })),
  };
  const direction = {
    type: 'button',
    'aria-label': words.get('web.list.ascending'),
    title: words.get('web.list.ascending'),
    'aria-pressed': String(ascending),
    onclick: () => choose({ order: ascending ? undefined : 'asc' }),
  };
  return [h('select', props, options), sort !== 'tree' && h('button.icon-button.direction', direction, icon('end'))];
}

/**
 * @param {Amount} amount
 * @param {AgentQuery} query
 * @param {Formatter} words
 */
function minimumSelect(amount, { minimums }, words) {
  const chosen = minimums.find(([name]) => name === amount)?.[1];
  const steps = [...new Set([...STEPS[amount], ...(chosen ? [chosen] : [])])].sort((a, b) => a - b);
  const label = (/** @type {number} */ step) => {
    if (amount === 'duration') return words.duration(step * 1000);
    return amount === 'cost'
      ? `$${step.toFixed(step < 0.01 ? 4 : 2)}`
      : words.get('web.tokens', { count: words.number(step) });
  };
  const props = {
    'aria-label': words.get(`web.list.least.${amount}`),
    class: chosen && 'chosen',
    '.value': String(chosen ?? ''),
    onchange: onChoice((value) => choose({ [amount]: value })),
  };
  const options = steps.map((value) => h('option', { key: value, value }, `≥ ${label(value)}`));
  return h('select', props, h('option', { value: '' }, words.get(`web.list.any.${amount}`)), options);
}

/**
 * Renders a switch with a count for each status. One that is on stays when its last agent has left it.
 * @param {TreeRow[]} all
 * @param {AgentQuery} query
 * @param {Formatter} words
 */
function tallies(all, { statuses }, words) {
  const groups = Map.groupBy(all, statusOf);
  return [...new Set([...groups.keys(), ...statuses])].map((status) => {
    const rows = groups.get(status) ?? [];
    const isOn = statuses.includes(status);
    const isKind = status === 'housekeeping';
    const label =
      status === 'creating' ? words.get('detail.creating') : words.named(isKind ? 'kind' : 'status', status);
    const next = isOn ? statuses.filter((other) => other !== status) : [...statuses, status];
    const props = {
      key: status,
      type: 'button',
      'aria-pressed': String(isOn),
      onclick: () => choose({ status: next.join() }),
    };
    const count = h('b', null, words.number(rows.length));
    // A launch that can be opened but has no child has no status to show.
    return (isOn || rows[0].label) && h('button.tally', props, statusIcon(isKind ? 'other' : status), count, label);
  });
}

/** @param {(value: string) => void} handle */
function onChoice(handle) {
  return (/** @type {Event} */ { target }) => handle(/** @type {HTMLSelectElement} */ (target).value);
}
