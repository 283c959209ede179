// Starts `offshoot serve`, or another program, with a temporary home directory.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/**
 * Starts a program with `home` as its home directory and a minimal environment, and waits for its first output line.
 */
export async function start(program, args, home, variables = {}) {
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, LANG: 'en_US.UTF-8', ...variables };
  const child = spawn(program, args, { env });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (typeof line !== 'string') throw new Error(`${program} ended with status ${line}: ${errors}`);
  const stop = () => {
    child.kill();
    return exited;
  };
  return { line, stop, signal: (name) => child.kill(name) };
}

export async function startHost(binary, home, port = 0, variables = {}) {
  const args = ['serve', '--port', String(port), '--exit-with-stdin'];
  const { line, stop, signal } = await start(binary, args, home, variables);
  return { url: line, port: Number(new URL(line).port), stop, signal };
}
