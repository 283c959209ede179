// Finds the tool call with which an agent changed a file.

/** @import { Block } from '../../types/model.js' */
/** @import { Conversation } from '../store.js' */

const CHANGING_KINDS = new Set(['edit', 'delete', 'move']);

/**
 * Returns the index of an agent's last call that changed a file.
 * @param {Conversation} blocks
 * @param {string} path As the session lists it.
 * @param {{ session?: string | null, agent?: string | null }} folders The working directories.
 */
export async function findEdit(blocks, path, folders) {
  const wanted = absolute(path, folders.session);
  const isEdit = (/** @type {Block | undefined} */ block) =>
    changedPaths(block).some((changed) => absolute(changed, folders.agent ?? folders.session) === wanted);
  if (blocks.findLast) return blocks.findLast(isEdit);
  for (let index = (blocks.count() ?? 0) - 1; index >= 0; index--) if (isEdit(blocks.at(index))) return index;
}

/** @param {Block | undefined} block */
function changedPaths(block) {
  if (block?.kind !== 'tool' || block.status === 'failed') return [];
  const { preview, locations = [], toolKind } = block;
  const diffs = preview?.type === 'diff' ? preview.diffs : [];
  const paths = diffs.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [path]));
  if (!CHANGING_KINDS.has(toolKind ?? '')) return paths;
  return [...paths, ...locations.map(({ path }) => path), ...(preview?.type === 'path' ? [preview.path] : [])];
}

/**
 * Spells a path in one way, for comparing.
 * @param {string} path
 * @param {string | null | undefined} folder
 */
function absolute(path, folder) {
  const isAbsolute = /^(?:[\\/]|[a-z]:)/i.test(path);
  const segments = [];
  for (const segment of (isAbsolute || !folder ? path : `${folder}/${path}`).split(/[\\/]/)) {
    if (segment === '..') segments.pop();
    else if (segment && segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}
