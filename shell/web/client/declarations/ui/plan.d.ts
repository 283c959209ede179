/**
 * @param {PlanBlock} block
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {DrawContext} context
 */
export function planView({ entries, markdown: text }: PlanBlock, { parent, selected }: {
    parent: Agent;
    selected?: Agent;
}, context: DrawContext): (false | "" | import("./dom.js").View | null | undefined)[];
/**
 * Whether a step names a launch or an owner, so that its view depends on the agent's children.
 * @param {PlanEntry} step
 */
export function isLinked({ toolCallIds, owner }: PlanEntry): boolean;
export type PlanBlock = Extract<Block, {
    kind: "plan";
}>;
import type { Agent } from '../../types/model.js';
import type { DrawContext } from './element.js';
import type { PlanEntry } from '../../types/model.js';
import type { Block } from '../../types/model.js';
