// The types and the small pieces that the timeline's parts share.

/** @import { Child, Props } from '/client/ui/dom.js' */
/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Clock } from './clock.js' */
/** @import { Frame, Shortening } from './viewport.js' */
import { h } from '/client/ui/dom.js';

/**
 * What one drawing of the timeline depends on. `width` is that of a track in pixels, and `maxTokens` the most that
 * any child has used.
 * @typedef {DrawContext & { frame: Frame, width: number, clock: Clock, maxTokens: number }} Chart
 */

/**
 * What the controls can do. Without `turn`, a method applies to all of the row's bars.
 * @typedef {object} Actions
 * @property {() => void} zoomIn
 * @property {() => void} zoomOut
 * @property {() => void} fit
 * @property {() => void} fitRows Zooms to the children whose rows are in view.
 * @property {(shortening: Shortening) => void} shorten
 * @property {(row: TreeRow, turn?: number) => void} select
 * @property {(row: TreeRow, turn?: number) => void} zoomTo
 * @property {(direction: 1 | -1) => void} stepTurn Selects the next or the previous turn of the selected row.
 */

/** @param {number} share */
export function percent(share) {
  return `${(share * 100).toFixed(3)}%`;
}

/** @param {TreeRow} row */
export function rowName({ agent, title }) {
  if (agent?.kind === 'housekeeping') return [agent.badge, agent.agentType].filter(Boolean).join(' · ');
  return agent?.kind === 'root' ? agent.badge : title;
}

/**
 * Renders a button. A disabled one stays focusable, so that the focus is not lost when a press disables it.
 * @param {{ label: string, shortcut: string, enabled?: boolean, onclick: () => void } & Props} props
 * @param {Child[]} children
 */
export function control({ label, shortcut, enabled = true, onclick, ...props }, ...children) {
  return h(
    'button',
    {
      type: 'button',
      class: 'icon-button',
      title: `${label} (${shortcut})`,
      'aria-label': label,
      'aria-keyshortcuts': shortcut === '+' ? 'Plus' : shortcut,
      'aria-disabled': !enabled && 'true',
      onclick: enabled && onclick,
      ...props,
    },
    children,
  );
}
