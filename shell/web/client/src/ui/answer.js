// Renders the controls with which the user answers a request for permission or a question. They only emit
// `offshoot-answer`: the app sends the response.

/** @import { Permission, Question, QuestionField } from '../../types/model.js' */
/** @import { Child, Props } from './dom.js' */
/** @import { Formatter } from './formatter.js' */
import { h } from './dom.js';

/** @typedef {string | number | boolean | string[]} FieldValue */
/** @typedef {{ outcome: 'selected', optionId: string } | { outcome: 'cancelled' }} Outcome */

/**
 * @typedef {object} AnswerTarget
 * @property {string} sessionId
 * @property {string} agentId The agent that asked.
 * @property {string | number} requestId The JSON-RPC id to respond to.
 */

/**
 * @typedef {object} PermissionAnswer
 * @property {'permission'} kind
 * @property {{ outcome: Outcome, answers?: Record<string, string> }} result `answers` is for a request with `fields`.
 */

/**
 * @typedef {object} QuestionAnswer
 * @property {'question'} kind
 * @property {{ action: 'accept', content?: Record<string, FieldValue> } | { action: 'decline' }} result
 */

/**
 * The `detail` of `offshoot-answer`. Its `result` is the result of ACP's `session/request_permission` or
 * `elicitation/create`, ready to send.
 * @typedef {AnswerTarget & (PermissionAnswer | QuestionAnswer)} Answer
 */

/**
 * After an answer, the controls ignore clicks for this long, so that a double click sends one response. They then work
 * again if the request is still open, because the app may have failed to send it.
 */
const RETRY_MS = 3000;

/** What the user has entered for one request. It outlives the controls, which a long list removes when it scrolls. */
export class Draft {
  /** @type {Map<string, FieldValue>} */
  values = new Map();
  #sentAt = -Infinity;
  #request;
  #sessionId;
  #onChange;

  /**
   * @param {Permission | Question} request
   * @param {string} sessionId
   * @param {() => void} onChange
   */
  constructor(request, sessionId, onChange) {
    this.#request = request;
    this.#sessionId = sessionId;
    this.#onChange = onChange;
  }

  get isSent() {
    return performance.now() - this.#sentAt < RETRY_MS;
  }

  /**
   * @param {string} fieldId
   * @param {FieldValue} value
   */
  set(fieldId, value) {
    // A new map tells the conversation that the block must be drawn again.
    this.values = new Map(this.values).set(fieldId, value);
    this.#onChange();
  }

  /**
   * @param {Event} event The click or submit that gave the answer.
   * @param {PermissionAnswer | QuestionAnswer} answer
   */
  send(event, answer) {
    event.preventDefault();
    if (this.isSent) return;
    this.#sentAt = performance.now();
    this.#onChange();
    const { agentId, requestId } = this.#request;
    const detail = { sessionId: this.#sessionId, agentId, requestId, ...answer };
    event.target?.dispatchEvent(new CustomEvent('offshoot-answer', { detail, bubbles: true, composed: true }));
  }
}

/**
 * @param {Permission} permission
 * @param {Draft} draft
 * @param {Formatter} words
 */
export function permissionForm({ options, fields = [] }, draft, words) {
  const primary = options.find((option) => option.kind === 'allow_once');
  const buttons = options.map((option) => {
    const { optionId, name, kind } = option;
    /** @param {Event} event */
    const onclick = (event) => {
      /** @type {PermissionAnswer['result']} */
      const result = { outcome: { outcome: 'selected', optionId } };
      if (fields.length && !kind.startsWith('reject')) {
        const values = Object.entries(contentOf(fields, draft));
        result.answers = Object.fromEntries(values.map(([id, value]) => [id, [value].flat().join(', ')]));
      }
      draft.send(event, { kind: 'permission', result });
    };
    return button(name || optionId, draft, { class: option === primary && 'primary', onclick });
  });
  /** @param {Event} event */
  const cancel = (event) => draft.send(event, { kind: 'permission', result: { outcome: { outcome: 'cancelled' } } });
  if (!buttons.length) buttons.push(button(words.get('web.answer.decline'), draft, { onclick: cancel }));
  // Only a button chooses an option, so Enter in a field must do nothing.
  return form(fields, buttons, draft, (event) => event.preventDefault());
}

/**
 * @param {Question} question
 * @param {Draft} draft
 * @param {Formatter} words
 */
export function questionForm({ fields }, draft, words) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    const content = fields.length ? { content: contentOf(fields, draft) } : {};
    draft.send(event, { kind: 'question', result: { action: 'accept', ...content } });
  };
  /** @param {Event} event */
  const decline = (event) => draft.send(event, { kind: 'question', result: { action: 'decline' } });
  const accept = words.get(fields.length ? 'web.answer.send' : 'web.answer.accept');
  const buttons = [
    button(accept, draft, { type: 'submit', class: 'primary' }),
    button(words.get('web.answer.decline'), draft, { onclick: decline }),
  ];
  return form(fields, buttons, draft, onsubmit);
}

