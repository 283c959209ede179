// Takes the place of the npm package's Markdown parser for a page that imports the client from the host, and gives the
// elements a store of its own. Such a store has no token, so this uses the one route that needs none.

/** @import { Tree } from '/client/markup/markup.js' */
import { jsonBody } from '/client/http.js';

/**
 * @param {string[]} texts
 * @returns {Promise<Tree[]>}
 */
export async function parse(texts) {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: jsonBody({ texts }) };
  const response = await fetch(new URL('markdown', import.meta.url), request);
  if (!response.ok) throw new Error(`the host answered ${response.status}`);
  return (await response.json()).trees;
}
