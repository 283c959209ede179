// Tests of Markdown and coloured code, with a host, in an export and without either.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { start } from './support/host.js';
import { newProject, pageWith, serveFiles } from './support/project.js';
import { assertAccessible, pageTest, waitForText } from './support/shell.js';
import { newSession, scratchFolder } from './support/transcripts.js';

/** Each source, and the elements that both parsers must make of it. */
const SAMPLES = {
  '***both*** and **a *b* c**': 'p(em(strong(both)) and strong(a em(b) c))',
  'Title\n=====\n### Small': 'h3(Title)h4(Small)',
  '3. one\n   - [x] done\n   - [ ] open\n4. two': 'ol(li(oneul(li(☑ done)li(☐ open)))li(two))',
  '- loose\n\n  more\n- [ ] item': 'ul(li(p(loose)p(more))li(p(☐ item)))',
  '> quoted\nlazily\n\n---': 'blockquote(p(quoted\nlazily))hr()',
  '````\n```\n<b> **raw**\n````\n\n    indented': 'pre(```\n<b> **raw**)pre(indented)',
  '`` a`b `` and `Vec<u8>` &amp; \\*': 'p(code(a`b) and code(Vec<u8>) & *)',
  '<summary>\n**bold**\n- item\n</summary>': 'p(<summary>\nstrong(bold))ul(li(item\n</summary>))',
  '~~gone~~ but ~about~ snake_case_name': 'p(del(gone) but ~about~ snake_case_name)',
  '[the **docs**][1] <http://127.0.0.1/a> <a@b.c>\n\n[1]: http://127.0.0.1/':
    'p(a(the strong(docs)) a(http://127.0.0.1/a) <a@b.c>)',
  '[![logo](http://127.0.0.1/a.png)](http://127.0.0.1/) [x](javascript:x) http://127.0.0.1/b.':
    'p(a(logo) span(button(x)) a(http://127.0.0.1/b).)',
  '| a | b |\n|:-:|--:|\n| `x\\|y` |': 'div(table(thead(tr(th(a)th(b)))tbody(tr(td(code(x|y))td()))))',
  '😀 创建一个很长的句子。**重点：**内容\r\nand a second long line':
    'p(😀 创建一个很长的句子。strong(重点：)内容\nand a second long line)',
  '\x1b[1mno **escape** sequences here\x1b[22m': 'p(no strong(escape) sequences here)',
};

function outlines(locator) {
  return locator.evaluateAll((all) => {
    const inside = (parent) =>
      [...parent.childNodes].map((node) => node.nodeValue ?? `${node.localName}(${inside(node)})`).join('');
    return all.map(inside);
  });
}

async function assertSamples(page) {
  await page.locator('.prose table').waitFor();
  assert.deepEqual(await outlines(page.locator('.prose')), Object.values(SAMPLES));
}

/** A thought between two replies keeps them from being joined. */
function sessionWith(home, replies) {
  const session = newSession(home, 'Explain');
  for (const reply of replies) session.think('Next.').say(reply);
  return session;
}

function exportOf(home, session) {
  const file = join(home, `${session.id}.html`);
  execFileSync(process.env.OFFSHOOT, ['export', session.id, '--output', file], { env: { HOME: home }, stdio: 'pipe' });
  return file;
}

/** Returns a page that imports the client from `folder` and applies a snapshot with the samples to a bare store. */
async function barePage(home, host, folder) {
  const { origin, search } = new URL(host.url);
  const session = await (await fetch(`${origin}/api/sessions/${sessionWith(home, []).id}${search}`)).json();
  session.agents[0].blocks = Object.keys(SAMPLES).map((text) => ({ kind: 'assistant', text }));
  const script = `
    import { SessionStore } from '${folder}/index.js';
    import '${folder}/elements.js';
    const store = (document.querySelector('offshoot-conversation').store = new SessionStore());
    store.apply(${JSON.stringify({ type: 'snapshot', seq: 1, session })});`;
  const body = '<offshoot-conversation style="height: 600px"></offshoot-conversation>';
  return { 'index.html': pageWith(`${body}<script type="module" src="page.js"></script>`), 'page.js': script };
}

pageTest('the host and an export parse the samples alike', async ({ home, page, open, allowUrl }) => {
  const session = sessionWith(home, Object.keys(SAMPLES));
  await open();
  await assertSamples(page);
  const url = pathToFileURL(exportOf(home, session)).href;
  allowUrl(url);
  await page.goto(url);
  await assertSamples(page);
});

pageTest("the package's parser agrees with the host's", async ({ t, home, page, serve }) => {
  const files = await barePage(home, await serve(), './node_modules/offshoot-client/src');
  await page.goto(await serveFiles(t, newProject(files)));
  await assertSamples(page);
});

