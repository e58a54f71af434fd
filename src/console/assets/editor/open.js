// Opens a browser in which steps are written.

import { answer, post, WAIT } from "../api.js";
import { cellText } from "../format.js";
import { go } from "../route.js";
import { fillIn, openNames, placeholder } from "../steps.js";
import { storedName } from "../workflows/parameters.js";
import { newDraft, stepsOf, storeDraft, storedDraft } from "./draft.js";

/** @typedef {Partial<Values> & {name?: string, profile?: string}} Given */

/**
 * What a workflow saves, out of one that was read back or out of a task's request.
 * @param {Definition} source @returns {Definition}
 */
export function definitionOf({ description, parameters, url, goal, steps, limits, browser, output_schema, ...source }) {
  // These two are about one run, and a batch or a schedule would wait on them.
  const policy = source.policy && { ...source.policy, failure: undefined };
  const options = source.options && { ...source.options, keep_open: undefined };
  return { description, parameters, url, goal, steps, policy, limits, browser, options, output_schema };
}

/**
 * A new task, with no step done, for this draft.
 * @param {Draft} draft @param {Given} given @param {string} query @returns {Promise<Task>}
 */
async function openTask(draft, { name, profile, secrets }, query = "") {
  const { base, samples, parameters } = draft;
  const lacking = openNames(base.url).filter((name) => !(name in samples));
  if (lacking.length) throw new Error(`The address needs a value for ${lacking.join(", ")}.`);
  const url = fillIn(base.url, (name) => {
    const text = cellText(samples[name]);
    return base.url.startsWith(placeholder(name)) ? text : encodeURIComponent(text);
  });
  const defaults = Object.entries(parameters).flatMap(([name, one]) =>
    storedName(one.default) ? [[name, one.default]] : [],
  );
  const task = await post(`/tasks?${query}`, {
    name: name ?? (draft.name ? `Editing ${draft.name}` : undefined),
    url,
    profile,
    inputs: samples,
    secrets: { ...Object.fromEntries(defaults), ...secrets },
    policy: base.policy,
    limits: base.limits,
    browser: base.browser,
    options: { ...base.options, keep_open: true },
  });
  const items = draft.items.map(({ id, step }) => ({ id, step }));
  storeDraft(task.id, { ...draft, items, done: [], before: undefined, replay: undefined, failed: undefined });
  return task;
}

/**
 * Lists the steps beside their first page. None runs until it is asked to.
 * @param {Definition} source @param {Given} given @param {string} name Of the workflow that it is.
 */
export async function openEditor(source, given, name = "") {
  const definition = definitionOf(source);
  definition.steps ??= definition.goal ? [definition.goal] : [];
  go(`/tasks/${(await openTask(newDraft(definition, given, name), given)).id}`);
}

/**
 * Whether it holds what the service shows in place of a secret.
 * @param {unknown} value
 */
export const isMasked = (value) => JSON.stringify(value).includes("[secret]");

/** @param {Record<string, unknown>} values */
const unmasked = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => !isMasked(value)));

/**
 * What a new task can be given of an earlier one's request. What was masked has to be asked for.
 * @param {Task} task @param {Spec} spec @returns {Given & Values}
 */
export const givenAgain = (task, { profile, inputs = {}, secrets = {} }) => ({
  name: task.name ?? undefined,
  profile,
  inputs: unmasked(inputs),
  secrets: unmasked(secrets),
});

/**
 * The draft that this tab has of a task, or else a new one with these steps.
 * @param {Task} task @param {Spec} spec @param {Step[]} steps
 */
export const draftOf = (task, spec, steps) =>
  storedDraft(task.id) ?? newDraft({ ...definitionOf(spec), steps }, givenAgain(task, spec), "");

/**
 * Goes on with the draft of a task that has ended, or else with what it did.
 * @param {Task} task @param {Spec} spec @param {Step[]} steps
 */
export async function editDone(task, spec, steps) {
  const draft = draftOf(task, spec, steps);
  go(`/tasks/${(await openTask(draft, givenAgain(task, spec))).id}`);
}

/**
 * Runs every step in a new browser, as a saved workflow would, and closes this one.
 * @param {Task} task @param {Spec} spec @param {Draft} draft
 */
export async function startOver(task, spec, draft) {
  const { id, pause } = await openTask(draft, givenAgain(task, spec), WAIT);
  const moved = storedDraft(id);
  if (moved && pause?.kind === "steps") {
    await answer(pause, { action: "run", steps: stepsOf(moved) }).catch(async (error) => {
      await post(`/tasks/${id}/cancel`);
      throw error;
    });
    storeDraft(id, { ...moved, replay: { ids: moved.items.map((item) => item.id), pause: pause.id } });
  }
  await post(`/tasks/${task.id}/cancel`);
  go(`/tasks/${id}`);
}
