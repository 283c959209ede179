// Chooses among the catalogs that ship in this package.

/** @import { Catalog } from '../types/model.js' */
import { CHINESE, ENGLISH } from './strings.js';

/**
 * Returns the built-in strings for a language tag, such as `zh-CN` or `navigator.language`. English and Simplified
 * Chinese are built in, and any other language gets English.
 * @param {string | null} [lang]
 * @returns {Catalog}
 */
export function builtInCatalog(lang) {
  return /^zh(?:[-_.@]|$)/i.test(lang ?? '') ? CHINESE : ENGLISH;
}