pageTest('a bare store shows Markdown when the client comes from the host', async ({ t, home, page }) => {
  const folder = scratchFolder();
  const url = await serveFiles(t, folder);
  const host = await start(process.env.OFFSHOOT, ['serve', '--port', '0', '--allow-origin', url], home);
  t.after(host.stop);
  const files = await barePage(home, { url: host.line }, `${new URL(host.line).origin}/client`);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  await page.goto(url);
  await assertSamples(page);
});

pageTest('the target of a link to a file can be read without hovering', async ({ home, page, open }) => {
  sessionWith(home, ['See [the loop](src/count.py#L4).']);
  await open();
  await page.getByRole('button', { name: 'the loop' }).press('Enter');
  await waitForText(page.getByRole('note'), 'src/count.py#L4');
  await assertAccessible(page);
});

pageTest('blocks are drawn only once they are parsed', async ({ home, page, open }) => {
  sessionWith(home, ['A **first** reply']);
  const held = new Promise((resolve) => page.route('**/api/markdown*', resolve));
  await open();
  const route = await held;
  assert.equal(await page.locator('.block').count(), 0);
  await route.continue();
  await waitForText(page.locator('.prose strong'), 'first');
});

pageTest('a growing reply is parsed a few times, and never goes blank', async ({ page, open }) => {
  await open('#/');
  const { parsed, length, shown } = await page.evaluate(async () => {
    const { Markup } = await import('/client/markup/markup.js');
    let now = 0;
    performance.now = () => now;
    let parsed = 0;
    const parse = async (texts) => texts.map((text) => ((parsed += text.length), [text]));
    const markup = new Markup({ parse });
    let text = 'Start. ';
    await markup.preload([text]);
    const shown = [];
    // A chunk of 100 characters arrives each millisecond.
    for (; now < 2000; now++) {
      text += 'x'.repeat(100);
      shown.push(markup.tree(text)?.text.length ?? 0);
      for (let turn = 0; turn < 10; turn++) await undefined;
    }
    return { parsed, length: text.length, shown };
  });
  assert.ok(parsed < 5 * length, `${parsed} characters were parsed for ${length}`);
  assert.ok(shown.every((each, index) => each >= (shown[index - 1] ?? 1)));
  assert.ok(shown.at(-1) > length / 2);
});

pageTest(
  'text is shown unparsed while the host cannot parse it',
  async ({ home, page, open }) => {
    sessionWith(home, ['A **first** reply']);
    await page.route('**/api/markdown*', (route) => route.abort());
    await open();
    await waitForText(page.locator('.prose'), 'A **first** reply');
    await page.unrouteAll();
    await waitForText(page.locator('.prose strong'), 'first');
  },
  { expectedInConsole: /Failed to load resource/ },
);

pageTest('a host that is slow to parse does not hold back the conversation', async ({ home, page, open }) => {
  sessionWith(home, ['A **first** reply']);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('**/api/markdown*', (route) => released.then(() => route.continue()));
  await open();
  await waitForText(page.locator('.prose p'), 'A **first** reply');
  release();
  await waitForText(page.locator('.prose strong'), 'first');
});

pageTest('code has colours, in an export too', async ({ home, page, open, allowUrl }) => {
  const typescript = '// 😀 note\nconst name: string = "pear";';
  const blocks = [`ts\n${typescript}`, 'toml\nsize = 40', 'unknown\nconst x'];
  const session = sessionWith(home, [blocks.map((block) => `\`\`\`${block}\n\`\`\``).join('\n')]);
  const check = async () => {
    await waitForText(page.locator('.ink-yellow'), '40');
    const texts = (selector) => page.locator(selector).allTextContents();
    assert.deepEqual(await texts('.prose pre'), [typescript, 'size = 40', 'const x']);
    assert.deepEqual(await texts('.ink-magenta, .ink-green'), ['const', '"pear"']);
    await assertAccessible(page);
  };
  await open();
  await check();
  const url = pathToFileURL(exportOf(home, session)).href;
  allowUrl(url);
  await page.goto(url);
  await check();
});

pageTest('an export does not hold a reply twice', async ({ home }) => {
  const reply = `## Notes\n\n${'A sentence of an ordinary length, about the **orchard** and the trees in it.\n\n'.repeat(2000)}`;
  const size = (replies) => statSync(exportOf(home, sessionWith(home, replies))).size;
  assert.ok(size([reply]) - size([]) < 1.8 * reply.length);
});

pageTest(
  'a wide table scrolls in its own box on a phone, by keyboard too',
  async ({ home, page, open }) => {
    const row = (cell) => `|${` ${cell} |`.repeat(9)}\n`;
    sessionWith(home, [row('Heading') + row('---') + row('unbroken_name')]);
    await open();
    const box = page.locator('.table-box');
    await box.focus();
    await page.keyboard.press('ArrowRight');
    await page.waitForFunction((element) => element.scrollLeft > 0, await box.elementHandle());
    const { x, width } = await box.boundingBox();
    assert.ok(x + width <= 390);
    assert.ok((await page.locator('td').first().boundingBox()).height < 40, 'a word is not broken');
    await assertAccessible(page);
  },
  { viewport: { width: 390, height: 800 } },
);
