// Browser tests of the conversation view: each kind of block, text that looks like HTML, and long conversations.

import assert from 'node:assert/strict';
import {
  assertAccessible,
  card,
  childPane,
  waitForHidden,
  pageTest,
  waitForText,
  waitForRender,
  tab,
} from './support/shell.js';
import { newSession } from './support/transcripts.js';

pageTest('Markdown, thoughts, calls, diffs and plans', async ({ home, page, open }) => {
  const root = newSession(home, 'Fix the count').think('The loop starts at one.\n\nThat skips a tree.');
  const todos = [
    { content: 'Find it', status: 'completed' },
    { content: 'Fix it', status: 'in_progress' },
  ];
  root.answer(root.call('TodoWrite', { todos }), 'ok');
  root.answer(root.call('Bash', { command: 'make count' }), '39 of 40');
  const edit = { file_path: '/work/orchard/count.py', old_string: 'a\nfrom 1\nz', new_string: 'a\nfrom 0\nz' };
  root.answer(root.call('Edit', edit), 'ok');
  root.finish(
    '## Result\n1. one `x_y`\n   - *inner*\n2. snake_case_name\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n```py\n# **raw**\n```',
  );
  await open();
  const conversation = page.locator('offshoot-conversation');
  await waitForText(conversation.getByRole('heading'), 'Result');
  const texts = (selector) => conversation.locator(selector).allTextContents();
  assert.deepEqual(await texts('ol ul em, .prose em'), ['inner']);
  assert.deepEqual(await texts('td, .prose pre'), ['1', '2', '# **raw**']);
  assert.deepEqual(await texts('.diff :is(del, ins)'), ['from 1', 'from 0']);
  await waitForText(conversation.locator('[data-kind=plan]'), '1 of 2 done');
  assert.deepEqual(await texts('[data-kind=thought] .prose, .output'), []);
  await page.getByRole('button', { name: 'Thought' }).click();
  await page.getByRole('button', { name: 'make count' }).click();
  await waitForText(conversation.locator('[data-kind=thought] p'), 'That skips a tree.');
  await waitForText(conversation.locator('.output'), '39 of 40');
  await assertAccessible(page);
});

pageTest('hostile text stays text in every view', async ({ home, page, open }) => {
  const markup = '<img src=x onerror=window.ran=1><script>window.ran=1</script><style>*{display:none}</style>';
  const links = `[a](javascript:window.ran=1) [b](data:text/html,x) ![c](http://127.0.0.1:9/c.png) [d](//127.0.0.1:9)`;
  const root = newSession(home, markup, '/work/<b onclick=x>').think(markup).say(`${markup}\n\n${links}`);
  root.answer(root.call(markup, { command: markup }), markup);
  root.answer(root.call('Write', { file_path: markup, content: markup }), markup);
  for (const mark of ['> ', '- ', '**a ', '[', '`a``', '[a](']) root.say(mark.repeat(1000));
  const launch = root.launch(markup, { subagent_type: markup });
  root.collect(launch, root.child(launch), markup);
  const requested = [];
  page.on('request', (request) => requested.push(new URL(request.url())));
  const { port } = await open();
  await card(page, 'onerror').click();
  await waitForText(childPane(page).locator('.prose'), markup);
  while (await page.locator('.fold[aria-expanded=false]').count()) {
    await page.locator('.fold[aria-expanded=false]').first().click();
    await waitForRender(page);
  }
  assert.deepEqual(await page.locator('.prose a').evaluateAll((all) => all.map((a) => [a.href, a.rel])), [
    ['http://127.0.0.1:9/c.png', 'noopener noreferrer'],
  ]);
  for (const name of ['Conversation', 'Subagents', 'Timeline']) {
    await tab(page, name);
    await waitForText(page.locator('.primary .body .opener'), markup.slice(0, 60));
    assert.equal(await page.locator('#app').locator('script, style, img:not([src="/icon.svg"]), [onclick]').count(), 0);
  }
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.deepEqual(
    requested.filter((url) => url.port !== String(port) || url.pathname === '/x'),
    [],
  );
});

pageTest(
  'a long conversation is paged, follows its end, and holds still for a reader',
  async ({ home, page, open }) => {
    const root = newSession(home, 'Count every tree');
    for (let tree = 0; tree < 3000; tree++) root.say(`Tree ${tree}.${'\nA pear.'.repeat(tree % 5)}`);
    await open();
    const scroller = page.locator('offshoot-conversation .scroller');
    await waitForText(scroller, 'Tree 2999.');
    root.say('One more.');
    await waitForText(scroller, 'One more.');
    assert.ok((await scroller.locator('.row').count()) < 100);

    await scroller.evaluate((element) => (element.scrollTop = element.scrollHeight / 2));
    await waitForText(scroller, /Tree 1\d\d\d\./);
    await waitForHidden(scroller.locator('.absent').first());
    const tops = () =>
      scroller
        .locator('.row')
        .evaluateAll((rows) => rows.map((row) => [row.dataset.index, Math.round(row.getBoundingClientRect().top)]));
    await waitForRender(page);
    const before = await tops();
    root.finish('The last.');
    await waitForText(page.getByRole('status'), 'Finished');
    await waitForRender(page);
    assert.deepEqual(await tops(), before);

    await scroller.evaluate((element) => (element.scrollTop = 0));
    await waitForText(scroller, 'Count every tree');
    await page.getByRole('button', { name: 'Latest' }).click();
    await waitForText(scroller, 'The last.');
  },
);
