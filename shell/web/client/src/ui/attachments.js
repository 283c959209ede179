// Renders the images, links and files of a message or of a tool's result. Nothing is fetched from an attachment's URI.

/** @import { Attachment } from '../../types/model.js' */
/** @import { SessionStore } from '../store.js' */
/** @import { Details } from './call-details.js' */
/** @import { Formatter } from './formatter.js' */
import { cutNote, missingBytes } from './cut.js';
import { h } from './dom.js';
import { showImage } from './image-viewer.js';
import { link } from './inline.js';

/** Only raster images are drawn. Any other attachment is listed by name. */
const IMAGE_TYPE = /^image\/(?:png|jpeg|gif|webp|avif|bmp)$/i;
const RETRY_MS = 10_000;

/**
 * Gives each image a `data:` URL, and fetches large ones when they are first drawn. Unlike a `blob:` URL, such a URL
 * needs no revoking, so an image's memory is freed together with its block.
 */
export class ImageUrls {
  /** @type {WeakMap<Attachment, { url?: string | null, failedAt?: number }>} */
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
   * Returns the URL of an image, `undefined` if the attachment is no image or is still loading, and `null` if the image
   * cannot be shown.
   * @param {Attachment} attachment
   */
  of(attachment) {
    const { mimeType, data, dataId } = attachment;
    if (!IMAGE_TYPE.test(mimeType ?? '')) return undefined;
    let image = this.#images.get(attachment);
    if (!image || (image.failedAt && Date.now() - image.failedAt > RETRY_MS)) {
      image = { url: data ? `data:${mimeType};base64,${data}` : dataId ? image?.url : null };
      this.#images.set(attachment, image);
      if (!data && dataId) this.#load(dataId, image);
    }
    return image.url;
  }

  /**
   * Records that the browser could not draw an image.
   * @param {Attachment} attachment
   */
  markBroken(attachment) {
    this.#images.set(attachment, { url: null });
    this.#onLoad();
  }

  /**
   * @param {string} dataId
   * @param {{ url?: string | null, failedAt?: number }} image
   */
  async #load(dataId, image) {
    try {
      image.url = await dataUrl(await this.#store.attachment(dataId));
    } catch {
      image.url = null;
      image.failedAt = Date.now();
    }
    this.#onLoad();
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
 * @param {ImageUrls} images
 * @param {{ words: Formatter, details: Details }} options
 */
export function attachmentList(attachments, images, { words, details }) {
  const items = attachments.map((attachment) => {
    const { kind, name, uri, description, text, omittedBytes } = attachment;
    const kindName = words.named('attachment', kind);
    const src = images.of(attachment);
    if (src) {
      const image = { src, alt: description ?? name ?? kindName };
      return h(
        'li',
        null,
        imageButton(image, () => images.markBroken(attachment), words),
      );
    }
    const address = uri && !uri.startsWith('data:') && link(uri, uri);
    const isMissing = !address && (src === null || (kind === 'image' && !attachment.data && !attachment.dataId));
    const content = text && [
      h('pre.output', { tabindex: 0 }, text),
      omittedBytes ? cutNote(missingBytes(omittedBytes, words), details, words) : null,
    ];
    return h(
      'li',
      null,
      h('span.badge', null, kindName),
      name !== uri && name && h('span', null, name),
      address,
      isMissing && h('span.muted', null, words.get('web.image.missing')),
      content && h('details', null, h('summary', null, words.get('web.details')), content),
    );
  });
  return items.length > 0 && h('ul.attachments', null, items);
}

/**
 * @param {{ src: string, alt: string }} image
 * @param {() => void} onerror
 * @param {Formatter} words
 */
function imageButton(image, onerror, words) {
  /** @param {Event} event */
  const onclick = (event) => showImage(/** @type {HTMLElement} */ (event.currentTarget), image, words);
  const label = words.get('web.image.enlarge', { name: image.alt });
  return h('button.enlarge', { type: 'button', 'aria-label': label, onclick }, h('img', { ...image, onerror }));
}
