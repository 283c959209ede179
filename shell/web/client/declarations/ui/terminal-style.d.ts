/**
 * Returns the style after the sequence `ESC [ parameters m`.
 * @param {TextStyle} previous
 * @param {string} parameters
 */
export function nextStyle(previous: TextStyle, parameters: string): {
    colour?: string | undefined;
    background?: string | undefined;
    bold?: boolean | undefined;
    dim?: boolean | undefined;
    italic?: boolean | undefined;
    underline?: boolean | undefined;
    inverse?: boolean | undefined;
};
/** @param {TextStyle} style */
export function classesOf({ colour, background, bold, dim, italic, underline, inverse }: TextStyle): string;
export type TextStyle = {
    colour?: string | undefined;
    background?: string | undefined;
    bold?: boolean | undefined;
    dim?: boolean | undefined;
    italic?: boolean | undefined;
    underline?: boolean | undefined;
    inverse?: boolean | undefined;
};
