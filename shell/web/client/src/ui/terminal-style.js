// Turns a terminal's colour codes into the classes of `markup-css.js`. A program chooses its colours for one
// background, so each is replaced by the nearest of a few that can be read in both themes.

/**
 * @typedef {object} TextStyle
 * @property {string} [colour]
 * @property {string} [background]
 * @property {boolean} [bold]
 * @property {boolean} [dim]
 * @property {boolean} [italic]
 * @property {boolean} [underline]
 * @property {boolean} [inverse]
 */

/** The sixteen basic colours. Black and white are the colour of ordinary text. */
const BASIC = ['', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', ''];
const PALETTE = [...BASIC, 'grey', ...BASIC.slice(1)];
/** The colours in steps of 60 degrees of hue. */
const HUES = ['red', 'yellow', 'green', 'cyan', 'blue', 'magenta'];

/** @type {Record<number, TextStyle>} */
const SWITCHES = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { colour: '' },
  49: { background: '' },
};

/**
 * Returns the style after the sequence `ESC [ parameters m`.
 * @param {TextStyle} previous
 * @param {string} parameters
 */
export function nextStyle(previous, parameters) {
  let style = { ...previous };
  // A stack: the next parameter is at the end.
  const pending = parameters.split(';').reverse();
  while (pending.length) {
    const [code, ...details] = (pending.pop() ?? '').split(':').map(Number);
    if (code === 0) style = {};
    else if (code === 4 && details[0] === 0) style.underline = false;
    else if (code in SWITCHES) Object.assign(style, SWITCHES[code]);
    else if (code === 38 || code === 48 || code === 58) {
      // The colour follows either after colons or as further parameters: `38:5:196` or `38;5;196`.
      const mode = details.length ? details[0] : Number(pending.pop());
      const size = mode === 2 ? 3 : 1;
      const values = details.length ? details.slice(-size) : pending.splice(-size).reverse().map(Number);
      const colour = mode === 2 ? nearest(values) : indexed(values[0]);
      if (code !== 58) style[code === 38 ? 'colour' : 'background'] = colour;
    } else if (code % 10 < 8) {
      const group = Math.floor(code / 10);
      const colour = PALETTE[(code % 10) + (group >= 9 ? 8 : 0)];
      if (group === 3 || group === 9) style.colour = colour;
      if (group === 4 || group === 10) style.background = colour;
    }
  }
  return style;
}

/** @param {TextStyle} style */
export function classesOf({ colour, background, bold, dim, italic, underline, inverse }) {
  const ink = background || colour || (dim && 'grey');
  const flags = { bold, italic, underline, filled: background || inverse };
  const names = Object.entries(flags).flatMap(([name, isSet]) => (isSet ? name : []));
  return (ink ? [ink, ...names] : names).map((name) => `ink-${name}`).join(' ');
}

/**
 * The 256 colours are the basic ones, a cube of six steps of red, green and blue, and then greys.
 * @param {number} index
 */
function indexed(index) {
  if (index < 16) return PALETTE[index];
  if (index >= 232) return nearest(Array(3).fill(8 + (index - 232) * 10));
  return nearest([36, 6, 1].map((step) => (Math.floor((index - 16) / step) % 6) * 51));
}

/** @param {number[]} channels Red, green and blue, from 0 to 255. */
function nearest([red = 0, green = 0, blue = 0]) {
  const brightest = Math.max(red, green, blue);
  if (brightest - Math.min(red, green, blue) < 40) return brightest > 60 && brightest < 200 ? 'grey' : '';
  const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  return HUES.at(Math.round(angle / (Math.PI / 3)));
}
