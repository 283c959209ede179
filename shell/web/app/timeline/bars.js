// Turns an agent's turns into the bars of the timeline.

/** @import { Agent } from '/types/model.js' */
/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { Span } from './scale.js' */
import { endTime, isActive } from '/client/ui/entries.js';

/**
 * @typedef {object} Bar
 * @property {Span} span
 * @property {string} state How the turn ended, or the agent's status while it goes on.
 * @property {boolean} ongoing
 */

/** `Date` cannot hold a time further than this from 1970, but a damaged transcript can. */
const MAX_TIME = 8.64e15;

/** @type {WeakMap<Agent, Bar[]>} The bars of agents that are not at work, which do not depend on the time. */
const settledBars = new WeakMap();

/**
 * Returns a bar for each turn whose start is known, oldest first.
 * @param {Agent | undefined} agent
 * @param {DrawContext} context
 * @returns {Bar[]}
 */
export function barsOf(agent, { now, offline }) {
  if (!agent) return [];
  const cached = settledBars.get(agent);
  if (cached) return cached;
  // While the source is lost, nobody knows whether the agent is still at work, so its bar stops growing.
  const isUnknown = offline && isActive(agent);
  const bars = (agent.turns ?? []).flatMap(({ startedAt, endedAt, status }) => {
    if (startedAt == null) return [];
    const openEnd = isUnknown ? agent.lastActivityAt : endTime(agent, now);
    /** @type {Span} */
    const span = [startedAt, Math.max(startedAt, (status ? endedAt : openEnd) ?? startedAt)];
    if (span.some((at) => Math.abs(at) > MAX_TIME)) return [];
    return [{ span, state: status ?? (isUnknown ? 'lost' : agent.status), ongoing: !status && !isUnknown }];
  });
  if (!isActive(agent)) settledBars.set(agent, bars);
  return bars;
}

/**
 * Returns the times of all the bars in some rows.
 * @param {{ agent?: Agent }[]} rows
 * @param {DrawContext} context
 */
export function spansOf(rows, context) {
  return rows.flatMap(({ agent }) => barsOf(agent, context).map(({ span }) => span));
}
