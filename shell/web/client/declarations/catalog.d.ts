/**
 * Returns the built-in strings for a language tag, such as `zh-CN` or `navigator.language`. English and Simplified
 * Chinese are built in, and any other language gets English.
 * @param {string | null} [lang]
 * @returns {Catalog}
 */
export function builtInCatalog(lang?: string | null): Catalog;
import type { Catalog } from '../types/model.js';
