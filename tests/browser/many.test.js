// Browser tests of sessions with many children: workflow cards and virtual lists.

import assert from 'node:assert/strict';
import { card, childPane, pageTest, waitForText, tab } from './support/shell.js';
import { newSession } from './support/transcripts.js';

pageTest(
  "a workflow's card is disabled until it has a child, and then has a control for each",
  async ({ home, page, open }) => {
    const root = newSession(home, 'Bring in the harvest');
    const call = root.call('Workflow', { script: 'pick(); press()' });
    await open();
    await waitForText(page.locator('.launch .opener[aria-disabled=true]'), 'Creating…');
    root.answer(call, 'Started.', {
      result: { status: 'async_launched', taskId: 'w1', runId: 'wf_1', summary: 'Harvest' },
    });
    for (const description of ['Pick', 'Press']) {
      root.child({ input: { description, prompt: `${description} them.` } }, { inWorkflowRun: true }, 'workflows/wf_1');
    }
    await waitForText(page.locator('.launch .heading'), '2 subagents');
    await card(page, 'Press').click();
    await waitForText(childPane(page, 'Press'), 'Press them.');
  },
);

pageTest('hundreds of children are windowed', async ({ home, page, open }) => {
  const root = newSession(home, 'Count every tree');
  for (let tree = 0; tree < 200; tree++) {
    const launch = root.launch(`Tree ${tree}.`);
    root.collect(launch, root.child(launch), 'Forty.');
  }
  await open();
  for (const name of ['Subagents', 'Timeline']) {
    await tab(page, name);
    const scroller = page.getByRole('group', { name });
    await waitForText(scroller, 'Tree 0.');
    await scroller.evaluate((element) => (element.scrollTop = element.scrollHeight));
    await waitForText(scroller, 'Tree 199.');
    assert.ok((await scroller.locator('.row').count()) < 100);
  }
});
