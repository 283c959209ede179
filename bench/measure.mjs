// A benchmark of the web shell. It measures how soon the newest session in HOME appears, and how smoothly the lists
// scroll. Then it compares how soon that session appears from the cache with how soon a small one does.
//
// Usage: node bench/measure.mjs BINARY HOME

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { launchBrowser } from '../tests/browser/support/browser.js';
import { startHost } from '../tests/browser/support/host.js';
import { newSession } from '../tests/browser/support/transcripts.js';

const FRAMES = 300;
const PIXELS_PER_FRAME = 120;
const OPENINGS = 7;
const SMALL_SESSION_TURNS = 20;

const [binary, home] = process.argv.slice(2, 4).map((path) => resolve(path));
if (!home) {
  console.error('usage: node bench/measure.mjs BINARY HOME');
  process.exit(2);
}

/** Runs in the page. Scrolls the list towards its other end, and returns the times between frames. */
async function scroll(element, { frames, pixels }) {
  const step = element.scrollTop > 0 ? -pixels : pixels;
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < frames;) {
    element.scrollTop += step;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times.sort((a, b) => a - b);
}

/** Returns the CPU time of the page's main thread in milliseconds. Other load on the machine affects it little. */
async function cpuTime() {
  const { metrics } = await devtools.send('Performance.getMetrics');
  return metrics.find(({ name }) => name === 'ThreadTime').value * 1000;
}

/** Returns the milliseconds from `open` until the list has a row. */
async function timeFirstContent(page, selector, open) {
  const began = await page.evaluate(() => Date.now());
  await open();
  const shown = await page.waitForFunction((selector) => {
    const list = document.querySelector(selector);
    return (list?.shadowRoot ?? list)?.querySelector('.row:not(.absent)') && Date.now();
  }, selector);
  return (await shown.jsonValue()) - began;
}

async function measure(page, name, selector, open) {
  const firstContent = await timeFirstContent(page, selector, open);
  const before = await cpuTime();
  const times = await page
    .locator(`${selector} .scroller`)
    .evaluate(scroll, { frames: FRAMES, pixels: PIXELS_PER_FRAME });
  const cpu = Number((((await cpuTime()) - before) / FRAMES).toFixed(1));
  const [median, p95, worst] = [0.5, 0.95, 1].map((share) => Number(times[Math.ceil(share * FRAMES) - 1].toFixed(1)));
  return [
    name,
    {
      'first content, ms': firstContent,
      'median frame, ms': median,
      p95,
      worst,
      'CPU a frame': cpu,
    },
  ];
}

/** Opens a session's link on a new host, and returns the time until its first content. */
async function timeOnNewHost(page, { home, hash }) {
  const host = await startHost(binary, home, 0, withCache);
  try {
    return await timeFirstContent(page, 'offshoot-conversation', () => page.goto(host.url + hash));
  } finally {
    await page.goto('about:blank');
    await host.stop();
  }
}

/** The sessions take turns, so that other load on the machine affects both alike. The first round fills the cache. */
async function compareCached(page, sessions) {
  const times = sessions.map(() => []);
  for (let round = 0; round <= OPENINGS; round++) {
    for (const [index, session] of sessions.entries()) times[index].push(await timeOnNewHost(page, session));
  }
  return sessions.map(({ name }, index) => {
    const [first, ...later] = times[index];
    later.sort((a, b) => a - b);
    return [name, { 'first opening, ms': first, 'median of later ones': later[OPENINGS >> 1], best: later[0] }];
  });
}

function writeSmallSession(home) {
  const session = newSession(home, 'Check the orchard').finish('Checked');
  for (let turn = 1; turn < SMALL_SESSION_TURNS; turn++) session.prompt(`Check row ${turn}`).finish('Checked');
  return { name: 'a small session', home, hash: `#/session/${session.id}` };
}

const scratch = mkdtempSync(join(tmpdir(), 'offshoot-bench-'));
const withoutCache = { OFFSHOOT_CACHE: 'off' };
const withCache = { XDG_CACHE_HOME: join(scratch, 'cache'), LOCALAPPDATA: join(scratch, 'cache') };
const small = writeSmallSession(join(scratch, 'home'));
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(120_000);
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable');
let host = await startHost(binary, home, 0, withoutCache);
try {
  const tab = (place) => () => page.evaluate((place) => document.querySelectorAll('.tabs a')[place].click(), place);
  const openNewest = async () => {
    await page.goto(host.url);
    await page.locator('.sidebar a.session').first().click();
  };
  const results = [
    await measure(page, 'from the start page, new host', 'offshoot-conversation', openNewest),
    await measure(page, 'subagents', 'shell-panel', tab(1)),
    await measure(page, 'timeline', 'shell-timeline', tab(2)),
  ];
  const { hash } = new URL(
    await page
      .locator('.tabs a')
      .first()
      .evaluate((link) => link.href),
  );
  await page.goto('about:blank');
  await host.stop();
  host = await startHost(binary, home, 0, withoutCache);
  results.push(await measure(page, 'deep link, new host', 'offshoot-conversation', () => page.goto(host.url + hash)));
  console.table(Object.fromEntries(results));
  await page.goto('about:blank');
  await host.stop();
  console.table(Object.fromEntries(await compareCached(page, [{ name: 'the newest session', home, hash }, small])));
} finally {
  await Promise.all([browser.close(), host.stop()]);
  rmSync(scratch, { recursive: true });
}
