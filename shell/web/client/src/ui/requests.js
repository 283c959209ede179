// Renders what an agent asks of the user: requests for permission, and questions with their options and answers.

/** @import { Agent, Permission, Question, QuestionField } from '../../types/model.js' */
/** @import { Draft } from './answer.js' */
/** @import { Formatter } from './formatter.js' */
/** @import { ToolBlock } from './launch.js' */
import { fieldLabel, optionLabel, permissionForm, questionForm } from './answer.js';
import { h } from './dom.js';
import { withVisibleEscapes } from './escapes.js';
import { statusIcon } from './icons.js';
import { link } from './inline.js';

/**
 * @param {Permission} permission
 * @param {Formatter} words
 * @param {Draft} [draft] Given if the user can answer here.
 */
export function permissionView(permission, words, draft) {
  const { title, description, options, fields = [], pending, selectedOptionId } = permission;
  const chosen = options.find((option) => option.optionId === selectedOptionId)?.name;
  return [
    heading(words.get('web.permission'), pending, pending ? pendingText(draft, words) : chosen, words),
    title && h('p.plain', null, withVisibleEscapes(title)),
    description !== title && description && h('p.plain.muted', null, withVisibleEscapes(description)),
    draft ? permissionForm(permission, draft, words) : fieldViews(fields, words),
  ];
}

/**
 * @param {Question} question
 * @param {Formatter} words
 * @param {Draft} [draft] Given if the user can answer here.
 */
export function questionView(question, words, draft) {
  const { message, url, fields, pending, action } = question;
  const outcomeKeys = new Map([
    ['accept', 'web.question.answered'],
    ['decline', 'question.declined'],
    ['cancel', 'status.cancelled'],
  ]);
  const outcomeKey = outcomeKeys.get(action ?? '');
  const state = pending ? pendingText(draft, words) : outcomeKey && words.get(outcomeKey);
  return [
    heading(words.get('question'), pending, state, words),
    message && !fields.some((field) => field.text === message) && h('p.plain', null, message),
    url && h('p.plain', null, link(url, url)),
    draft ? questionForm(question, draft, words) : fieldViews(fields, words),
  ];
}

/**
 * @param {Draft | undefined} draft
 * @param {Formatter} words
 */
function pendingText(draft, words) {
  return words.get(draft ? 'web.answer.pending' : 'web.permission.pending');
}

/**
 * @param {string} name
 * @param {boolean} pending
 * @param {string | undefined} state
 * @param {Formatter} words
 */
function heading(name, pending, state, words) {
  return h(
    'div.heading',
    null,
    h('span.lead', null, pending && statusIcon('waiting'), name),
    h('span.muted', null, state ?? words.get('web.permission.closed')),
  );
}

/**
 * Renders what the call of a question tool asks, if it is one.
 * @param {ToolBlock} call
 * @param {Formatter} words
 */
export function askedQuestions({ questions, status }, words) {
  if (!questions) return null;
  // A call that succeeded may have its answer in its output alone.
  const isUnanswered =
    (status === 'failed' || status === 'cancelled') && questions.every(({ answer }) => answer == null);
  const note = isUnanswered && h('p.muted', null, words.get('web.question.unanswered'));
  return h('div.questions', null, fieldViews(questions, words), note);
}

/**
 * Renders each field with its options. The chosen options are marked, and an answer that is no option follows them.
 * @param {QuestionField[]} fields
 * @param {Formatter} words
 */
function fieldViews(fields, words) {
  return fields.map((field) => {
    const answers = [field.answer ?? []].flat().map((answer) => answerText(answer, words));
    const ownAnswers = answers.filter((answer) => !field.options.some((option) => option.value === answer));
    const items = [
      ...field.options.map((option) => optionView(option, answers.includes(option.value), words)),
      ...ownAnswers.map((label) => optionView({ label }, true, words)),
    ];
    return h('div.field', null, h('p.plain', null, fieldLabel(field)), items.length > 0 && h('ul.steps', null, items));
  });
}

/**
 * @param {{ label: string, description?: string | null }} option
 * @param {boolean} chosen
 * @param {Formatter} words
 */
function optionView({ label, description }, chosen, words) {
  return h(
    'li',
    { 'data-chosen': chosen },
    statusIcon(chosen ? 'completed' : 'pending'),
    chosen && h('span.visually-hidden', null, words.get('web.question.answer')),
    optionLabel(label, description),
  );
}

/**
 * @param {unknown} answer
 * @param {Formatter} words
 */
function answerText(answer, words) {
  if (typeof answer === 'boolean') return words.get(answer ? 'question.yes' : 'question.no');
  return typeof answer === 'string' ? answer : JSON.stringify(answer);
}

/**
 * Says what an agent waits for: its oldest open request, and how many more there are. Empty if it has none.
 * @param {Agent} agent
 * @param {Formatter} words
 */
export function waitingFor({ pendingPermissions = [], pendingQuestions = [], activity }, words) {
  const [permission] = pendingPermissions;
  const [question] = pendingQuestions;
  if (!permission && !question) return '';
  const kind = words.get(permission ? 'web.permission' : 'question');
  const subject = permission
    ? (permission.title ?? permission.description ?? activity)
    : (question.message ?? question.fields.map(fieldLabel)[0]);
  const text = subject
    ? words.get('request.about', {
        kind,
        subject: subject.length > 400 ? `${subject.slice(0, 400).toWellFormed()}…` : subject,
      })
    : kind;
  const more = pendingPermissions.length + pendingQuestions.length - 1;
  return more ? `${text} (+${more})` : text;
}

/**
 * Whether a request is about this call. A hook may name the call only by its title, and a long one is cut at
 * another length than the call's.
 * @param {{ toolCallId?: string | null, title?: string | null }} request
 * @param {ToolBlock} call
 */
export function isAboutCall({ toolCallId, title }, call) {
  if (toolCallId) return toolCallId === call.toolCallId;
  if (!call.active || !title || !call.title) return false;
  const continues = (/** @type {string} */ text, /** @type {string} */ cut) =>
    cut.endsWith('…') && text.startsWith(cut.slice(0, -1));
  return title === call.title || continues(title, call.title) || continues(call.title, title);
}
