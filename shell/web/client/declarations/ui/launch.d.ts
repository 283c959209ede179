/**
 * Renders a launch with one button for each child. A workflow can have many children. A launch without children gets a
 * single button that shows the state of the launch itself.
 * @param {ToolBlock} call
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {DrawContext} context
 * @param {BlockOptions} options
 */
export function launchCard(call: ToolBlock, { parent, selected }: {
    parent: Agent;
    selected?: Agent;
}, context: DrawContext, options: BlockOptions): import("./dom.js").View;
/**
 * Returns a short plain text about an agent. The reason for its status comes first, such as an open request or an
 * error. Otherwise an active agent gives its current activity, and any other agent the start of its final report.
 * @param {Agent} agent
 * @param {Formatter} words
 */
export function agentSummary(agent: Agent, words: Formatter): string | null | undefined;
export type ToolBlock = Extract<Block, {
    kind: "tool";
}>;
import type { Agent } from '../../types/model.js';
import type { DrawContext } from './element.js';
import type { BlockOptions } from './blocks.js';
import type { Formatter } from './formatter.js';
import type { Block } from '../../types/model.js';