/**
 * @param {QuestionField[]} fields
 * @param {Child} buttons
 * @param {Draft} draft
 * @param {(event: Event) => void} onsubmit
 */
function form(fields, buttons, draft, onsubmit) {
  const controls = fields.map((field) => fieldControl(field, draft));
  return h('form.answer', { onsubmit }, controls, h('div.actions', null, buttons));
}

/**
 * @param {string} label
 * @param {Draft} draft
 * @param {Props} props
 */
function button(label, draft, props) {
  // A button with the `disabled` attribute would lose the focus.
  return h('button.action', { type: 'button', 'aria-disabled': draft.isSent && 'true', ...props }, label);
}

/**
 * Returns the values to send. A field that was left empty is left out.
 * @param {QuestionField[]} fields
 * @param {Draft} draft
 * @returns {Record<string, FieldValue>}
 */
function contentOf(fields, draft) {
  const entries = fields.flatMap((field) => {
    const value = valueOf(field, draft);
    if (value === '' || (Array.isArray(value) && !value.length)) return [];
    return [[field.id, field.kind === 'number' || field.kind === 'integer' ? Number(value) : value]];
  });
  return Object.fromEntries(entries);
}

/**
 * Returns what a field's control shows: the user's entry, or else the field's default.
 * @param {QuestionField} field
 * @param {Draft} draft
 * @returns {FieldValue}
 */
function valueOf(field, draft) {
  const value = draft.values.get(field.id) ?? field.default;
  const isOption = (/** @type {unknown} */ candidate) => field.options.some((option) => option.value === candidate);
  switch (field.kind) {
    case 'boolean':
      return value === true;
    case 'multipleChoice':
      return Array.isArray(value) ? value.filter(isOption) : [];
    case 'choice':
      return isOption(value) ? String(value) : '';
    case 'number':
    case 'integer':
      return Number.isFinite(Number(value)) ? String(value ?? '') : '';
    default:
      return typeof value === 'string' ? value : '';
  }
}

/**
 * @param {QuestionField} field
 * @param {Draft} draft
 */
function fieldControl(field, draft) {
  const { id, kind, required } = field;
  const value = valueOf(field, draft);
  const label = h('span.plain', null, fieldLabel(field));
  if (kind === 'choice' || kind === 'multipleChoice')
    return h('fieldset.field', null, h('legend', null, label), optionControls(field, draft));
  if (kind === 'boolean') {
    const onchange = (/** @type {Event} */ event) => draft.set(id, inputOf(event).checked);
    return h('label.choice', null, h('input', { type: 'checkbox', '.checked': value, onchange }), label);
  }
  const oninput = (/** @type {Event} */ event) => draft.set(id, inputOf(event).value);
  const number = (kind === 'number' || kind === 'integer') && { type: 'number', step: kind === 'number' ? 'any' : 1 };
  // The attribute sets only the first value. Setting the property would erase an unfinished number, such as "-".
  return h('label.field', null, label, h('input', { type: 'text', ...number, required, value, oninput }));
}

/**
 * @param {QuestionField} field
 * @param {Draft} draft
 */
function optionControls(field, draft) {
  const isMultiple = field.kind === 'multipleChoice';
  const chosen = () => [valueOf(field, draft)].flat().map(String);
  const values = field.options.map((option) => option.value);
  return field.options.map(({ value, label, description }) => {
    /** @param {Event} event */
    const onchange = (event) => {
      const isChosen = (/** @type {string} */ other) =>
        other === value ? inputOf(event).checked : chosen().includes(other);
      draft.set(field.id, isMultiple ? values.filter(isChosen) : value);
    };
    const input = h('input', {
      type: isMultiple ? 'checkbox' : 'radio',
      name: `field-${field.id}`,
      // A browser requires each checkbox that has this attribute, but one checked box is enough.
      required: field.required && !(isMultiple && chosen().length),
      '.checked': chosen().includes(value),
      onchange,
    });
    return h('label.choice', null, input, optionLabel(label, description));
  });
}

/** @param {Event} event */
function inputOf(event) {
  return /** @type {HTMLInputElement} */ (event.target);
}

/** @param {QuestionField} field */
export function fieldLabel({ text, title, id }) {
  return text ?? title ?? id;
}

/**
 * @param {string} label
 * @param {string | null | undefined} description
 */
export function optionLabel(label, description) {
  return h('span', null, label, description && h('span.muted', null, ` · ${description}`));
}
