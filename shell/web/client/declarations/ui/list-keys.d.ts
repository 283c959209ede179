/**
 * Handles Up, Down, Page Up, Page Down, Home and End in a list whose rows are chosen one by one.
 * @param {KeyboardEvent} event
 * @param {VirtualList} list
 */
export function moveInRows(event: KeyboardEvent, list: VirtualList): void;
/**
 * Handles Page Up, Page Down, Home and End in a list that is read as text, where a row can be taller than a page. If a
 * row has the focus, the focus moves along.
 * @param {KeyboardEvent} event
 * @param {VirtualList} list
 */
export function moveInText(event: KeyboardEvent, list: VirtualList): void;
import type { VirtualList } from './virtual-list.js';
