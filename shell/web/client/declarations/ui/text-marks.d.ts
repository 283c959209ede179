/** The marks of one text in one element. */
export class TextMarks {
    /** @param {string} text Letter case and the amount of white space are ignored. */
    constructor(text: string);
    /** @type {Range[]} */
    ranges: Range[];
    /**
     * Marks the text in an element, and returns whether the marks had to be made again.
     * @param {Element} element
     */
    update(element: Element): boolean;
    clear(): void;
    #private;
}
