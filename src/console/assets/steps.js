// Steps in words, and the texts and `${names}` in them.

import { words } from "./format.js";
import { html } from "./vendor/preact.js";

/** @typedef {{depth: number, text: string}} Line */
/** @typedef {(string | number)[]} Path */

const BRANCHES = ["steps", "then", "else", "catch"];
const TARGETED = ["click", "double_click", "right_click", "hover", "check", "uncheck", "stop_before"];
/** Names that have a value without being given one. */
const BUILT_IN = ["today", "loop", "error"];
const PLACEHOLDER = /\$\{\s*([^${}\n]+?)\s*\}/g;

/** @param {string} name */
export const placeholder = (name) => `\${${name}}`;

/** @param {Target} target */
export function targetText(target) {
  if (typeof target === "string") return target;
  const { name, role, in: within, nth, css, test_id } = target;
  const parts = [name, role, css, test_id && `with the test id ${test_id}`, nth && `number ${nth}`];
  return [...parts, within && `in “${within}”`].filter(Boolean).join(" ");
}

/** @param {unknown} value @returns {string} */
function plainText(value) {
  if (Array.isArray(value)) return value.map(plainText).join(", ");
  if (!(value instanceof Object)) return `${value ?? ""}`;
  const said = Object.entries(value).filter(([key, inner]) => !BRANCHES.includes(key) && plainText(inner));
  return said.map(([key, inner]) => `${key} ${inner instanceof Object ? `(${plainText(inner)})` : inner}`).join(", ");
}

/** @param {unknown} value */
const aside = (value) => plainText(value) && ` (${plainText(value)})`;

/** @param {{what: Target, into: string, as?: string}} read */
const readText = ({ what, into, as, ...rest }) =>
  `${targetText(what)} into ${into}${as && as !== "text" ? ` as ${as}` : ""}${aside(rest)}`;

/** @param {{field: Target, text: string}[] | Record<string, string>} slots */
function slotsText(slots) {
  const listed = Array.isArray(slots) ? slots : Object.entries(slots).map(([field, text]) => ({ field, text }));
  return listed.map(({ field, text }) => `“${text}” in ${targetText(field)}`).join(", ");
}

/** @param {{what?: Target, option: string | string[]}} choice */
const choiceText = ({ what, option }) => `“${plainText(option)}”${what ? ` in ${targetText(what)}` : ""}`;

/** @type {Record<string, Function>} */
const PHRASES = {
  ...Object.fromEntries(TARGETED.map((verb) => [verb, targetText])),
  enter: slotsText,
  choose: choiceText,
  read: readText,
  extract: readText,
  download: readText,
};

/** @param {Record<string, unknown>} step */
function actionOf({ timeout, allow, ...action }) {
  const [verb = "", what] = Object.entries(action)[0] ?? [];
  return { verb, what, settings: { timeout, allow } };
}

/** @param {Step} step */
export function describe(step) {
  if (typeof step === "string") return step;
  const { verb, what, settings } = actionOf(step);
  try {
    return `${words(verb)} ${(PHRASES[verb] ?? plainText)(what)}${aside(settings)}`.trim();
  } catch {
    // A step that was edited as JSON can have any shape until the service checks it.
    return JSON.stringify(step);
  }
}

/**
 * A line for each step, and for each of those inside it.
 * @param {Step[]} steps @returns {Line[]}
 */
export function outline(steps, depth = 0) {
  return steps.flatMap((step) => {
    const inner = Object(typeof step === "string" ? null : actionOf(step).what);
    const nested = BRANCHES.filter((key) => Array.isArray(inner[key]) && inner[key].length).flatMap((key) => [
      ...(key === "else" || key === "catch" ? [{ depth, text: words(key) }] : []),
      ...outline(inner[key], depth + 1),
    ]);
    return [{ depth, text: describe(step) }, ...nested];
  });
}

/** @param {Line} line */
export function lineView({ depth, text }) {
  const parts = text.split(PLACEHOLDER).map((part, at) => (at % 2 ? html`<var>${part}</var>` : part));
  return html`<span class="step-line" style=${{ marginLeft: `${depth * 16}px` }}>${parts}</span>`;
}

/** @param {Step[]} steps */
export const stepList = (steps) =>
  html`<ol class="step-list">${steps.map((step) => html`<li>${outline([step]).map(lineView)}</li>`)}</ol>`;

/**
 * A copy with each of its texts changed.
 * @template T @param {T} value @param {(text: string, path: Path) => string} change @param {Path} path @returns {T}
 */
export function mapTexts(value, change, path = []) {
  /** @type {unknown} */
  let copy = value;
  if (typeof value === "string") copy = change(value, path);
  else if (Array.isArray(value)) copy = value.map((item, at) => mapTexts(item, change, [...path, at]));
  else if (value instanceof Object) {
    const entries = Object.entries(value).map(([key, inner]) => [key, mapTexts(inner, change, [...path, key])]);
    copy = Object.fromEntries(entries);
  }
  return /** @type {T} */ (copy);
}

/** @param {unknown} value */
export function textsIn(value) {
  /** @type {{text: string, path: Path}[]} */
  const found = [];
  mapTexts(value, (text, path) => {
    found.push({ text, path });
    return text;
  });
  return found;
}

/**
 * The values that a step types or chooses, each with the name of its field.
 * @param {Step} step
 */
export function typedValues(step) {
  const texts = textsIn(step);
  return texts.flatMap(({ text, path }) => {
    const [verb, slot, part] = path;
    const isNamed = verb === "enter" && typeof slot === "string";
    const isValue = isNamed || (verb === "enter" && part === "text") || (verb === "choose" && slot === "option");
    if (!isValue || !text || text.match(PLACEHOLDER)) return [];
    const target = verb === "enter" ? `enter,${slot},field` : "choose,what";
    const name = texts.find((other) => [target, `${target},name`].includes(`${other.path}`))?.text;
    return [{ text, path, label: isNamed ? slot : (name ?? "") }];
  });
}

/**
 * A copy in which each `${name}` is what `lookup` gives for it, if it gives anything.
 * @template T @param {T} value @param {(name: string) => string | undefined} lookup
 */
export const fillIn = (value, lookup) =>
  mapTexts(value, (text) => text.replace(PLACEHOLDER, (whole, name) => lookup(name) ?? whole));

/**
 * The names to which steps give a value themselves.
 * @param {unknown} steps
 */
export function boundNames(steps) {
  const bound = textsIn(steps).flatMap(({ text, path }) => {
    const [parent, key] = path.slice(-2);
    return key === "into" || (parent === "for_each" && key === "as") ? [text] : parent === "set" ? [`${key}`] : [];
  });
  return [...BUILT_IN, ...bound];
}

/**
 * The names that steps use and must be given.
 * @param {unknown} steps
 */
export function openNames(steps) {
  const used = textsIn(steps).flatMap(({ text, path }) => [
    ...Array.from(`${path} ${text}`.matchAll(PLACEHOLDER), ([, name]) => name),
    ...(`${path}`.endsWith("for_each,in") && !text.match(PLACEHOLDER) ? [text] : []),
  ]);
  const bound = boundNames(steps);
  return [...new Set(used.map((name) => name.split(".")[0]))].filter((name) => !bound.includes(name));
}

/**
 * `name`, or `name_2` and so on if it is taken.
 * @param {string} name @param {string[]} taken
 */
export function freeName(name, taken) {
  let free = name;
  for (let count = 2; taken.includes(free); count++) free = `${name}_${count}`;
  return free;
}
