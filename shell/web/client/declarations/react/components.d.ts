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
export const AgentTree: import("react").ForwardRefExoticComponent<AgentTreeProps & import("react").RefAttributes<TreeElement>>;
/** `<offshoot-conversation>` as a React component. Its `ref` is the element. */
export const AgentConversation: import("react").ForwardRefExoticComponent<AgentTreeProps & ConversationOnlyProps & import("react").RefAttributes<ConversationElement>>;
export type AgentTreeProps = {
    store?: SessionStore | null | undefined;
    /**
     * The agent to mark.
     */
    selected?: string | undefined;
    /**
     * Called when the user chooses an agent that can be opened.
     */
    onOpen?: ((target: Target) => void) | undefined;
    id?: string | undefined;
    className?: string | undefined;
    style?: CSSProperties | undefined;
};
export type ConversationOnlyProps = {
    /**
     * Whose conversation to show. The default is the root's.
     */
    agent?: string | undefined;
    /**
     * If this is given, requests for permission and questions have buttons.
     */
    onAnswer?: ((answer: Answer) => void) | undefined;
};
export type AgentConversationProps = AgentTreeProps & ConversationOnlyProps;
import type { TreeElement } from '../ui/tree.js';
import type { ConversationElement } from '../ui/conversation.js';
import type { SessionStore } from '../store.js';
import type { Target } from '../lookup.js';
import type { CSSProperties } from 'react';
import type { Answer } from '../ui/answer.js';
