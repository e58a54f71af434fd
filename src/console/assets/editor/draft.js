// The steps that are being written, and each change to them. The service knows only what was done, so the list that a
// person edits is kept in the tab.

import { cellText } from "../format.js";
import { boundNames, fillIn, freeName, mapTexts, openNames, placeholder } from "../steps.js";

/** @param {string} id Of the open task. */
const storageKey = (id) => `draft:${id}`;

/** @param {string} id */
export const hasDraft = (id) => storageKey(id) in sessionStorage;

/** @param {string} id @returns {Draft | null} */
export const storedDraft = (id) => JSON.parse(sessionStorage.getItem(storageKey(id)) ?? "null");

/** @param {string} id @param {Draft} draft */
export const storeDraft = (id, draft) => sessionStorage.setItem(storageKey(id), JSON.stringify(draft));

/** @param {unknown} value */
function typeOf(value) {
  if (Array.isArray(value)) return "list";
  if (typeof value === "number" || typeof value === "boolean") return typeof value;
  return /^\d{4}-\d\d-\d\d$/.test(`${value}`) ? "date" : /^file_\w{26}$/.test(`${value}`) ? "file" : "text";
}

/** @param {Definition} definition @param {Partial<Values>} values @param {string} name @returns {Draft} */
export function newDraft({ steps = [], parameters = {}, ...base }, { inputs = {}, secrets = {} }, name) {
  const given = [
    ...Object.entries(inputs).map(([name, value]) => [name, { type: typeOf(value) }]),
    ...Object.entries(secrets).map(([name, secret]) => {
      const { stored } = Object(secret);
      return [name, { type: "secret", default: stored && { stored } }];
    }),
  ];
  const defaults = Object.entries(parameters).flatMap(([name, { type, default: value }]) =>
    type === "secret" || value === undefined ? [] : [[name, value]],
  );
  return {
    name,
    base,
    items: steps.map((step, id) => ({ id, step })),
    parameters: { ...Object.fromEntries(given), ...parameters },
    samples: { ...Object.fromEntries(defaults), ...inputs },
    done: [],
    nextId: steps.length,
  };
}

/** @param {Draft} draft */
export const stepsOf = (draft) => draft.items.map(({ step }) => step);

/** @param {Draft} draft */
export const usedNames = (draft) => openNames([draft.base.url, stepsOf(draft)]);

/**
 * Those that were declared, and any other name that the steps use.
 * @param {Draft} draft @param {(name: string) => string} guess Gives the type of such a name.
 * @returns {Record<string, Parameter>}
 */
export function parametersOf(draft, guess = () => "text") {
  const undeclared = usedNames(draft).filter((name) => !(name in draft.parameters));
  return { ...draft.parameters, ...Object.fromEntries(undeclared.map((name) => [name, { type: guess(name) }])) };
}

/**
 * Takes in what the task has done since it was last seen.
 * @param {Draft} draft @param {Pause} pause Of kind `steps`. @param {Step[]} steps The task's `/steps`.
 * @param {Entry[]} entries Its journal. @returns {Draft}
 */
export function catchUp(draft, pause, steps, entries) {
  const done = steps.map((step) => JSON.stringify(step));
  if (draft.replay) {
    if (draft.replay.pause === pause.id) return draft;
    const id = pause.error ? replayedItem(draft, pause.error.step) : undefined;
    // What a person does next is meant for the place where the page now is.
    return { ...draft, done, replay: undefined, before: id, failed: id === undefined ? id : { id, pause: pause.id } };
  }
  let kept = 0;
  while (kept < done.length && done[kept] === draft.done[kept]) kept++;
  if (kept === done.length && kept === draft.done.length) return draft;

  const fresh = steps.slice(kept).map((step, at) => ({ id: draft.nextId + at, step, source: kept + at }));
  const items = draft.items.filter(({ source }) => source === undefined || source < kept);
  const place = items.findIndex(({ id }) => id === draft.before);
  items.splice(place < 0 ? items.length : place, 0, ...fresh);
  // A new name stands for text that the service must not keep, unless it asked for that text in the open.
  const asked = entries.flatMap((entry) => (entry.kind === "pause" ? (entry.pause.fields ?? []) : []));
  /** @param {string} name */
  const guess = (name) => (asked.some((field) => field.name === name && !field.secret) ? "text" : "secret");
  const known = { ...draft, items, parameters: parametersOf(draft) };
  return { ...known, parameters: parametersOf(known, guess), done, nextId: draft.nextId + fresh.length };
}

