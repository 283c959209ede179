/**
 * Removes the words that stand for attachments in a text, such as `[image]`, because the attachments are drawn too.
 * @param {string} text
 * @param {Attachment[]} [attachments]
 */
export function textBesideAttachments(text: string, attachments?: Attachment[]): string;
/**
 * @param {Attachment[]} attachments
 * @param {ImageUrls} images
 * @param {{ words: Formatter, details: Details }} options
 */
export function attachmentList(attachments: Attachment[], images: ImageUrls, { words, details }: {
    words: Formatter;
    details: Details;
}): false | import("./dom.js").View;
/**
 * Gives each image a `data:` URL, and fetches large ones when they are first drawn. Unlike a `blob:` URL, such a URL
 * needs no revoking, so an image's memory is freed together with its block.
 */
export class ImageUrls {
    /**
     * @param {SessionStore} store
     * @param {() => void} onLoad
     */
    constructor(store: SessionStore, onLoad: () => void);
    /**
     * Returns the URL of an image, `undefined` if the attachment is no image or is still loading, and `null` if the image
     * cannot be shown.
     * @param {Attachment} attachment
     */
    of(attachment: Attachment): string | null | undefined;
    /**
     * Records that the browser could not draw an image.
     * @param {Attachment} attachment
     */
    markBroken(attachment: Attachment): void;
    #private;
}
import type { Attachment } from '../../types/model.js';
import type { Formatter } from './formatter.js';
import type { Details } from './call-details.js';
import type { SessionStore } from '../store.js';
