/** @import { Detail } from '../../types/model.js' */
/** @import { Target } from '../lookup.js' */
/** @import { Child, Props } from './dom.js' */
import { h } from './dom.js';
import { showTooltip } from './tooltip.js';

/**
 * The one control that opens a child. It sends `offshoot-open` with its target, unless the SDK has disabled it. Then it
 * stays focusable and says why. It is the same element before and after, so it comes alive under the reader's finger.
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
