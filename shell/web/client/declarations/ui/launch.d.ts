/**
 * A launch as a card, with a control for each child. A workflow has many, and a launch that has none has one for itself.
 * @param {ToolBlock} call
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {DrawContext} context
 */
export function launchCard(call: ToolBlock, { parent, selected }: {
    parent: Agent;
    selected?: Agent;
}, context: DrawContext): import("./dom.js").View;
/**
 * What an agent is doing, or else how it ended, in a line of plain text.
 * @param {Agent} agent
 */
export function agentSummary(agent: Agent): string | null | undefined;
export type ToolBlock = Extract<Block, {
    kind: "tool";
}>;
import type { Agent } from '../../types/model.js';
import type { DrawContext } from './element.js';
import type { Block } from '../../types/model.js';
