// An OpenCode plugin that passes the events of each session and its subagents to a command, as a hook would. OpenCode
// never waits for the command, except for a moment when it exits.

import { spawn, spawnSync } from 'node:child_process';

/** @typedef {{ id: string, parentID?: string }} SessionInfo */
/** @typedef {{ type: string, properties: Record<string, any> }} BusEvent */

// The installer fills in these two lists.
/** @type {string[]} */
const COMMAND = [];
/** @type {string[]} */
const EVENTS = [];

/** Events are collected for this long, so that streaming text does not start a process for each word. */
const BATCH_MILLISECONDS = 100;
/** A command that is killed loses its events, so it gets enough time for a loaded machine. */
const TIMEOUT_MILLISECONDS = 10000;
/** OpenCode waits for the command when it exits. */
const EXIT_TIMEOUT_MILLISECONDS = 2000;

/** @type {Map<string, SessionInfo>} */
const sessions = new Map();
/** The events that have not been sent, by their root session. @type {Map<string, BusEvent[]>} */
const batches = new Map();
/** The root sessions that have worked in this process. @type {Set<string>} */
const roots = new Set();
let isSending = false;

/**
 * The ids of a session's ancestors and of the session itself, from the root down.
 * @param {string} id
 */
function lineage(id) {
  const ids = [id];
  for (let parent; (parent = sessions.get(ids[0])?.parentID) && !ids.includes(parent);) ids.unshift(parent);
  return ids;
}

/** @param {BusEvent} event */
function add({ type, properties }) {
  const isSession = type === 'session.created' || type === 'session.updated';
  const id = isSession ? properties.info.id : (properties.sessionID ?? (properties.info ?? properties.part).sessionID);
  if (isSession) sessions.set(id, properties.info);
  const ids = lineage(id);
  if (type === 'session.status') roots.add(ids[0]);
  const batch = batches.get(ids[0]) ?? [];
  batches.set(ids[0], batch);
  // Each batch describes its sessions, so that a listener which has just started can place them in the tree.
  for (const info of ids.map((ancestor) => sessions.get(ancestor))) {
    if (info && info !== properties.info && !batch.some((event) => event.properties.info === info)) {
      batch.push({ type: 'session.updated', properties: { info } });
    }
  }
  // OpenCode goes on changing a message or a part after its event, so that is copied. A prompt's diffs can be large.
  const summary = properties.info?.summary?.diffs ? { info: { ...properties.info, summary: {} } } : {};
  batch.push({ type, properties: isSession ? properties : structuredClone({ ...properties, ...summary }) });
}

/**
 * Removes a root's batch, and returns the payload for it.
 * @param {string} root
 * @param {boolean} exited
 */
function takePayload(root, exited) {
  const events = batches.get(root) ?? [];
  batches.delete(root);
  return JSON.stringify({ opencodeSession: root, events, exited });
}

/** Sends one batch at a time, so that they arrive in order. */
async function sendBatches() {
  isSending = true;
  await new Promise((resolve) => setTimeout(resolve, BATCH_MILLISECONDS).unref());
  for (const root of [...batches.keys()]) {
    await new Promise((resolve) => {
      const payload = takePayload(root, false);
      const stdio = /** @type {['pipe', 'ignore', 'ignore']} */ (['pipe', 'ignore', 'ignore']);
      const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio, windowsHide: true, timeout: TIMEOUT_MILLISECONDS });
      child.on('error', resolve).on('exit', resolve);
      child.stdin.on('error', () => {}).end(payload);
    }).catch(() => {});
  }
  isSending = false;
  if (batches.size > 0) void sendBatches();
}

process.once('exit', () => {
  for (const root of new Set([...roots, ...batches.keys()])) {
    const input = takePayload(root, roots.has(root));
    spawnSync(COMMAND[0], COMMAND.slice(1), { input, windowsHide: true, timeout: EXIT_TIMEOUT_MILLISECONDS });
  }
});

export const ForwardEvents = async () => ({
  /** @param {{ event: BusEvent }} input */
  event: async ({ event }) => {
    try {
      if (!EVENTS.includes(event.type)) return;
      add(event);
      if (!isSending) void sendBatches();
    } catch {
      // An event of a shape that this plugin does not know must not disturb OpenCode.
    }
  },
});
