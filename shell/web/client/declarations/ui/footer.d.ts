/**
 * The line under a conversation. It rests on the status alone, so it stays on however long a child is quiet.
 * @param {Agent} agent
 * @param {ConnectionState} connection
 * @param {Scene} scene
 */
export function footer(agent: Agent, connection: ConnectionState, { words, now }: Scene): import("./dom.js").View;
/**
 * @param {Agent} agent
 * @param {boolean} withReport
 * @param {Words} words
 */
export function missingTranscript({ report }: Agent, withReport: boolean, words: Words): import("./dom.js").View;
import type { Agent } from '../../types/model.js';
import type { ConnectionState } from '../stream.js';
import type { Scene } from './element.js';
import type { Words } from './words.js';
