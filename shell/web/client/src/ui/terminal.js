// Renders a command's output as a terminal would have left it: in colour, and with only the last state of a line that
// was redrawn, such as a progress bar.

/** @import { Child } from './dom.js' */
/** @import { TextStyle } from './terminal-style.js' */
/** @typedef {{ text: string, classes: string }} Run */
import { h } from './dom.js';
import { CONTROL, hasControls } from './escapes.js';
import { classesOf, nextStyle } from './terminal-style.js';

/** Each styled run is an element, so the text after this many of them has no colours. */
const MAX_STYLED_RUNS = 10_000;
/** A move to the right becomes spaces, and no real line of a terminal is wider than this. */
const MAX_COLUMNS = 200;

/**
 * Renders terminal output, for use inside a `<pre>`.
 * @param {string} text
 * @returns {Child}
 */
export function terminalText(text) {
  if (!hasControls(text)) return text;
  const screen = new Screen();
  let end = 0;
  for (const match of text.matchAll(CONTROL)) {
    screen.print(text.slice(end, match.index));
    screen.obey(match[2] ?? match[0], match[1] ?? '');
    end = match.index + match[0].length;
  }
  screen.print(text.slice(end));
  const runs = screen.runs();
  const styled = runs
    .slice(0, MAX_STYLED_RUNS)
    .map(({ text, classes }) => (classes ? h('span', { class: classes }, text) : text));
  const rest = runs.slice(MAX_STYLED_RUNS).map((run) => run.text);
  return [styled, rest.join('')];
}

/**
 * The lines that have been printed. Programs redraw whole lines, so there are no columns: after a return to the start
 * of a line, the next text replaces that line. Clearing the screen is ignored, because it would hide earlier output.
 */
class Screen {
  /** @type {Run[][]} */
  #lines = [[]];
  #row = 0;
  #isAtLineStart = true;
  /** @type {TextStyle} */
  #style = {};

  /** @param {string} text Text without control characters, except tabs and line feeds. */
  print(text) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) this.#moveTo(this.#row + 1);
      if (!part) continue;
      if (this.#isAtLineStart) this.#lines[this.#row] = [];
      this.#isAtLineStart = false;
      this.#lines[this.#row].push({ text: part, classes: classesOf(this.#style) });
    }
  }

  /**
   * @param {string} command A control character, or the last letter of a sequence.
   * @param {string} parameters
   */
  obey(command, parameters) {
    // Other parameters belong to private extensions, such as hiding the cursor.
    if (/[^\d;:]/.test(parameters)) return;
    const count = parseInt(parameters) || 1;
    switch (command) {
      case 'm':
        this.#style = nextStyle(this.#style, parameters);
        break;
      case '\r':
        this.#isAtLineStart = true;
        break;
      case 'D':
        if (count >= MAX_COLUMNS) this.#isAtLineStart = true;
        else for (let step = 0; step < count; step++) this.#removeLastCharacter();
        break;
      case 'G':
        if (count === 1) this.#isAtLineStart = true;
        else this.print(' ');
        break;
      case 'C':
        this.print(' '.repeat(Math.min(count, MAX_COLUMNS)));
        break;
      case 'A':
      case 'F':
        this.#moveTo(Math.max(0, this.#row - count));
        break;
      case 'B':
      case 'E':
        this.#moveTo(Math.min(this.#lines.length, this.#row + count));
        break;
      case 'H':
        if (!this.#isAtLineStart) this.#moveTo(this.#lines.length);
        break;
      case 'K':
        if (this.#isAtLineStart || parameters === '2') this.#lines[this.#row] = [];
        break;
      case 'J':
        if (!Number(parameters)) this.#lines.length = this.#row + 1;
        break;
      case '\b':
        this.#removeLastCharacter();
    }
  }

  /** Returns the text in order, with neighbours of the same style joined. */
  runs() {
    /** @type {Run[]} */
    const runs = [];
    for (const [row, line] of this.#lines.entries()) {
      for (const run of row > 0 ? [{ text: '\n', classes: '' }, ...line] : line) {
        const last = runs.at(-1);
        if (last?.classes === run.classes) last.text += run.text;
        else runs.push(run);
      }
    }
    return runs;
  }

  /** @param {number} row */
  #moveTo(row) {
    this.#row = row;
    this.#lines[row] ??= [];
    this.#isAtLineStart = true;
  }

  #removeLastCharacter() {
    const line = this.#lines[this.#row];
    const last = line.at(-1);
    if (!last || this.#isAtLineStart) return;
    last.text = last.text.slice(0, /[\udc00-\udfff]/.test(last.text.slice(-1)) ? -2 : -1);
    if (!last.text) line.pop();
  }
}
