// Browser tests of diffs and their counts, and of loading what the host has cut.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { proxiedSession } from './support/acp.js';
import { assertAccessible, pageTest, waitForHidden, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** Lines of 50 bytes each, with their line breaks. */
const numbered = (word, count) =>
  Array.from({ length: count }, (_, index) => `${word} ${index}`.padEnd(49, '.') + '\n').join('');
const call = (page, subject) => page.locator('[data-kind=tool]', { hasText: subject });
const counts = (block) => block.locator('.fold .figure').allTextContents();
const path = (name) => `/work/orchard/${name}`;

/** An edit that only adds lines, between kept lines that are beyond the host's cut. */
function longEdit(root) {
  const [start, end] = [numbered('start', 20), numbered('end', 20)];
  const edit = {
    file_path: path('pears.txt'),
    old_string: start + end,
    new_string: start + numbered('new', 201) + end,
  };
  return root.answer(root.call('Edit', edit), 'ok');
}

pageTest('a long edit has true counts, says what is cut, and loads whole', async ({ home, page, open }) => {
  const root = newSession(home, 'Count the pears').say('Starting');
  await open();
  await waitForText(page.locator('[data-kind=assistant]'), 'Starting');
  longEdit(root);
  const edit = call(page, 'pears.txt');
  // The edit arrives first as a patch, and after the reload in a page of blocks.
  for (const arrive of [() => {}, () => page.reload()]) {
    await arrive();
    await waitForText(edit, '+201');
    assert.deepEqual(await counts(edit), ['+201', '−0']);
  }
  await edit.locator('.fold').click();
  await edit.locator('ins').first().waitFor();
  await waitForText(edit.locator('.cut'), `${201 - (await edit.locator('ins').count())} more changed lines`);
  await assertAccessible(page);
  await edit.getByRole('button', { name: 'Show all' }).press('Enter');
  await waitForHidden(edit.locator('.cut'));
  const lines = await Promise.all(['ins', 'del', 'pre > span'].map((tag) => edit.locator(`.diff ${tag}`).count()));
  assert.deepEqual(lines, [201, 0, 6]);
  assert.equal(await page.locator('.row:focus').count(), 1);
});

pageTest('each form of change has its true count, or none', async ({ home, page, open }) => {
  const root = newSession(home, 'Rename the pears');
  const change = (name, file, input, ...answer) =>
    root.answer(root.call(name, { file_path: path(file), ...input }), ...answer);
  const hunk = (at) => ({ oldStart: at, oldLines: 1, newStart: at, newLines: 1, lines: ['-a pear', '+a plum'] });
  const stated = { result: { structuredPatch: [hunk(7), hunk(40)] } };
  const rename = { old_string: 'pear', new_string: 'plum' };
  change('Edit', 'stated.txt', { ...rename, replace_all: true }, 'ok', stated);
  change('MultiEdit', 'several.txt', { edits: [rename, rename] }, 'ok', stated);
  change('Edit', 'every.txt', { ...rename, replace_all: true }, 'ok');
  change('Write', 'created.txt', { content: numbered('row', 300) }, 'File created successfully');
  change('Write', 'replaced.txt', { content: 'one\n' }, 'The file replaced.txt has been updated.');
  change('Edit', 'refused.txt', rename, 'No match', { failed: true });
  await open();
  await call(page, 'refused.txt').waitFor();
  const found = {};
  for (const name of ['stated', 'several', 'every', 'created', 'replaced', 'refused'])
    found[name] = (await counts(call(page, `${name}.txt`))).join(' ');
  assert.deepEqual(found, {
    stated: '+2 −2',
    several: '+2 −2',
    every: '',
    created: '+300 −0',
    replaced: '',
    refused: '',
  });
  const numbers = await call(page, 'stated.txt')
    .locator('ins')
    .evaluateAll((lines) => lines.map((line) => parseInt(line.dataset.gutter)));
  assert.deepEqual(numbers, [7, 40]);
  assert.equal(await call(page, 'several.txt').locator('.diff').count(), 1);
  await waitForText(call(page, 'every.txt'), 'Every occurrence is replaced');
  await waitForText(call(page, 'replaced.txt'), 'The earlier content was not recorded');
});

pageTest('an exported page has the counts and every line', async ({ home, page, allowUrl }) => {
  const root = longEdit(newSession(home, 'Count the pears'));
  root.answer(root.call('Write', { file_path: path('plums.txt'), content: numbered('row', 450) }), 'File created');
  const file = join(home, 'run.html');
  execFileSync(process.env.OFFSHOOT, ['export', root.id, '-o', file], { env: { HOME: home, USERPROFILE: home } });
  allowUrl(pathToFileURL(file).href);
  await page.goto(pathToFileURL(file).href);
  const write = call(page, 'plums.txt');
  await write.locator('.fold').click();
  assert.deepEqual(await counts(call(page, 'pears.txt')), ['+201', '−0']);
  await waitForText(write.locator('.cut'), '50 more lines are not shown');
  await write.getByRole('button', { name: 'Show more' }).click();
  await waitForText(write.locator('ins'), 'row 449');
});

pageTest('the page compares texts only if they are whole', async ({ home, page, open }) => {
  newSession(home, 'Count the pears');
  await open();
  const diffs = [
    { oldText: 'a\nb', newText: 'a\nc\nd' },
    { patch: '-old\n+new\n@@ fn main\n--- a comment\n' },
    { oldText: 'a\nb', newText: 'a…', omittedBytes: 9000 },
    { oldText: 'a\nb', newText: `${'a'.repeat(8192)}…` },
  ];
  const found = await page.evaluate(async (diffs) => {
    const { changesOf } = await import('/client/ui/diff-lines.js');
    return diffs.map(changesOf).map(({ counts, lines }) => counts ?? lines.some(({ sign }) => /[-+]/.test(sign)));
  }, diffs);
  assert.deepEqual(found, [{ added: 2, removed: 1 }, { added: 1, removed: 2 }, false, false]);
});

pageTest('long output says how much is missing, and the full input can be read', async ({ home, page, open }) => {
  const root = newSession(home, 'Count the pears');
  root.answer(root.call('Grep', { pattern: 'pear', glob: '*.basket' }), numbered('hit', 1000));
  await open();
  const grep = call(page, 'Grep');
  await grep.locator('.fold').click();
  await waitForText(grep.locator('.cut'), '41.8 kB more is not shown');
  await grep.getByRole('button', { name: 'Show all' }).click();
  await waitForHidden(grep.locator('.cut'));
  assert.equal(await grep.locator('.output').textContent(), numbered('hit', 1000));
  await grep.getByRole('button', { name: 'Full input' }).click();
  await waitForText(grep.locator('.raw dd'), '*.basket');
  await assertAccessible(page);
});

pageTest('a link to a text in the cut part loads that part', async ({ home, page, open }) => {
  const root = newSession(home, 'Count the pears');
  root.answer(root.call('Bash', { command: 'count' }), `${numbered('hit', 1000)}the quince`);
  await open(`#/session/${root.id}?block=1&q=quince`);
  await waitForText(page.locator('.output'), 'the quince');
});

pageTest(
  'output that cannot be read again says so',
  async ({ home, page, open }) => {
    const root = newSession(home, 'Count the pears');
    root.answer(root.call('Bash', { command: 'count' }), numbered('hit', 1000));
    await open();
    await call(page, 'count').locator('.fold').click();
    await page.route('**/calls/*', (route) => route.abort(), { times: 1 });
    await page.getByRole('button', { name: 'Show all' }).click();
    await waitForText(page.locator('.cut'), 'The rest could not be loaded');
    rmSync(root.path);
    await page.locator('.cut').getByRole('button', { name: 'Try again' }).click();
    await waitForText(page.locator('.cut'), '41.8 kB more is not shown. It was not kept.');
  },
  { expectedInConsole: /Failed to load resource/ },
);

pageTest(
  'the output of a running call in no file loads whole, and follows its end',
  async ({ t, home, page, open }) => {
    await open();
    const chat = proxiedSession(t, home, 'chat');
    chat.prompt([{ type: 'text', text: 'Build it' }]);
    const update = (sessionUpdate, status, count) => {
      const content = [{ type: 'content', content: { type: 'text', text: numbered('step', count) } }];
      chat.update({ sessionUpdate, toolCallId: 'c1', title: 'make', kind: 'execute', status, content });
    };
    update('tool_call', 'in_progress', 300);
    await page
      .getByRole('link', { name: /Build it/ })
      .first()
      .click();
    await call(page, 'make').locator('.fold').click();
    await waitForText(page.locator('.cut'), 'The rest is not shown');
    await page.getByRole('button', { name: 'Show all' }).click();
    await waitForText(page.locator('.output'), 'step 299');
    update('tool_call_update', 'completed', 600);
    await waitForText(page.locator('.output'), 'step 599');
    await waitForHidden(page.locator('.cut'));
  },
);

pageTest('a docstring that a diff shows in part does not colour the code after it', async ({ home, page, open }) => {
  const root = newSession(home, 'Mend the counter');
  const edit = (name, before, after) =>
    root.answer(root.call('Edit', { file_path: path(name), old_string: before, new_string: after }), 'ok');
  edit('end.py', '    The count\n    """\n    return 40\n', '    The count\n    """\n    return 41\n');
  edit('start.py', '"""Old\n"""\nsize = 42\n', '"""New\n"""\nsize = 42\n');
  await open();
  for (const number of ['40', '41', '42']) await waitForText(page.locator('.diff .ink-yellow'), number);
});
