// Forms, their fields, and buttons that call the service.

import { getAll } from "./api.js";
import { announce, SELDOM, useBusy, usePoll } from "./hooks.js";
import { html, useLayoutEffect, useRef, useState } from "./vendor/preact.js";

/** @typedef {{text: (name: string) => string, data: FormData, pressed: string, form: HTMLFormElement}} Submitted */

/**
 * A form that shows why its submission failed, and that cannot be submitted twice at once.
 * @param {{submit: (submitted: Submitted) => unknown, look?: string, focus?: boolean, children?: View}} props
 */
export function Form({ submit, look = "stack", focus, children }) {
  const { busy, attempt } = useBusy();
  const [error, setError] = useState("");
  const element = useRef(/** @type {HTMLFormElement | null} */ (null));
  useLayoutEffect(() => {
    if (focus) focusOn("input:not([readonly]), textarea, select", element.current);
  }, []);
  /** @param {On<HTMLFormElement, SubmitEvent>} event */
  function onSubmit(event) {
    event.preventDefault();
    const [form, pressed] = [event.currentTarget, event.submitter?.getAttribute("value") ?? ""];
    const data = new FormData(form);
    attempt(() => submit({ text: (name) => `${data.get(name) ?? ""}`.trim(), data, pressed, form }), setError);
  }
  return html`<form ref=${element} class=${look} aria-busy=${busy} onSubmit=${onSubmit}>
    ${children}
    <p class="error" role="alert">${error || null}</p>
  </form>`;
}

/** @param {string} selector @param {ParentNode | null} within */
export function focusOn(selector, within = document) {
  const found = within?.querySelector(selector);
  if (found instanceof HTMLElement) found.focus();
  return found;
}

/**
 * A button whose work may fail. It first puts the `question`, if there is one.
 * @param {{run: () => unknown, question?: string, look?: string, label?: string, children?: View}} props
 */
export function Action({ run, question, look, label, children }) {
  const { busy, attempt } = useBusy();
  const onClick = () => (!question || confirm(question)) && attempt(run, announce);
  return html`<button type="button" class=${look} aria-label=${label} aria-busy=${busy} onClick=${onClick}>
    ${children}
  </button>`;
}

/** @param {string} label @param {View} control @param {View} [hint] */
export const field = (label, control, hint) =>
  html`<label class="field">
    <span>${label}</span>${control}${hint && html`<small class="faint">${hint}</small>`}
  </label>`;

/** @param {string} label @param {string} name @param {boolean} checked */
export const checkbox = (label, name, checked) =>
  html`<label class="tick"><input type="checkbox" name=${name} defaultChecked=${checked} />${label}</label>`;

/** @param {string[]} values @param {unknown} [chosen] @param {(value: string) => string} label */
export const options = (values, chosen, label = (value) => value) =>
  values.map(
    (value) => html`<option key=${value} value=${value} selected=${value === chosen}>${label(value)}</option>`,
  );

/**
 * The name of a workflow, a schedule, a secret or a profile.
 * @param {string} value @param {object} more
 */
export const nameInput = (value = "", more = {}) =>
  html`<input name="name" defaultValue=${value} required pattern="[A-Za-z0-9._\\-]{1,64}" autocomplete="off"
    autocapitalize="off" title="Up to 64 letters, digits, dots, dashes or underscores" ...${more} />`;

/**
 * Another site's password must not be filled from, or saved with, this origin's.
 * @param {object} attributes
 */
export const secretInput = (attributes) =>
  html`<input type="password" autocomplete="one-time-code" ...${attributes} />`;

/**
 * Everything in a list of things that have names.
 * @template {{name: string}} Item @param {string} path @returns {Item[] | undefined}
 */
export function useAll(path) {
  const [items] = usePoll(
    () => getAll(path),
    path,
    () => SELDOM,
  );
  return items;
}

/** @param {{name: string}[] | undefined} items */
export const namesOf = (items = []) => items.map(({ name }) => name);

/** @param {{value?: string | null}} props */
export function ProfileField({ value }) {
  const control = html`<input name="profile" list="profiles" autocomplete="off" defaultValue=${value ?? ""} />`;
  return html`${field("Profile (optional)", control, "A saved login. A new name makes one.")}
    <datalist id="profiles">${options(namesOf(useAll("/profiles")))}</datalist>`;
}

/** @param {string} text @param {string} what */
export function parseJson(text, what = "The JSON") {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} cannot be read: ${/** @type {Error} */ (error).message}`);
  }
}

/**
 * A file input onto which a file can also be dropped.
 * @param {{label: string, accept: string}} props
 */
export function DropZone({ label, accept }) {
  const [name, setName] = useState("");
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const showName = () => setName(input.current?.files?.[0]?.name ?? "");
  /** @param {DragEvent} event */
  function onDrop(event) {
    event.preventDefault();
    if (input.current && event.dataTransfer?.files.length) input.current.files = event.dataTransfer.files;
    showName();
  }
  /** @param {DragEvent} event */
  const allowDrop = (event) => event.preventDefault();
  return html`<label class="drop" onDragOver=${allowDrop} onDrop=${onDrop}>
    <input ref=${input} type="file" name="file" accept=${accept} required onChange=${showName} />
    <strong>${name || label}</strong>
    <span class="faint">${name ? "Drop or choose another to replace it" : "or press to choose one"}</span>
  </label>`;
}
