/** @import { Catalog } from '../types/model.js' */
/** @type {Catalog} */
export const ENGLISH: Catalog;
/** @type {Catalog} */
export const CHINESE: Catalog;
import type { Catalog } from '../types/model.js';
