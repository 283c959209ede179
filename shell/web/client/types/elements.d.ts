import type { ConversationElement, TreeElement } from '../declarations/elements.js';
import type { Target } from '../declarations/lookup.js';

export { ConversationElement, TreeElement };

declare global {
  interface HTMLElementTagNameMap {
    'offshoot-tree': TreeElement;
    'offshoot-conversation': ConversationElement;
  }
  interface GlobalEventHandlersEventMap {
    'offshoot-open': CustomEvent<Target>;
  }
}
