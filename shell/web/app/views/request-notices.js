// Says that a request over all sessions has failed, or that it could not read some of them.

/** @import { Diagnostic } from '/types/model.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
import { HostError } from '/client/index.js';
import { h } from '/client/ui/dom.js';
import { statusIcon } from '/client/ui/icons.js';

/** A home can have a problem in each of thousands of files. */
const MAX_PROBLEMS_SHOWN = 100;

/**
 * @param {Error} error
 * @param {Formatter} words
 */
export function causeOf(error, words) {
  return error instanceof HostError ? error.message : words.get('web.unreachable');
}

/**
 * @param {string} key
 * @param {Error} error
 * @param {() => void} retry
 * @param {Formatter} words
 */
export function failureNotice(key, error, retry, words) {
  return h(
    'div.callout.request-failure',
    { role: 'alert' },
    statusIcon('failed'),
    h('p', null, h('b', null, words.get(key)), h('span.muted', null, causeOf(error, words))),
    h('button.button', { type: 'button', onclick: retry }, words.get('web.retry')),
  );
}

/**
 * @param {Diagnostic[]} diagnostics
 * @param {Formatter} words
 */
export function readProblems(diagnostics, words) {
  if (!diagnostics.length) return undefined;
  const items = diagnostics
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ file, line, message, count }) =>
      h('li', null, message, count > 1 && ` ×${count}`, file && h('code', null, line ? `${file}:${line}` : file)),
    );
  const rest = diagnostics.length - items.length;
  return h(
    'details.read-problems',
    null,
    h('summary', null, words.count('web.unread', diagnostics.length)),
    h('ul', null, items, rest > 0 && h('li', null, words.get('web.others', { count: words.number(rest) }))),
  );
}
