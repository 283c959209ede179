// Tests of text that is not Markdown: a user's prompts, and text with terminal escape sequences.

import assert from 'node:assert/strict';
import { assertAccessible, card, childPane, pageTest, tab } from './support/shell.js';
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

pageTest('no view shows an escape sequence', async ({ home, page, open }) => {
  const noisy = (word) => `\x1b[?25l\x1b]0;title\x07\x1b[1;38;5;196m${word}\x1b[0m\x1b(B\x1b[3`;
  const session = newSession(home, noisy('Survey')).think(noisy('Hmm')).say(noisy('Reply'));
  session.prompt(`<local-command-stdout>${noisy('Compacted')}\n</local-command-stdout>`);
  const launch = session.launch(noisy('Count'));
  session.collect(launch, session.child(launch), noisy('Forty'));
  await open(`#/session/${session.id}`);
  const views = { Conversation: 'Compacted', Subagents: 'Forty', Timeline: 'Count' };
  for (const [view, word] of Object.entries(views)) {
    await tab(page, view);
    await page.getByRole('main').getByText(word).first().waitFor();
    const shown = `${await page.title()} ${await page.locator('body').ariaSnapshot()}`;
    assert.doesNotMatch(shown, /\[\??\d+[;lm]|0;title|\(B|x1b/);
  }
});

pageTest("a command's output has its colours, and the last state of redrawn lines", async ({ home, page, open }) => {
  const output = [
    '\x1b[32mok\x1b[39m \x1b[38;2;255;0;0;1mfailed\x1b[m \x1b[30;43m WARN \x1b[0m\r',
    '10%\r50%\r\x1b[2K100%',
    'one: waiting\ntwo: waiting\n\x1b[2A\x1b[Kone: done\n\x1b[Ktwo: done',
    'typo\b\bpe \x1b]8;;http://127.0.0.1/\x1b\\link\x1b]8;;\x1b\\ \x1b[38;5',
  ];
  const session = newSession(home, 'Run the tests');
  session.answer(session.call('Bash', { command: 'make \x1b]; hidden\x07' }), output.join('\n'));
  await open(`#/session/${session.id}`);
  await page.getByRole('button', { name: 'make' }).click();
  const shown = page.locator('.output');
  assert.equal(await shown.textContent(), 'ok failed  WARN \n100%\none: done\ntwo: done\ntype link ');
  assert.deepEqual(await shown.locator('.ink-green, .ink-red.ink-bold').allTextContents(), ['ok', 'failed']);
  assert.match(await page.locator('.input').textContent(), /; hidden/, 'no part of a command is hidden');
  await assertAccessible(page);
});
