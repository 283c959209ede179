/**
 * Returns a call with the parts that were loaded whole. Its status and its children stay those of the live block.
 * @param {ToolBlock} call
 * @param {CallState} state
 * @returns {ToolBlock}
 */
export function withWholeParts(call: ToolBlock, { whole }: CallState): ToolBlock;
export class CallDetails {
    /**
     * @param {Conversation} blocks
     * @param {() => void} redraw
     * @param {() => void} holdPlace Stops following the end, so that a block that grows does not scroll out of view.
     * @param {[string, CallState][]} [saved] From `save`.
     */
    constructor(blocks: Conversation, redraw: () => void, holdPlace: () => void, saved?: [string, CallState][]);
    /**
     * Returns what the user has asked for, without the content. Having no version, a call is loaded again when it is
     * shown.
     * @returns {[string, CallState][]}
     */
    save(): [string, CallState][];
    /**
     * Returns a call's state, which is a new object after each change. If the call has changed since it was loaded whole,
     * it is loaded again.
     * @param {ToolBlock} call
     */
    stateOf(call: ToolBlock): CallState;
    /**
     * @param {ToolBlock} [call] Absent for any other block, which has nothing more to show.
     * @returns {Details}
     */
    of(call?: ToolBlock): Details;
    /**
     * Shows all of a call, for a text that was found in it but is not on the page. A second call does nothing.
     * @param {ToolBlock} call
     */
    showAll(call: ToolBlock): void;
    #private;
}
export type CallState = {
    /**
     * How far the whole call has been loaded.
     */
    state: "idle" | "loading" | "loaded" | "failed";
    whole?: import("../../types/model.js").ToolBlock | undefined;
    /**
     * What the block looked like when the whole call was asked for.
     */
    version?: string | undefined;
    showsInput: boolean;
    /**
     * How many lines of each diff are drawn.
     */
    maxLines: number;
};
/**
 * `load` is absent if the store has no more than the block.
 */
export type Details = CallState & {
    load?: Action;
    toggleInput: Action;
    showMoreLines: Action;
};
export type Action = (event?: Event) => void;
import type { ToolBlock } from './launch.js';
import type { Conversation } from '../store.js';
