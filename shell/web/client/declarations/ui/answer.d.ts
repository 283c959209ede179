/**
 * @param {Permission} permission
 * @param {Draft} draft
 * @param {Formatter} words
 */
export function permissionForm({ options, fields }: Permission, draft: Draft, words: Formatter): import("./dom.js").View;
/**
 * @param {Question} question
 * @param {Draft} draft
 * @param {Formatter} words
 */
export function questionForm({ fields }: Question, draft: Draft, words: Formatter): import("./dom.js").View;
/** @param {QuestionField} field */
export function fieldLabel({ text, title, id }: QuestionField): string;
/**
 * @param {string} label
 * @param {string | null | undefined} description
 */
export function optionLabel(label: string, description: string | null | undefined): import("./dom.js").View;
/** What the user has entered for one request. It outlives the controls, which a long list removes when it scrolls. */
export class Draft {
    /**
     * @param {Permission | Question} request
     * @param {string} sessionId
     * @param {() => void} onChange
     */
    constructor(request: Permission | Question, sessionId: string, onChange: () => void);
    /** @type {Map<string, FieldValue>} */
    values: Map<string, FieldValue>;
    get isSent(): boolean;
    /**
     * @param {string} fieldId
     * @param {FieldValue} value
     */
    set(fieldId: string, value: FieldValue): void;
    /**
     * @param {Event} event The click or submit that gave the answer.
     * @param {PermissionAnswer | QuestionAnswer} answer
     */
    send(event: Event, answer: PermissionAnswer | QuestionAnswer): void;
    #private;
}
export type FieldValue = string | number | boolean | string[];
export type Outcome = {
    outcome: "selected";
    optionId: string;
} | {
    outcome: "cancelled";
};
export type AnswerTarget = {
    sessionId: string;
    /**
     * The agent that asked.
     */
    agentId: string;
    /**
     * The JSON-RPC id to respond to.
     */
    requestId: string | number;
};
export type PermissionAnswer = {
    kind: "permission";
    /**
     * `answers` is for a request with `fields`.
     */
    result: {
        outcome: Outcome;
        answers?: Record<string, string>;
    };
};
export type QuestionAnswer = {
    kind: "question";
    result: {
        action: "accept";
        content?: Record<string, FieldValue>;
    } | {
        action: "decline";
    };
};
/**
 * The `detail` of `offshoot-answer`. Its `result` is the result of ACP's `session/request_permission` or
 * `elicitation/create`, ready to send.
 */
export type Answer = AnswerTarget & (PermissionAnswer | QuestionAnswer);
import type { Permission } from '../../types/model.js';
import type { Formatter } from './formatter.js';
import type { Question } from '../../types/model.js';
import type { QuestionField } from '../../types/model.js';
