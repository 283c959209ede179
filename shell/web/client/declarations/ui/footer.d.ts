/**
 * The line under a conversation. It rests on the status alone, so it stays on however long a child is quiet.
 * @param {Agent} agent
 * @param {ConnectionState} connection
 * @param {DrawContext} context
 */
export function footer(agent: Agent, connection: ConnectionState, { words, now }: DrawContext): import("./dom.js").View;
/**
 * @param {Agent} agent
 * @param {boolean} withReport
 * @param {Formatter} words
 */
export function missingTranscript({ report }: Agent, withReport: boolean, words: Formatter): import("./dom.js").View;
import type { Agent } from '../../types/model.js';
import type { ConnectionState } from '../stream.js';
import type { DrawContext } from './element.js';
import type { Formatter } from './formatter.js';
