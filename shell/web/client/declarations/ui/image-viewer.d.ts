/**
 * Opens the viewer. Escape or a click beside the image closes it, and the browser gives the focus back.
 * @param {HTMLElement} opener The button that was used. The viewer goes into its root, which has the styles.
 * @param {{ src: string, alt: string }} image
 * @param {Formatter} words
 */
export function showImage(opener: HTMLElement, { src, alt }: {
    src: string;
    alt: string;
}, words: Formatter): void;
import type { Formatter } from './formatter.js';
