/**
 * @param {Permission} permission
 * @param {Formatter} words
 * @param {Draft} [draft] Given if the user can answer here.
 */
export function permissionView(permission: Permission, words: Formatter, draft?: Draft): (false | "" | import("./dom.js").View | import("./dom.js").View[] | null | undefined)[];
/**
 * @param {Question} question
 * @param {Formatter} words
 * @param {Draft} [draft] Given if the user can answer here.
 */
export function questionView(question: Question, words: Formatter, draft?: Draft): (false | "" | import("./dom.js").View | import("./dom.js").View[] | null | undefined)[];
/**
 * Renders what the call of a question tool asks, if it is one.
 * @param {ToolBlock} call
 * @param {Formatter} words
 */
export function askedQuestions({ questions, status }: ToolBlock, words: Formatter): import("./dom.js").View | null;
/**
 * Says what an agent waits for: its oldest open request, and how many more there are. Empty if it has none.
 * @param {Agent} agent
 * @param {Formatter} words
 */
export function waitingFor({ pendingPermissions, pendingQuestions, activity }: Agent, words: Formatter): string;
/**
 * Whether a request is about this call. A hook may name the call only by its title, and a long one is cut at
 * another length than the call's.
 * @param {{ toolCallId?: string | null, title?: string | null }} request
 * @param {ToolBlock} call
 */
export function isAboutCall({ toolCallId, title }: {
    toolCallId?: string | null;
    title?: string | null;
}, call: ToolBlock): boolean;
import type { Permission } from '../../types/model.js';
import type { Formatter } from './formatter.js';
import type { Draft } from './answer.js';
import type { Question } from '../../types/model.js';
import type { ToolBlock } from './launch.js';
import type { Agent } from '../../types/model.js';
