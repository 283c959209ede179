/** `<offshoot-tree selected="AGENT">` lists a session's agents and launches. Choosing a row emits `offshoot-open`. */
export class TreeElement extends StoreElement {
    static observedAttributes: string[];
    #private;
}
import { StoreElement } from './element.js';
