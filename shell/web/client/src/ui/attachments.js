// Renders the images, links and files of a message or of a tool's result. Nothing is fetched from an attachment's URI.

/** @import { Attachment } from '../../types/model.js' */
/** @import { SessionStore } from '../store.js' */
/** @import { Formatter } from './formatter.js' */
import { h } from './dom.js';
import { link } from './inline.js';

/** Only raster images are drawn. Any other attachment is listed by name. */
const IMAGE_TYPE = /^image\/(?:png|jpeg|gif|webp|avif|bmp)$/i;
const RETRY_MS = 10_000;

/**
 * Gives each image a `data:` URL, and fetches large ones when they are first drawn. Unlike a `blob:` URL, such a URL
 * needs no revoking, so an image's memory is freed together with its block.
 */
export class ImageUrls {
  /** @type {WeakMap<Attachment, { url?: string, failedAt?: number }>} */
  #images = new WeakMap();
  #store;
  #onLoad;

  /**
   * @param {SessionStore} store
   * @param {() => void} onLoad
   */
  constructor(store, onLoad) {
    this.#store = store;
    this.#onLoad = onLoad;
  }

  /**
   * Returns the URL of an image, or `undefined` if the attachment is no image or has not been loaded.
   * @param {Attachment} attachment
   */
  of(attachment) {
    const { mimeType, data, dataId } = attachment;
    if (!IMAGE_TYPE.test(mimeType ?? '')) return undefined;
    let image = this.#images.get(attachment);
    if (!image || (image.failedAt && Date.now() - image.failedAt > RETRY_MS)) {
      image = { url: data ? `data:${mimeType};base64,${data}` : undefined };
      this.#images.set(attachment, image);
      if (!data && dataId) this.#load(dataId, image);
    }
    return image.url;
  }

  /**
   * @param {string} dataId
   * @param {{ url?: string, failedAt?: number }} image
   */
  async #load(dataId, image) {
    try {
      image.url = await dataUrl(await this.#store.attachment(dataId));
      this.#onLoad();
    } catch {
      // The attachment stays listed by its name.
      image.failedAt = Date.now();
    }
  }
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * Removes the words that stand for attachments in a text, such as `[image]`, because the attachments are drawn too.
 * @param {string} text
 * @param {Attachment[]} [attachments]
 */
export function textBesideAttachments(text, attachments = []) {
  if (!attachments.length) return text;
  const placeholders = new Set(attachments.map((attachment) => attachment.placeholder));
  return text
    .split('\n')
    .filter((line) => !placeholders.has(line))
    .join('\n');
}

/**
 * @param {Attachment[]} attachments
 * @param {(string | undefined)[]} urls The URL of each attachment that is drawn as an image.
 * @param {Formatter} words
 */
export function attachmentList(attachments, urls, words) {
  const items = attachments.map(({ kind, name, uri, description, text }, index) => {
    const kindName = words.named('attachment', kind);
    if (urls[index]) return h('li', null, h('img', { src: urls[index], alt: description ?? name ?? kindName }));
    const address = uri && !uri.startsWith('data:') && link(uri, uri);
    const label = [h('span.badge', null, kindName), name !== uri && name && h('span', null, name), address];
    const content = text && h('pre.output', { tabindex: 0 }, text);
    return h('li', null, label, content && h('details', null, h('summary', null, words.get('web.more')), content));
  });
  return items.length > 0 && h('ul.attachments', null, items);
}
