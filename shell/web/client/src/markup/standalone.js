// The `Markup` of stores that have no host. Its parser is loaded on first use, so other pages never download it.

/** @import { MarkupSource } from './markup.js' */
import { Markup } from './markup.js';

/** @type {Markup | undefined} */
let markup;

export function standaloneMarkup() {
  return (markup ??= new Markup(lazyParser()));
}

/** @returns {MarkupSource} */
function lazyParser() {
  /** @type {MarkupSource | undefined} */
  let parser;
  // In the npm package this is markdown-it. For a page that imports the client from a host, the same path leads to
  // `web/app/parser/index.js`, which asks that host.
  const loading = import('../../parser/index.js').then(
    (module) => (parser = module),
    (error) => console.warn('offshoot-client cannot load its Markdown parser, so it shows plain text.', error),
  );
  return {
    parse: async (texts) => (await loading)?.parse(texts) ?? texts.map(() => null),
    parseNow: (text) => parser?.parseNow?.(text),
  };
}
