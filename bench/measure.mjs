// A benchmark of the web shell. It measures how soon the newest session in HOME appears, and how smoothly the lists
// scroll.
//
// Usage: node bench/measure.mjs BINARY HOME

import { resolve } from 'node:path';
import { launchBrowser } from '../tests/browser/support/browser.js';
import { startHost } from '../tests/browser/support/host.js';

const FRAMES = 300;
const PIXELS_PER_FRAME = 120;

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

async function measure(page, name, selector, open) {
  const began = await page.evaluate(() => Date.now());
  await open();
  const shown = await page.waitForFunction((selector) => {
    const list = document.querySelector(selector);
    return (list?.shadowRoot ?? list)?.querySelector('.row:not(.absent)') && Date.now();
  }, selector);
  const before = await cpuTime();
  const times = await page
    .locator(`${selector} .scroller`)
    .evaluate(scroll, { frames: FRAMES, pixels: PIXELS_PER_FRAME });
  const cpu = Number((((await cpuTime()) - before) / FRAMES).toFixed(1));
  const [median, p95, worst] = [0.5, 0.95, 1].map((share) => Number(times[Math.ceil(share * FRAMES) - 1].toFixed(1)));
  return [
    name,
    {
      'first content, ms': (await shown.jsonValue()) - began,
      'median frame, ms': median,
      p95,
      worst,
      'CPU a frame': cpu,
    },
  ];
}

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(120_000);
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable');
let host = await startHost(binary, home);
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
  host = await startHost(binary, home);
  results.push(await measure(page, 'deep link, new host', 'offshoot-conversation', () => page.goto(host.url + hash)));
  console.table(Object.fromEntries(results));
} finally {
  await Promise.all([browser.close(), host.stop()]);
}
