// Tests of text that is not Markdown: a user's prompts, and text with terminal escape sequences.

import assert from 'node:assert/strict';
import { card, childPane, pageTest } from './support/shell.js';
import { newSession } from './support/transcripts.js';

pageTest('a prompt is shown as it was typed, to a child too', async ({ home, page, open }) => {
  const typed = 'Delete **/*.tmp in C:\\work\\.cache\n\n- old\n+ new\n    # kept  <b>\nSee http://127.0.0.1/a_(b).';
  const session = newSession(home, typed);
  session.child(session.launch('Clean up', { prompt: typed }));
  await open(`#/session/${session.id}`);
  const prompt = page.locator('[data-kind=user] .typed');
  assert.equal(await prompt.innerText(), typed);
  assert.equal(await prompt.getByRole('link').getAttribute('href'), 'http://127.0.0.1/a_(b)');
  await card(page, 'Clean up').click();
  assert.equal(await childPane(page).locator('[data-kind=user] .typed').innerText(), typed);
});
