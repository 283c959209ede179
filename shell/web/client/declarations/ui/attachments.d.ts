/**
 * Removes the words that stand for attachments in a text, such as `[image]`, because the attachments are drawn too.
 * @param {string} text
 * @param {Attachment[]} [attachments]
 */
export function textBesideAttachments(text: string, attachments?: Attachment[]): string;
/**
 * @param {Attachment[]} attachments
 * @param {(string | undefined)[]} urls The URL of each attachment that is drawn as an image.
 * @param {Formatter} words
 */
export function attachmentList(attachments: Attachment[], urls: (string | undefined)[], words: Formatter): false | import("./dom.js").View;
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
     * Returns the URL of an image, or `undefined` if the attachment is no image or has not been loaded.
     * @param {Attachment} attachment
     */
    of(attachment: Attachment): string | undefined;
    #private;
}
import type { Attachment } from '../../types/model.js';
import type { Formatter } from './formatter.js';
import type { SessionStore } from '../store.js';
