// Tests of the export of the open session, and of the client's methods for the routes over all sessions.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connect } from '../../shell/web/client/src/index.js';
import { assertAccessible, pageTest, waitForFocus, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const menu = (page) => page.getByRole('dialog', { name: 'Export this session' });
const openMenu = (page) => page.getByRole('button', { name: 'Export', exact: true }).click();

async function download(page, home, format) {
  await menu(page).getByRole('radio', { name: format }).check();
  const started = page.waitForEvent('download');
  await menu(page).getByRole('button', { name: 'Download' }).click();
  const file = await started;
  const path = join(home, file.suggestedFilename());
  await file.saveAs(path);
  await waitForText(menu(page).getByRole('status'), file.suggestedFilename());
  return { path, name: file.suggestedFilename(), text: readFileSync(path, 'utf8') };
}

pageTest('the open session downloads in every format, and the page opens', async ({ home, page, open, allowUrl }) => {
  const { id } = newSession(home, 'Press: the ../apples?').finish('Nine litres of juice');
  const host = await open(`#/session/${id}`);
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  await openMenu(page);
  await waitForFocus(menu(page).getByRole('radio', { name: 'Web page' }));
  await assertAccessible(page);
  const stem = `press-the-apples-${id.slice(0, 8)}`;

  const markdown = await download(page, home, 'Markdown');
  assert.equal(markdown.name, `${stem}.md`);
  assert.match(markdown.text, /Nine litres of juice/);
  assert.equal(JSON.parse((await download(page, home, 'JSON')).text).format, 'offshoot-export');
  assert.ok(JSON.parse((await download(page, home, 'OpenTelemetry')).text).resourceSpans.length);
  const html = await download(page, home, 'Web page');
  assert.equal(html.name, `${stem}.html`);

  await menu(page).getByRole('checkbox', { name: 'Leave out the content' }).check();
  const bare = await download(page, home, 'JSON');
  assert.equal(bare.name, `session-${id.slice(0, 8)}-no-content.json`);
  assert.doesNotMatch(bare.text, /apples|juice/);
  const token = new URL(host.url).searchParams.get('token');
  const exports = urls.filter((url) => url.includes('/export?'));
  assert.deepEqual(
    exports.map((url) => url.includes(token)),
    Array(5).fill(false),
  );

  allowUrl(pathToFileURL(html.path).href);
  await page.goto(pathToFileURL(html.path).href);
  await page.getByText('Nine litres of juice').first().waitFor();
});

pageTest(
  'on a phone an export shows its progress, can be cancelled, and says why it failed',
  async ({ home, page, open }) => {
    const { id } = newSession(home, '榨苹果汁').finish('Done');
    await open(`#/session/${id}`);
    await openMenu(page);
    const box = await menu(page).boundingBox();
    assert.ok(box.x >= 0 && box.x + box.width <= 390);

    await page.route('**/export?*', () => {});
    await menu(page).getByRole('button', { name: 'Download' }).tap();
    await waitForText(menu(page).getByRole('status'), 'Preparing the file…');
    const aborted = page.waitForEvent('requestfailed', (request) => request.url().includes('/export?'));
    await menu(page).getByRole('button', { name: 'Cancel' }).tap();
    await aborted;

    await page.route('**/export?*', (route) => route.fulfill({ status: 500, json: { message: 'the file is gone' } }));
    await menu(page).getByRole('button', { name: 'Download' }).tap();
    await waitForText(menu(page).getByRole('status'), 'The export failed: the file is gone');
    await page.unrouteAll();
    assert.equal((await download(page, home, 'Markdown')).name, `榨苹果汁-${id.slice(0, 8)}.md`);
  },
  { expectedInConsole: /status of 500/, viewport: { width: 390, height: 700 }, hasTouch: true },
);

pageTest('the client has a method for each route over all sessions', async ({ home, serve }) => {
  const { id } = newSession(home, 'Press the apples').finish('Juice');
  newSession(home, 'Dig', '/work/field').finish('Dug');
  const client = connect({ url: (await serve()).url });
  const ids = ({ sessions }) => sessions.map((session) => session.id);
  assert.deepEqual(ids(await client.listing({ project: 'orchard', status: ['finished', 'failed'] })), [id]);
  assert.deepEqual(ids(await client.usage({ project: 'orchard' })), [id]);
  assert.deepEqual(ids(await client.usageSessions({ by: 'project', group: '/work/orchard' })), [id]);
  assert.equal((await client.search({ q: 'juice', status: [] })).hits[0].sessionId, id);
  assert.equal(
    JSON.parse(await (await client.export(id, { format: 'json', content: false })).text()).hasContent,
    false,
  );
  await assert.rejects(client.usage({}, { signal: AbortSignal.abort() }), { name: 'AbortError' });
});
