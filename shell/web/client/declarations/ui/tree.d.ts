/** `<offshoot-tree selected="AGENT">`: a session's agents and launches. Choosing one sends `offshoot-open`. */
export class TreeElement extends StoreElement {
    static observedAttributes: string[];
    #private;
}
import { StoreElement } from './element.js';
