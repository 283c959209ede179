// Says that a part of a tool call was cut and how much is missing, and offers to load the rest.

/** @import { Details } from './call-details.js' */
/** @import { Child } from './dom.js' */
/** @import { Formatter } from './formatter.js' */
/** @import { ToolBlock } from './launch.js' */
import { h } from './dom.js';

/** The size at which the SDK cuts a text, before it adds an ellipsis of three bytes. */
const CUT_BYTES = 8192;

/** @param {string} text */
function byteLength(text) {
  return new TextEncoder().encode(text).length;
}

/**
 * Whether a text has the size and the end that the SDK's cut leaves.
 * @param {string | null | undefined} text
 */
export function looksCut(text) {
  if (!text?.endsWith('…') || text.length > CUT_BYTES + 1) return false;
  const size = byteLength(text);
  return size >= CUT_BYTES && size <= CUT_BYTES + 3;
}

/**
 * Renders the note below a call's output, if that is cut.
 * @param {ToolBlock} call
 * @param {Details} details
 * @param {Formatter} words
 */
export function outputNote({ output, outputBytes, status }, details, words) {
  const hasEnded = status === 'completed' || status === 'failed' || status === 'cancelled';
  if (looksCut(output)) {
    const missing = hasEnded && outputBytes ? outputBytes - (byteLength(output ?? '') - 3) : undefined;
    return cutNote(missingBytes(missing, words), details, words);
  }
  // The host sends no patches for output beyond its cut, so what was loaded of a running call falls behind.
  const isBehind = !hasEnded && details.state === 'loaded' && outputBytes;
  return (
    isBehind && noteLine('', h('button.more', { type: 'button', onclick: details.load }, words.get('web.cut.more')))
  );
}

/**
 * Says how much is missing, such as "12 kB more is not shown."
 * @param {number | null | undefined} bytes
 * @param {Formatter} words
 */
export function missingBytes(bytes, words) {
  if (!bytes) return words.get('web.cut.rest');
  const [unit, size] = bytes < 1000 ? ['B', 1] : bytes < 999_500 ? ['kB', 1000] : ['MB', 1e6];
  return words.get('web.cut.bytes', { size: `${words.number(Number((bytes / size).toPrecision(3)))} ${unit}` });
}

/**
 * Renders `text`, which says what is missing, with the button that loads it. If nothing has it any more, that is said.
 * @param {string} text
 * @param {Details} details
 * @param {Formatter} words
 */
export function cutNote(text, { state, load }, words) {
  if (!load || state === 'loaded') return noteLine(`${text} ${words.get('web.cut.gone')}`);
  const label = words.get(state === 'loading' ? 'web.loading' : state === 'failed' ? 'web.retry' : 'web.more');
  const button = h('button.more', { type: 'button', onclick: load }, label);
  return noteLine(state === 'failed' ? words.get('web.cut.failed') : text, button);
}

/**
 * @param {string} text
 * @param {Child} [button]
 */
export function noteLine(text, button) {
  return h('p.cut', null, text && h('span', { role: 'status' }, text), button);
}
