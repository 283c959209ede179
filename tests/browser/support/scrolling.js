// Helpers for tests of long lists: where the rows are on the screen, and which one has the focus.

import { waitForHidden, waitForRender } from './shell.js';

export function conversation(page, pane = '.primary') {
  return page.locator(`${pane} offshoot-conversation .scroller`);
}

/** Returns the first row that begins in the viewport, and how far down, once all rows have their content. */
export async function readingPlace(scroller) {
  await scroller.locator('.row').first().waitFor();
  await waitForRender(scroller.page());
  await waitForHidden(scroller.locator('.absent').first());
  await waitForRender(scroller.page());
  return scroller.evaluate((element) => {
    const offset = (row) => Math.round(row.getBoundingClientRect().top - element.getBoundingClientRect().top);
    const row = [...element.querySelectorAll('.row')].find((each) => offset(each) >= 0);
    return { index: Number(row.dataset.index), offset: offset(row) };
  });
}

export function distanceToEnd(scroller) {
  return scroller.evaluate((element) => Math.round(element.scrollHeight - element.clientHeight - element.scrollTop));
}

/** Returns the index of the row that has the focus, or `null`, and whether any of that row is in the viewport. */
export function focusedRow(scroller) {
  return scroller.evaluate((element) => {
    const row = element.querySelector('.row:focus-within');
    const box = row?.getBoundingClientRect();
    const view = element.getBoundingClientRect();
    return row && { index: Number(row.dataset.index), isInView: box.bottom > view.top && box.top < view.bottom };
  });
}

/** Adds finished children named "Tree 0.", "Tree 1." and so on. */
export function addChildren(root, count) {
  for (let tree = 0; tree < count; tree++) {
    const launch = root.launch(`Tree ${tree}.`);
    root.collect(launch, root.child(launch), `Forty pears on number ${tree}.`);
  }
}

/** Writes a file with a tool, as the harness records it. */
export function writeFile(agent, path) {
  const call = agent.call('Write', { file_path: path, content: 'pears\n' });
  agent.answer(call, 'Written.', { result: { type: 'create', filePath: path, content: 'pears\n' } });
}
