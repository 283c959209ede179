// `PageStore` gives the elements the session that is stored in the page's data blocks. `export/page.rs` writes them.

/** @import { Agent, Block, Catalog, Detail, Session } from '/types/model.js' */
/** @import { Conversation } from '/client/store.js' */
import { markdownOf } from '/client/markup/texts.js';
import { SessionStore } from '/client/store.js';
import { PageMarkup } from './markup.js';

/**
 * @typedef {object} Index
 * @property {Session & { asOf?: number, hasContent: boolean }} export
 * @property {number[]} blockCounts
 * @property {number} pageBlocks
 * @property {string} harnessTitle
 */

/** The keys of the labels that the SDK writes into a session begin with one of these. */
const LABEL_KEY = /^(?:detail|kind|status)\./;

/** @param {string} id */
function readData(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? 'null');
}

export class PageStore extends SessionStore {
  /** @type {Index} */
  index = readData('index');
  markup = new PageMarkup();
  /** @type {Map<string, Block[]>} The pages of blocks that have been parsed and translated. */
  #pages = new Map();
  /** @type {Map<string, string>} From each label as it is stored to the label in the chosen language. */
  #labels = new Map();
  #storedCatalog;

  /** @param {Catalog} catalog The language in which the page was written. */
  constructor(catalog) {
    super(catalog);
    this.#storedCatalog = catalog;
    this.session = this.index.export;
    this.savedAt = this.index.export.asOf ?? Date.now();
    const { agents, teams = [] } = this.session;
    const messages = teams.flatMap((team) => team.messages.map(({ text }) => text));
    this.markup.add([...agents.map(({ report }) => report), ...messages], readData('trees'));
  }

  /** @param {Catalog} catalog */
  translate(catalog) {
    const stored = Object.entries(this.#storedCatalog.strings).filter(([key]) => LABEL_KEY.test(key));
    this.#labels = new Map(stored.map(([key, label]) => [label, catalog.strings[key]]));
    this.#pages.clear();
    this.catalog = catalog;
    this.session = { ...this.index.export, agents: this.index.export.agents.map((agent) => this.#translated(agent)) };
    this.changed();
  }

  /**
   * @param {string} agentId
   * @returns {Conversation}
   */
  conversation(agentId) {
    const { blockCounts, pageBlocks } = this.index;
    const agent = this.index.export.agents.findIndex(({ id }) => id === agentId);
    const count = blockCounts[agent] ?? 0;
    /** @param {number} index */
    const at = (index) => this.#page(`${agent}-${Math.floor(index / pageBlocks)}`)[index % pageBlocks];
    /** @param {string} call */
    const findLaunch = async (call) => {
      for (let index = 0; index < count; index++) {
        const block = at(index);
        if (block.kind === 'tool' && block.toolCallId === call) return index;
      }
    };
    return { count: () => count, at, findLaunch, want() {}, close() {} };
  }

  /**
   * @param {string} dataId
   * @returns {Promise<Blob>}
   */
  async attachment(dataId) {
    const { data, mimeType } = readData(`attachment-${dataId}`);
    // Some agents write base64 in the alphabet for URLs.
    const binary = atob(data.replaceAll('-', '+').replaceAll('_', '/'));
    return new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))], { type: mimeType });
  }

  /** @param {string} id The numbers of the agent and of the page, such as `0-3`. */
  #page(id) {
    let blocks = this.#pages.get(id);
    if (!blocks) {
      blocks = /** @type {Block[]} */ (readData(`blocks-${id}`) ?? []);
      this.markup.add(blocks.map(markdownOf), readData(`trees-${id}`));
      for (const block of blocks) if (block.kind === 'tool' && block.detail) block.detail = this.#detail(block.detail);
      this.#pages.set(id, blocks);
    }
    return blocks;
  }

  /**
   * @param {Agent} agent
   * @returns {Agent}
   */
  #translated(agent) {
    const subagent = this.#storedCatalog.strings['kind.subagent'];
    return {
      ...agent,
      // A title is a label only if nothing describes the agent, so that it is named after its kind.
      title: agent.title === agent.badge ? this.#label(agent.title) : agent.title,
      badge: this.#label(agent.badge),
      statusLabel: this.#label(agent.statusLabel),
      detail: agent.detail && this.#detail(agent.detail),
      launches: agent.launches.map((launch) => ({
        ...launch,
        title: launch.title === subagent ? this.#label(subagent) : launch.title,
        detail: this.#detail(launch.detail),
      })),
    };
  }

  /** @param {Detail} detail */
  #detail(detail) {
    return { ...detail, label: this.#label(detail.label) };
  }

  /** @param {string} stored */
  #label(stored) {
    return this.#labels.get(stored) ?? stored;
  }
}
