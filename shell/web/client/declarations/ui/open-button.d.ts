/**
 * The one control that opens a child. It sends `offshoot-open` with its target, unless the SDK has disabled it. Then it
 * stays focusable and says why. It is the same element before and after, so it comes alive under the reader's finger.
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