/**
 * The item that a step's path stands for during a replay. Its first number is the place of the pause.
 * @param {Draft} draft @param {string} path
 */
export const replayedItem = ({ replay }, path) => replay?.ids[Number(path.split(".")[1]) - 1];

/**
 * The steps with the samples in place of those names for which the task has no value, or another.
 * @param {Draft} draft @param {DraftItem[]} items @param {Spec} spec
 */
export function runnable({ samples }, items, { inputs = {} }) {
  const steps = items.map(({ step }) => step);
  return fillIn(steps, (name) =>
    name in samples && cellText(samples[name]) !== cellText(inputs[name]) ? cellText(samples[name]) : undefined,
  );
}

/** @param {Draft} draft @param {number} id @param {Step} step @returns {Draft} */
export const replaceStep = (draft, id, step) => ({
  ...draft,
  items: draft.items.map((item) => (item.id === id ? { ...item, step } : item)),
});

/** @param {Draft} draft @param {number} id @returns {Draft} */
export function removeStep(draft, id) {
  const next = draft.items[draft.items.findIndex((item) => item.id === id) + 1];
  const before = draft.before === id ? next?.id : draft.before;
  return { ...draft, items: draft.items.filter((item) => item.id !== id), before };
}

/** @param {Draft} draft @param {number} from @param {number} to @returns {Draft} */
export function moveStep(draft, from, to) {
  const items = [...draft.items];
  items.splice(to, 0, ...items.splice(from, 1));
  return { ...draft, items };
}

/**
 * A name for the value of the field with that label.
 * @param {Draft} draft @param {string} label
 */
export function parameterName(draft, label) {
  const name = label.toLowerCase().match(/\p{L}[\p{L}\p{N}]*/gu) ?? ["value"];
  return freeName(name.slice(0, 3).join("_"), takenNames(draft));
}

/** @param {Draft} draft */
export const takenNames = (draft) => [...Object.keys(parametersOf(draft)), ...boundNames(stepsOf(draft))];

/**
 * Puts a name in place of a typed value, and of the same words where a later step goes by them to find its row or link.
 * @param {Draft} draft @param {number} id @param {{text: string, path: import("../steps.js").Path}} value
 * @param {string} name @returns {Draft}
 */
export function makeParameter(draft, id, value, name) {
  const place = draft.items.findIndex((item) => item.id === id);
  const items = draft.items.map((item, at) => {
    const step = mapTexts(item.step, (text, path) => {
      const isValue = at === place && `${path}` === `${value.path}`;
      const findsIt = /(^click|^click,name|,in)$/.test(`${path}`) && text.toLowerCase() === value.text.toLowerCase();
      return isValue || (at > place && findsIt) ? placeholder(name) : text;
    });
    return { ...item, step };
  });
  const parameters = { ...draft.parameters, [name]: { type: typeOf(value.text) } };
  return { ...draft, items, parameters, samples: { ...draft.samples, [name]: value.text } };
}

/** @param {Draft} draft @param {string} old @param {string} name @returns {Draft} */
export function renameParameter(draft, old, name) {
  /** @template T @param {Record<string, T>} values */
  const rekeyed = (values) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key === old ? name : key, value]));
  /** @param {string} used */
  const lookup = (used) => (used.split(".")[0] === old ? placeholder(name + used.slice(old.length)) : undefined);
  const { base, items } = fillIn(draft, lookup);
  return { ...draft, base, items, parameters: rekeyed(parametersOf(draft)), samples: rekeyed(draft.samples) };
}
