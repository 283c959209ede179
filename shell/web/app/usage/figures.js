// Writes the figures of the usage page as `offshoot usage` writes them. Every amount comes from the host: the page
// divides them for the lengths of bars, but never adds them.

/** @import { Share, Usage } from '/types/model.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Measure } from './choices.js' */
import { h } from '/client/ui/dom.js';
import { totalTokens } from '/client/ui/formatter.js';

/** @param {number} number */
function oneDecimal(number) {
  // The command rounds a tie to the even digit, and `toFixed` rounds it up. They differ only at exactly a quarter.
  return (number % 1 === 0.25 ? number - 0.05 : number).toFixed(1);
}

/** @param {number} count */
export function shortCount(count) {
  if (count < 1000) return String(count);
  if (count < 999_950) return `${oneDecimal(count / 1e3)}K`;
  return count < 999_950_000 ? `${oneDecimal(count / 1e6)}M` : `${oneDecimal(count / 1e9)}B`;
}

/**
 * @param {Usage} usage
 * @param {Measure} measure
 */
export function amountOf(usage, measure) {
  return measure === 'cost' ? (usage.cost?.usd ?? 0) : totalTokens(usage);
}

/**
 * A lower bound starts with "≥", and an unknown amount is a dash.
 * @param {Usage} usage
 * @param {Measure} measure
 * @param {Formatter} words
 */
export function figure(usage, measure, words) {
  if (measure === 'cost') return words.cost(usage);
  if (usage.certainty === 'exact') return shortCount(totalTokens(usage));
  return usage.certainty === 'lowerBound' ? `≥${shortCount(totalTokens(usage))}` : '–';
}

/**
 * Like `figure`, but tokens are followed by that word.
 * @param {Usage} usage
 * @param {Measure} measure
 * @param {Formatter} words
 */
export function namedFigure(usage, measure, words) {
  const text = figure(usage, measure, words);
  return measure === 'cost' ? text : words.get('web.tokens', { count: text });
}

/**
 * The subagents' share of the tokens. It is empty if they have none.
 * @param {Share} share
 */
export function subagentPercent({ total, subagents }) {
  return totalTokens(subagents) ? `${oneDecimal((100 * totalTokens(subagents)) / totalTokens(total))}%` : '';
}

/**
 * The figures that accompany the chosen measure: the other measure, and the subagents' part.
 * @param {Share} share
 * @param {Measure} measure
 * @param {Formatter} words
 */
export function sideFigures(share, measure, words) {
  const percent = subagentPercent(share);
  const isAll = totalTokens(share.subagents) === totalTokens(share.total);
  const key = isAll ? 'web.usage.subagentsOnly' : 'web.usage.subagentPart';
  return [
    namedFigure(share.total, measure === 'cost' ? 'tokens' : 'cost', words),
    percent && words.get(key, { cost: words.cost(share.subagents), percent }),
  ]
    .filter(Boolean)
    .join(' · ');
}

/**
 * Renders a bar in two colours, for the main agents and the subagents.
 * @param {Share} share
 * @param {Measure} measure
 * @param {number} full The amount that fills the whole length.
 */
export function shareBar({ total, subagents }, measure, full) {
  const amount = amountOf(total, measure);
  const style = {
    '--length': `${amount && (100 * amount) / full}%`,
    '--delegated': `${amount && (100 * amountOf(subagents, measure)) / amount}%`,
  };
  return h('span.share-bar', { style, class: !amount && 'unknown', 'aria-hidden': 'true' });
}
