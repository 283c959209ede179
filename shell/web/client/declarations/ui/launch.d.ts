/**
 * A launch as a card, with a control for each child. A workflow has many, and a launch that has none has one for itself.
 * @param {ToolBlock} call
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {Scene} scene
 */
export function launchCard(call: ToolBlock, { parent, selected }: {
    parent: Agent;
    selected?: Agent;
}, scene: Scene): import("./dom.js").View;
/**
 * What an agent is doing, or else how it ended, in a line of plain text.
 * @param {Agent} agent
 */
export function summary(agent: Agent): string | null | undefined;
export type ToolBlock = Extract<Block, {
    kind: "tool";
}>;
import type { Agent } from '../../types/model.js';
import type { Scene } from './element.js';
import type { Block } from '../../types/model.js';
