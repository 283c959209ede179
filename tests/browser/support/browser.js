// Finds and launches the Chromium that is installed on this machine.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM || onPath.find(existsSync);
  if (!found) throw new Error('Install Chromium, or set CHROMIUM to its path.');
  return found;
}

export function launchBrowser() {
  return chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
}
