// Turns what a test has just written into history, which the host takes for sessions that have long been silent.

import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJson } from './transcripts.js';

/** Moves all records and file times of the home's transcripts this many hours into the past. */
export function ageHome(home, hours) {
  const earlier = (time) => new Date(new Date(time).getTime() - hours * 3_600_000);
  for (const name of readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.jsonl'))) {
    const path = join(home, name);
    const records = readFileSync(path, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const record of records) record.timestamp = earlier(record.timestamp);
    writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    utimesSync(path, records.at(-1).timestamp, records.at(-1).timestamp);
  }
}

/** Records that the session's harness is still running, by naming this process as the harness's. Linux only. */
export function keepAlive(home, session) {
  const { pid } = process;
  const procStart = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ')[19];
  writeJson(join(home, `.claude/sessions/${pid}.json`), { pid, procStart, sessionId: session.id });
}
