/**
 * Renders the status line. It depends on the agent's status and not on recent output, so a running child keeps its
 * indicator during a long silence. If the connection is lost, the line shows that instead of the status. The
 * line ends with the agent's tokens and cost, its context window's use and its mode, as far as they are known.
 * @param {Agent} agent
 * @param {ConnectionState} connection
 * @param {DrawContext} context
 */
export function footer(agent: Agent, connection: ConnectionState, context: DrawContext): import("./dom.js").View;
/**
 * @param {Agent} agent
 * @param {boolean} withReport
 * @param {DrawContext} context
 */
export function missingTranscript({ report }: Agent, withReport: boolean, { words, markup }: DrawContext): import("./dom.js").View;
import type { Agent } from '../../types/model.js';
import type { ConnectionState } from '../stream.js';
import type { DrawContext } from './element.js';
