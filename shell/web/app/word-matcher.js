// The text filter of a session's lists.

/**
 * Returns a test of whether every word of `text` is in one of an item's fields, in any order and any letter case.
 * @param {string} text
 * @returns {(fields: (string | null | undefined)[]) => boolean}
 */
export function wordMatcher(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (fields) => {
    const all = fields.join('\n').toLowerCase();
    return words.every((word) => all.includes(word));
  };
}
