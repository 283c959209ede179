/** Emits `change` when something that was asked for may have arrived. */
export class Markup extends EventTarget {
    /** @param {MarkupSource} source */
    constructor({ parse, parseNow, highlight }: MarkupSource);
    /**
     * Returns a tree and the text that it was made from. Until the tree of `text` has arrived, that is only a start of
     * `text`, or there is no result.
     * @param {string} text
     * @returns {{ text: string, value: Tree } | undefined}
     */
    tree(text: string): {
        text: string;
        value: Tree;
    } | undefined;
    /**
     * Returns the tokens of as much of the code as is known so far.
     * @param {string} code
     * @param {string} language A language's name, an extension or a file's path.
     * @returns {{ tokens: Tokens, isFinal: boolean }}
     */
    tokens(code: string, language: string): {
        tokens: Tokens;
        isFinal: boolean;
    };
    /**
     * Parses texts before they are drawn, so that they have their final size from the first frame on.
     * @param {(string | null | undefined)[]} texts
     */
    preload(texts: (string | null | undefined)[]): Promise<void>;
    #private;
}
/**
 * A node is text, a range `[start, end]` of the source, or an element `[tag, attributes?, ...children]`.
 */
export type MarkdownNode = string | any[];
/**
 * The top-level nodes of a text, or `null` if it is too large to parse.
 */
export type Tree = MarkdownNode[] | null;
/**
 * The length and the kind of each token in turn.
 */
export type Tokens = number[];
export type MarkupSource = {
    parse: (texts: string[]) => Promise<Tree[]>;
    /**
     * Gives the tree at once, if it can.
     */
    parseNow?: ((text: string) => Tree | undefined) | undefined;
    highlight?: ((pieces: {
        code: string;
        language: string;
    }[]) => Promise<Tokens[]>) | undefined;
};
