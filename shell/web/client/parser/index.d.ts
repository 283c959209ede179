// The types of `index.js`. They keep this folder out of the declarations that are generated from `src`.

/** Returns the tree of a text, or `null` if it is too large. */
export function parseNow(text: string): any[] | null;
export function parse(texts: string[]): Promise<(any[] | null)[]>;
