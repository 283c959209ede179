/**
 * @param {Extract<Block, { kind: 'permission' }>} block
 * @param {Formatter} words
 */
export function permissionView({ title, description, options, pending, selectedOptionId }: Extract<Block, {
    kind: "permission";
}>, words: Formatter): (false | "" | import("./dom.js").View | null | undefined)[];
/**
 * @param {Extract<Block, { kind: 'question' }>} block
 * @param {Formatter} words
 */
export function questionView({ message, url, fields, pending, action }: Extract<Block, {
    kind: "question";
}>, words: Formatter): (false | "" | import("./dom.js").View | import("./dom.js").View[] | null | undefined)[];
/**
 * Renders each field with its options. The chosen options are marked, and an answer that is no option follows them.
 * @param {QuestionField[]} fields
 * @param {Formatter} words
 */
export function fieldViews(fields: QuestionField[], words: Formatter): import("./dom.js").View[];
/**
 * Says what an agent waits for: its oldest open request, and how many more there are. Empty if it has none.
 * @param {Agent} agent
 * @param {Formatter} words
 */
export function waitingFor({ pendingPermissions, pendingQuestions, activity }: Agent, words: Formatter): string;
import type { Block } from '../../types/model.js';
import type { Formatter } from './formatter.js';
import type { QuestionField } from '../../types/model.js';
import type { Agent } from '../../types/model.js';
