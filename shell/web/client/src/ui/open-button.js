// The button that opens a subagent. Every view uses it, so all views block the same targets.

/** @import { Detail } from '../../types/model.js' */
/** @import { Target } from '../lookup.js' */
/** @import { Child, Props } from './dom.js' */
import { h } from './dom.js';
import { showTooltip } from './tooltip.js';

/**
 * Renders a button that emits `offshoot-open` with its target.
 *
 * If the SDK has disabled the target, for example while the child is being created, the button emits nothing. It stays
 * focusable and shows the reason in a tooltip. The same element is reused when the target becomes enabled, so it keeps
 * the focus.
 *
 * @param {{ target: Target, detail?: Detail | null }} entry
 * @param {Props} props
 * @param {Child[]} children
 */
export function openButton({ target, detail }, props, ...children) {
  const hint = detail?.enabled === false ? detail.label : null;
  /** @param {Event} event */
  const onclick = (event) => {
    if (hint !== null) return;
    event.currentTarget?.dispatchEvent(
      new CustomEvent('offshoot-open', { detail: target, bubbles: true, composed: true }),
    );
  };
  const state = {
    'aria-disabled': hint !== null && 'true',
    'aria-description': detail?.label || null,
    'data-hint': hint,
  };
  const events = { onclick, onpointerenter: hint && showTooltip, onfocus: hint && showTooltip };
  return h('button.opener', { type: 'button', ...state, ...events, ...props }, children);
}
