// Says which text of a block is Markdown, so that it can be parsed before the block is drawn.

/** @import { Block } from '../../types/model.js' */
import { textBesideAttachments } from '../ui/attachments.js';

/**
 * `shell/src/export/trees.rs` must choose the same text.
 * @param {Block} block
 */
export function markdownOf(block) {
  if (block.kind === 'plan') return block.markdown;
  if (block.kind === 'thought') return block.text;
  if (block.kind === 'assistant') return textBesideAttachments(block.text, block.attachments);
}
