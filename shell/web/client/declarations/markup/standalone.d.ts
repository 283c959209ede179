export function standaloneMarkup(): Markup;
import { Markup } from './markup.js';
