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
export function openButton({ target, detail }: {
    target: Target;
    detail?: Detail | null;
}, props: Props, ...children: Child[]): import("./dom.js").View;
import type { Target } from '../lookup.js';
import type { Detail } from '../../types/model.js';
import type { Props } from './dom.js';
import type { Child } from './dom.js';
