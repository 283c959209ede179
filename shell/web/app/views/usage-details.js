// What is behind a count of tokens and a cost, for a popover.

/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Usage } from '/types/model.js' */
import { h } from '/client/ui/dom.js';
import { hasCost } from '/client/ui/formatter.js';
import { detailList } from '/client/ui/popover.js';

const PARTS = /** @type {const} */ (['input', 'cacheWrite', 'cacheRead', 'output']);

/**
 * @param {Usage} usage
 * @param {Formatter} words
 */
export function usageDetails(usage, words) {
  if (usage.certainty === 'unknown') return h('p', null, words.get('web.tokens.unknown'));
  /** @type {[string, string][]} */
  const parts = PARTS.map((part) => [words.get(`web.tokenPart.${part}`), words.number(usage[part])]);
  const isLowerBound = [usage.certainty, usage.cost?.certainty].includes('lowerBound');
  return [
    detailList([...parts, [words.get('web.cost'), hasCost(usage) && words.cost(usage)]]),
    isLowerBound && h('p.muted', null, words.get('web.tokens.atLeast')),
    h('p.muted', null, words.costNote(usage)),
  ];
}
