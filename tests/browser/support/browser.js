// Finds the browsers that are installed on this machine, and launches Chromium.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

function findBrowser(title, variable, names) {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env[variable] || onPath.find(existsSync);
  if (!found) throw new Error(`Install ${title}, or set ${variable} to its path.`);
  return found;
}

export function findChromium() {
  return findBrowser('Chromium', 'CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']);
}

export function findFirefox() {
  return findBrowser('Firefox', 'FIREFOX', ['firefox-esr', 'firefox']);
}

export function launchBrowser() {
  return chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
}
