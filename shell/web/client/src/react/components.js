// React components for the custom elements. React 18 cannot give a custom element a property or a listener, and React
// 19 does not do so when it hydrates a page from the server. These components do both themselves.

/** @import { CSSProperties, ForwardedRef } from 'react' */
/** @import { Target } from '../lookup.js' */
/** @import { SessionStore } from '../store.js' */
/** @import { Answer } from '../ui/answer.js' */
/** @import { ConversationElement } from '../ui/conversation.js' */
/** @import { StoreElement } from '../ui/element.js' */
/** @import { TreeElement } from '../ui/tree.js' */
import { createElement, forwardRef, useEffect, useImperativeHandle, useRef } from 'react';
import { defineElements } from '../ui/define.js';

/**
 * @typedef {object} AgentTreeProps
 * @property {SessionStore | null} [store]
 * @property {string} [selected] The agent to mark.
 * @property {(target: Target) => void} [onOpen] Called when the user chooses an agent that can be opened.
 * @property {string} [id]
 * @property {string} [className]
 * @property {CSSProperties} [style]
 */

/**
 * @typedef {object} ConversationOnlyProps
 * @property {string} [agent] Whose conversation to show. The default is the root's.
 * @property {(answer: Answer) => void} [onAnswer] If this is given, requests for permission and questions have buttons.
 */

/** @typedef {AgentTreeProps & ConversationOnlyProps} AgentConversationProps */

/** `<offshoot-tree>` as a React component. Its `ref` is the element. */
export const AgentTree = /* @__PURE__ */ forwardRef(
  /**
   * @param {AgentTreeProps} props
   * @param {ForwardedRef<TreeElement>} ref
   */
  function AgentTree(props, ref) {
    return useElement('offshoot-tree', props, ref);
  },
);

/** `<offshoot-conversation>` as a React component. Its `ref` is the element. */
export const AgentConversation = /* @__PURE__ */ forwardRef(
  /**
   * @param {AgentConversationProps} props
   * @param {ForwardedRef<ConversationElement>} ref
   */
  function AgentConversation(props, ref) {
    return useElement('offshoot-conversation', props, ref);
  },
);

/**
 * @template {StoreElement} T
 * @param {string} tag
 * @param {AgentConversationProps} props
 * @param {ForwardedRef<T>} forwardedRef
 */
function useElement(tag, { store, onOpen, onAnswer, className, ...attributes }, forwardedRef) {
  const ref = useRef(/** @type {T | null} */ (null));
  useImperativeHandle(forwardedRef, () => /** @type {T} */ (ref.current), []);
  useEffect(() => {
    defineElements();
    if (ref.current) ref.current.store = store ?? undefined;
  }, [store]);
  useListener(ref, 'offshoot-open', onOpen);
  useListener(ref, 'offshoot-answer', onAnswer);
  return createElement(tag, { ...attributes, ref, class: className, answerable: onAnswer ? true : undefined });
}

/**
 * Calls `handler` with the `detail` of each event of this type.
 * @template Detail
 * @param {{ current: EventTarget | null }} ref
 * @param {string} type
 * @param {((detail: Detail) => void) | undefined} handler
 */
function useListener(ref, type, handler) {
  useEffect(() => {
    const element = ref.current;
    const listener = (/** @type {Event} */ event) => handler?.(/** @type {CustomEvent<Detail>} */ (event).detail);
    element?.addEventListener(type, listener);
    return () => element?.removeEventListener(type, listener);
  }, [ref, type, handler]);
}
