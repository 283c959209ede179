// Tests of the timeline's viewport and ticks, which run in Node without a browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ticksOf } from '../../shell/web/app/timeline/ticks.js';
import { Viewport } from '../../shell/web/app/timeline/viewport.js';

const HOUR = 3_600_000;
/** Daylight saving time begins in Adelaide, whose offset is not a whole hour, about a day after this. */
const START = Date.parse('2026-10-02T13:07:11.123Z');

function viewportOf(...hours) {
  const viewport = new Viewport();
  viewport.setWork(
    hours.map((span) => span.map((hour) => START + hour * HOUR)),
    [],
  );
  return viewport;
}

test('zooming keeps the time at its anchor, and the ticks are round and apart at every scale', () => {
  process.env.TZ = 'Australia/Adelaide';
  const viewport = viewportOf([0, 60], [200, 200.01], [900, 930]);
  const anchored = viewport.frame.timeAt(0.3);
  while (viewport.canZoomIn) {
    const { frame } = viewport;
    assert.ok(Math.abs(frame.positionOf(anchored) - 0.3) < 0.001);
    const ticks = ticksOf(frame, 0.1);
    assert.ok(ticks.length >= 3);
    for (const [index, { at, position, step }] of ticks.entries()) {
      // The clock skips 02:00 on that day, so a step of hours may land on 03:00.
      const unit = step < 24 * HOUR ? Math.min(step, HOUR) : step;
      assert.equal((at - new Date(at).getTimezoneOffset() * 60_000) % unit, 0);
      assert.ok(position <= 1.001 && position > (ticks[index - 1]?.position ?? -0.1) + 0.098);
      assert.ok(frame.pauses().every(([from, to]) => position <= from || position >= to));
    }
    viewport.zoomBy(1.5, 0.3);
  }
});

test('the view stops at the ends of the session', () => {
  const viewport = viewportOf([0, 8]);
  viewport.zoomBy(4, 0.5);
  viewport.panBy(100);
  assert.deepEqual([viewport.frame.start, viewport.frame.end], [START + 6 * HOUR, START + 8 * HOUR]);
  viewport.zoomBy(0.01, 0.5);
  assert.deepEqual([viewport.isZoomed, viewport.frame.start], [false, START]);
});

test('work that takes no time, or thousands of years, still has an axis', () => {
  for (const hours of [
    [[0, 0]],
    [
      [0, 0],
      [5, 5],
    ],
    [[-1e8, 1e9]],
  ]) {
    const ticks = ticksOf(viewportOf(...hours).frame, 0.1);
    assert.ok(ticks.length > 0 && ticks.length <= 11 && ticks.every(({ position }) => Number.isFinite(position)));
  }
});
