// Recognizes what a terminal would obey instead of printing: escape sequences and control characters.

/* eslint-disable no-control-regex */

/**
 * Matches one escape sequence or control character other than a tab or a line feed. For a sequence such as
 * `ESC [ 1 ; 31 m`, the groups are its parameters and its last letter. A sequence that was cut off matches as far as it
 * goes, and one that holds text, such as a window's title, ends at the end of its line at the latest.
 */
export const CONTROL =
  /(?:\x1b\[|\x9b)([ -?]*)([@-~]?)|\x1b[\]PX^_][^\x07\x1b\x9c\n]*|\x1b[ -/]*[0-~]?|[\0-\x08\x0b-\x1f\x7f-\x9f]/g;

const CONTROL_CHARACTER = /[\0-\x08\x0b-\x1f\x7f-\x9f]/;

/** @param {string} text */
export function hasControls(text) {
  return CONTROL_CHARACTER.test(text);
}

/**
 * Removes escape sequences and control characters. A carriage return between words becomes a line break.
 * @param {string} text
 */
export function withoutEscapes(text) {
  if (!hasControls(text)) return text;
  return text.replace(CONTROL, (found) => (found === '\r' ? found : '')).replace(/\r+/g, lineBreak);
}

/** @type {(found: string, at: number, text: string) => string} */
function lineBreak(found, at, text) {
  return /^[^\n]{2}$/.test(text.charAt(at - 1) + text.charAt(at + found.length)) ? '\n' : '';
}

/**
 * Replaces the character that starts a sequence by its symbol, `␛`. Use it for commands and source code, where the rest
 * of the sequence is part of what runs and so must not be hidden. The length stays the same.
 * @param {string} text
 */
export function withVisibleEscapes(text) {
  return text.replace(/[\x1b\x9b]/g, '␛');
}
