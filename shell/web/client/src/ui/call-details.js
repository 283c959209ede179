// Keeps what the user has asked to see of a conversation's tool calls beyond their blocks: the whole call, its full
// input, and more lines of a long diff.

/** @import { Conversation } from '../store.js' */
/** @import { ToolBlock } from './launch.js' */

/**
 * @typedef {object} CallState
 * @property {'idle' | 'loading' | 'loaded' | 'failed'} state How far the whole call has been loaded.
 * @property {ToolBlock} [whole]
 * @property {string} [version] What the block looked like when the whole call was asked for.
 * @property {boolean} showsInput
 * @property {number} maxLines How many lines of each diff are drawn.
 */

/**
 * `load` is absent if the store has no more than the block.
 * @typedef {CallState & { load?: Action, toggleInput: Action, showMoreLines: Action }} Details
 */
/** @typedef {(event?: Event) => void} Action */

/** Each line of a diff is an element, so a very long one is drawn in steps. */
const FIRST_LINES = 400;
const MORE_LINES = 5000;

/** @type {CallState} */
const UNTOUCHED = { state: 'idle', showsInput: false, maxLines: FIRST_LINES };

export class CallDetails {
  /** @type {Map<string, CallState>} */
  #states;
  #blocks;
  #redraw;
  #holdPlace;

  /**
   * @param {Conversation} blocks
   * @param {() => void} redraw
   * @param {() => void} holdPlace Stops following the end, so that a block that grows does not scroll out of view.
   * @param {[string, CallState][]} [saved] From `save`.
   */
  constructor(blocks, redraw, holdPlace, saved) {
    this.#states = new Map(saved);
    this.#blocks = blocks;
    this.#redraw = redraw;
    this.#holdPlace = holdPlace;
  }

  /**
   * Returns what the user has asked for, without the content. Having no version, a call is loaded again when it is
   * shown.
   * @returns {[string, CallState][]}
   */
  save() {
    return [...this.#states].map(([id, { state, showsInput, maxLines }]) => [
      id,
      { state: state === 'idle' ? state : 'loaded', showsInput, maxLines },
    ]);
  }

  /**
   * Returns a call's state, which is a new object after each change. If the call has changed since it was loaded whole,
   * it is loaded again.
   * @param {ToolBlock} call
   */
  stateOf(call) {
    const { state, version } = this.#get(call);
    if (state === 'loaded' && version !== versionOf(call)) this.#load(call);
    return this.#get(call);
  }

  /**
   * @param {ToolBlock} [call] Absent for any other block, which has nothing more to show.
   * @returns {Details}
   */
  of(call) {
    if (!call) return { ...UNTOUCHED, toggleInput() {}, showMoreLines() {} };
    const known = this.#get(call);
    /** @type {(change: Partial<CallState>, loads: boolean) => Action} */
    const action = (change, loads) => (event) => {
      this.#holdPlace();
      if (!('showsInput' in change)) keepFocusInRow(event);
      this.#set(call, change);
      if (loads) this.#load(call);
    };
    const showsInput = !known.showsInput;
    return {
      ...known,
      load: this.#blocks.wholeCall && action({ maxLines: Math.max(known.maxLines, MORE_LINES) }, true),
      toggleInput: action({ showsInput }, showsInput && !known.whole && call.rawInput == null),
      showMoreLines: action({ maxLines: known.maxLines + MORE_LINES }, false),
    };
  }

  /**
   * Shows all of a call, for a text that was found in it but is not on the page. A second call does nothing.
   * @param {ToolBlock} call
   */
  showAll(call) {
    if (this.#get(call) !== UNTOUCHED) return;
    this.#set(call, { showsInput: call.preview?.type !== 'diff', maxLines: MORE_LINES });
    this.#load(call);
  }

  /** @param {ToolBlock} call */
  async #load(call) {
    if (!this.#blocks.wholeCall || this.#get(call).state === 'loading') return;
    this.#set(call, { state: 'loading', version: versionOf(call) });
    const whole = await this.#blocks.wholeCall(call.toolCallId).catch(() => undefined);
    this.#set(call, whole?.kind === 'tool' ? { state: 'loaded', whole } : { state: 'failed', whole: undefined });
  }

  /** @param {ToolBlock} call */
  #get(call) {
    return this.#states.get(call.toolCallId) ?? UNTOUCHED;
  }

  /**
   * @param {ToolBlock} call
   * @param {Partial<CallState>} change
   */
  #set(call, change) {
    this.#states.set(call.toolCallId, { ...this.#get(call), ...change });
    this.#redraw();
  }
}

/**
 * Returns a call with the parts that were loaded whole. Its status and its children stay those of the live block.
 * @param {ToolBlock} call
 * @param {CallState} state
 * @returns {ToolBlock}
 */
export function withWholeParts(call, { whole }) {
  if (!whole) return call;
  const { output = call.output, preview = call.preview, attachments = call.attachments, rawInput } = whole;
  return { ...call, output, preview, attachments, rawInput };
}

/** @param {ToolBlock} call */
function versionOf({ status, outputBytes, output, preview, attachments }) {
  const diffs = preview?.type === 'diff' ? preview.diffs.length : 0;
  return [status, outputBytes ?? output?.length, diffs, attachments?.length].join();
}

/**
 * The button that asks for more goes away when that has come, and would take the focus with it.
 * @param {Event} [event]
 */
function keepFocusInRow(event) {
  const button = /** @type {HTMLElement | undefined} */ (event?.currentTarget);
  const row = button?.closest('.row');
  if (!(row instanceof HTMLElement)) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
}
