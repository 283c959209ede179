/**
 * Returns the index of an agent's last call that changed a file.
 * @param {Conversation} blocks
 * @param {string} path As the session lists it.
 * @param {{ session?: string | null, agent?: string | null }} folders The working directories.
 */
export function findEdit(blocks: Conversation, path: string, folders: {
    session?: string | null;
    agent?: string | null;
}): Promise<number | undefined>;
import type { Conversation } from '../store.js';
