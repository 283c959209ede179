import type { ConversationElement, TreeElement } from '../declarations/elements.js';
import type { Target } from '../declarations/lookup.js';
import type { SessionStore } from '../declarations/store.js';
import type { Answer } from '../declarations/ui/answer.js';

export { ConversationElement, TreeElement };

/** What a template or JSX can set on `<offshoot-tree>`. */
export interface TreeAttributes {
  store?: SessionStore | undefined;
  selected?: string | undefined;
  'onoffshoot-open'?: ((event: CustomEvent<Target>) => void) | undefined;
}

/** What a template or JSX can set on `<offshoot-conversation>`. */
export interface ConversationAttributes extends TreeAttributes {
  agent?: string | undefined;
  answerable?: boolean | undefined;
  'onoffshoot-answer'?: ((event: CustomEvent<Answer>) => void) | undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    'offshoot-tree': TreeElement;
    'offshoot-conversation': ConversationElement;
  }
  interface GlobalEventHandlersEventMap {
    'offshoot-open': CustomEvent<Target>;
    'offshoot-answer': CustomEvent<Answer>;
  }
}

// TypeScript ignores this addition in a project without React. The two empty interfaces merge with React's own, and
// keep this file valid where those are missing.
declare module 'react' {
  interface HTMLAttributes<T> {}
  interface RefAttributes<T> {}
  namespace JSX {
    interface IntrinsicElements {
      'offshoot-tree': HTMLAttributes<TreeElement> & RefAttributes<TreeElement> & TreeAttributes;
      'offshoot-conversation': HTMLAttributes<ConversationElement> &
        RefAttributes<ConversationElement> &
        ConversationAttributes;
    }
  }
}
