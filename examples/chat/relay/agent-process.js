// Runs the agent, and keeps a log of everything that it and the page have sent. A page that is reloaded reads the log.

/** @import { LogEntry } from '../src/protocol.js' */
import { EventEmitter } from 'node:events';
import spawn from 'cross-spawn';
import split from 'split2';

/** Emits `entry` for each new entry of its log. */
export class AgentProcess extends EventEmitter {
  /** @type {LogEntry[]} */
  log = [];
  #child;

  /**
   * @param {string[]} command
   * @param {string} cwd
   */
  constructor([program, ...args], cwd) {
    super();
    const child = spawn(program, args, { cwd, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#child = child;
    let failure = '';
    child.on('error', (error) => (failure = `Cannot start the agent: ${error.message}`));
    child.on('close', (status, signal) => {
      const reason = failure || `The agent has exited (${signal ?? `status ${status}`}).`;
      console.error(reason);
      this.#append({ type: 'exit', at: Date.now(), reason });
    });
    // A write fails only if the agent has gone, and `close` reports that.
    child.stdin?.on('error', () => {});
    // `readline` would not do, because newer releases of Node also end a line at U+2028, which JSON text may contain.
    child.stdout?.pipe(split()).on('data', (line) => this.#appendMessage('agent', line));
  }

  /** @param {string} message JSON text. Line breaks in it can only be white space, and ACP allows none. */
  send(message) {
    if (!this.#child.stdin?.writable) return;
    const line = message.replace(/[\r\n]/g, ' ');
    this.#child.stdin.write(`${line}\n`);
    this.#appendMessage('client', line);
  }

  stop() {
    this.#child.kill();
  }

  /**
   * @param {'agent' | 'client'} from
   * @param {string} line
   */
  #appendMessage(from, line) {
    this.#append({ type: 'message', at: Date.now(), from, line });
  }

  /** @param {LogEntry} entry */
  #append(entry) {
    this.log.push(entry);
    this.emit('entry', entry);
  }
}
