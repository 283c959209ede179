// Applies the patches that change one block. The session and the block cache both use these rules.

/** @import { Block, Patch } from '../types/model.js' */
/** @typedef {Extract<Patch, { type: 'block' | 'text' | 'textUpdate' | 'output' | 'toolUpdate' }>} BlockPatch */

const BLOCK_PATCH_TYPES = new Set(['block', 'text', 'textUpdate', 'output', 'toolUpdate']);

/**
 * @param {Patch} patch
 * @returns {patch is BlockPatch}
 */
export function isBlockPatch(patch) {
  return BLOCK_PATCH_TYPES.has(patch.type);
}

/**
 * Returns the block that results from a patch, or `undefined` if the patch needs another kind of block than `block`.
 * @param {Block | undefined} block The block at the patch's index, if there is one.
 * @param {BlockPatch} patch
 * @returns {Block | undefined}
 */
export function patchedBlock(block, patch) {
  if (patch.type === 'block') return patch.block;
  if (patch.type === 'text')
    return block && 'text' in block ? { ...block, text: block.text + patch.append } : undefined;
  if (patch.type === 'textUpdate') {
    if (block?.kind !== 'user' && block?.kind !== 'assistant' && block?.kind !== 'thought') return undefined;
    const attachments = [...(block.attachments ?? []), ...patch.attachments];
    return { ...block, text: block.text + patch.append, attachments };
  }
  if (block?.kind !== 'tool') return undefined;
  if (patch.type === 'output') return { ...block, output: (block.output ?? '') + patch.append };
  if (patch.block.kind !== 'tool') return undefined;
  const next = { ...patch.block, ...keptFields(block, patch.keep) };
  if (patch.retract) next.output = next.output?.slice(0, -patch.retract.length);
  if (patch.append) next.output = (next.output ?? '') + patch.append;
  if (patch.attachments) next.attachments = [...(next.attachments ?? []), ...patch.attachments];
  if (patch.diffs) {
    if (next.preview?.type !== 'diff') return undefined;
    next.preview = { ...next.preview, diffs: [...next.preview.diffs, ...patch.diffs] };
  }
  return next;
}

/**
 * Returns those fields of an agent or a tool call that a patch has left out because they keep their values.
 * @param {Record<string, any>} known
 * @param {string[]} [keys]
 * @returns {{}}
 */
export function keptFields(known, keys = []) {
  /** @type {Record<string, unknown>} */
  const kept = {};
  for (const key of keys) if (key !== '__proto__' && Object.hasOwn(known, key)) kept[key] = known[key];
  return kept;
}
