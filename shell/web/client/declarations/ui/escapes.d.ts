/** @param {string} text */
export function hasControls(text: string): boolean;
/**
 * Removes escape sequences and control characters. A carriage return between words becomes a line break.
 * @param {string} text
 */
export function withoutEscapes(text: string): string;
/**
 * Replaces the character that starts a sequence by its symbol, `␛`. Use it for commands and source code, where the rest
 * of the sequence is part of what runs and so must not be hidden. The length stays the same.
 * @param {string} text
 */
export function withVisibleEscapes(text: string): string;
/**
 * Matches one escape sequence or control character other than a tab or a line feed. For a sequence such as
 * `ESC [ 1 ; 31 m`, the groups are its parameters and its last letter. A sequence that was cut off matches as far as it
 * goes, and one that holds text, such as a window's title, ends at the end of its line at the latest.
 */
export const CONTROL: RegExp;
