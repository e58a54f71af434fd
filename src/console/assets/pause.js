// What a pause asks, and the form that answers it.

import { post } from "./api.js";
import { facts, field, form, h } from "./dom.js";
import { controlName, fromNow, words } from "./format.js";

/** @type {Record<string, {title: string, labels: Record<string, string>}>} */
const WORDING = {
  approval: { title: "Approval needed", labels: { continue: "I did it by hand" } },
  login: { title: "Sign-in needed", labels: { provide: "Send and continue", continue: "I signed in by hand" } },
  captcha: { title: "A challenge needs a person", labels: { continue: "I solved it" } },
  input: { title: "A value is missing", labels: { provide: "Send and continue" } },
  review: { title: "Which one is meant?", labels: { choose: "Use this one" } },
  page_changed: { title: "The page is not as it was", labels: { continue: "Go on from the page as it is" } },
  outcome_unknown: {
    title: "Did this go through?",
    labels: { continue: "It happened: go on", retry: "It did not: press again" },
  },
};

/** @typedef {{shown: import("./dom.js").Child[], action: string, carries: () => object}} Part */

/** @param {Pause} pause @returns {Part} */
function approvalPart({ control, subject, site, form: values = {}, amounts = [], consequence }) {
  const cap = h("input", { type: "number", min: "0", step: "any" });
  /** @type {[string, string][]} */
  const sums = amounts.map(({ label, value, currency }) => [
    label || "Amount",
    `${currency}${/\p{L}$/u.test(currency) ? " " : ""}${value.toLocaleString("en", { minimumFractionDigits: 2 })}`,
  ]);
  const shown = [
    facts([
      ["Press", control && controlName(control)],
      ["About", subject || "The page"],
      ["On", site],
      ...Object.entries(values),
      ...sums,
    ]),
    consequence === "payment" &&
      h("details", {}, h("summary", {}, "Allow for a moving price"), field("Highest amount to accept", cap)),
  ];
  return { shown, action: "approve", carries: () => (cap.value ? { max_amount: cap.valueAsNumber } : {}) };
}

/** @param {Pause} pause @returns {Part} */
function fieldsPart({ fields = [] }) {
  // Another site's password must not be filled from, or saved with, this origin's.
  const inputs = fields.map(({ secret }) =>
    h("input", { type: secret ? "password" : "text", autocomplete: secret ? "one-time-code" : "off", required: true }),
  );
  return {
    shown: fields.map(({ label, name }, place) => field(label || name, inputs[place])),
    action: "provide",
    carries: () => ({ values: Object.fromEntries(fields.map(({ name }, place) => [name, inputs[place].value])) }),
  };
}

/** @param {Pause} pause @returns {Part} */
function reviewPart({ candidates = [] }) {
  const radios = candidates.map(({ id }) => h("input", { type: "radio", name: "which", value: id, required: true }));
  const remember = h("input", { type: "checkbox" });
  const choices = candidates.map((candidate, place) =>
    h(
      "label",
      { class: "choice" },
      radios[place],
      controlName(candidate),
      h("span", { class: "faint" }, candidate.context),
    ),
  );
  return {
    shown: [...choices, h("label", {}, remember, " Remember this choice")],
    action: "choose",
    carries: () => ({ candidate: radios.find((radio) => radio.checked)?.value, remember: remember.checked }),
  };
}

/** @returns {Part} */
function doubtPart() {
  const url = h("input", { type: "url", placeholder: "https://" });
  return {
    shown: [field("If it happened, the address to go on from (optional)", url)],
    action: "continue",
    carries: () => (url.value ? { url: url.value } : {}),
  };
}

/** @param {Pause} pause @returns {Part} */
function differencesPart({ differences = [] }) {
  return {
    shown: [h("ul", {}, ...differences.map((what) => h("li", {}, what)))],
    action: "continue",
    carries: () => ({}),
  };
}

/** @type {Record<string, (pause: Pause) => Part>} */
const PARTS = {
  approval: approvalPart,
  login: fieldsPart,
  input: fieldsPart,
  review: reviewPart,
  outcome_unknown: doubtPart,
  page_changed: differencesPart,
};

/** @param {Pause} pause @param {() => void} answered @param {Node} [about] Names the task, away from its own page. */
export function pausePanel(pause, answered, about) {
  const { title, labels } = WORDING[pause.kind] ?? { title: words(pause.kind), labels: {} };
  const part = PARTS[pause.kind]?.(pause) ?? { shown: [], action: "continue", carries: () => ({}) };
  /** @param {string} action */
  async function answer(action) {
    const body = { action, ...(action === part.action ? part.carries() : {}) };
    await post(`/tasks/${pause.task_id}/pauses/${pause.id}/answer`, body);
    dispatchEvent(new Event("pausechange"));
    answered();
  }
  // Enter presses a form's first button, so that must be the one which sends its fields.
  const actions = [...pause.actions].sort((a, b) => Number(b === part.action) - Number(a === part.action));
  const buttons = actions.map((value) => {
    const main = value === part.action;
    const look = main ? "primary" : value === "decline" && "danger";
    return h("button", { value, class: look, formnovalidate: !main }, labels[value] ?? words(value));
  });
  const expiry = h("span", { class: "faint" }, `Expires ${fromNow(pause.expires_at)}`);
  return h(
    "section",
    { class: "card notice needs_human", "aria-label": title },
    form(
      answer,
      h("div", { class: "heading" }, h("h2", {}, title), expiry),
      about,
      h("p", {}, pause.message),
      part.shown,
      h("div", { class: "buttons" }, buttons),
    ),
  );
}
