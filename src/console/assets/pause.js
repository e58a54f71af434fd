// What a pause asks, and the form that answers it.

import { answer } from "./api.js";
import { controlName, fromNow, money, words } from "./format.js";
import { checkbox, Form, field, secretInput } from "./forms.js";
import { Card, facts } from "./parts.js";
import { html } from "./vendor/preact.js";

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

/** @typedef {import("./forms.js").Submitted} Submitted */
/** @typedef {{shown?: View, action: string, carries?: (submitted: Submitted) => object}} Part */

/** @param {Pause} pause @returns {Part} */
function approvalPart({ control, subject, site, form = {}, amounts = [], consequence }) {
  /** @type {[string, string][]} */
  const sums = amounts.map((amount) => [amount.label || "Amount", money(amount)]);
  const cap = field("Highest amount to accept", html`<input name="cap" type="number" min="0" step="any" />`);
  const shown = [
    facts([
      ["Press", control && controlName(control)],
      ["About", subject || "The page"],
      ["On", site],
      ...Object.entries(form),
      ...sums,
    ]),
    consequence === "payment" && html`<details><summary>Allow for a moving price</summary>${cap}</details>`,
  ];
  return { shown, action: "approve", carries: ({ text }) => (text("cap") ? { max_amount: Number(text("cap")) } : {}) };
}

/** @param {Pause} pause @returns {Part} */
function fieldsPart({ fields = [] }) {
  const shown = fields.map(({ label, name, secret }, at) => {
    const attributes = { name: `field-${at}`, required: true };
    return field(label || name, secret ? secretInput(attributes) : html`<input autocomplete="off" ...${attributes} />`);
  });
  /** @param {Submitted} submitted */
  const carries = ({ data }) => ({
    values: Object.fromEntries(fields.map(({ name }, at) => [name, data.get(`field-${at}`)])),
  });
  return { shown, action: "provide", carries };
}

/** @param {Pause} pause @returns {Part} */
function reviewPart({ candidates = [] }) {
  const choices = candidates.map(
    (candidate) => html`<label class="choice">
      <input type="radio" name="candidate" value=${candidate.id} required />
      <span>${controlName(candidate)} <span class="faint">${candidate.context}</span></span>
    </label>`,
  );
  return {
    shown: [choices, checkbox("Remember this choice", "remember", false)],
    action: "choose",
    carries: ({ data }) => ({ candidate: data.get("candidate"), remember: data.has("remember") }),
  };
}

/** @param {Pause} pause @returns {Part} */
function doubtPart(pause) {
  const url = html`<input name="url" type="url" placeholder="https://" />`;
  return {
    shown: [
      pause.url && html`<p class="faint">On ${pause.url}</p>`,
      field("If it happened, the address to go on from (optional)", url),
    ],
    action: "continue",
    carries: ({ text }) => ({ url: text("url") || undefined }),
  };
}

/** @param {Pause} pause @returns {Part} */
const differencesPart = ({ differences = [] }) => ({
  shown: html`<ul>${differences.map((what) => html`<li>${what}</li>`)}</ul>`,
  action: "continue",
});

/** @type {Record<string, (pause: Pause) => Part>} */
const PARTS = {
  approval: approvalPart,
  login: fieldsPart,
  input: fieldsPart,
  review: reviewPart,
  outcome_unknown: doubtPart,
  page_changed: differencesPart,
};

/** @param {Pause} pause */
export const expiry = (pause) => html`<span class="faint">Expires ${fromNow(pause.expires_at)}</span>`;

/**
 * For any pause but `steps`, which needs the page.
 * @param {{pause: Pause, answered: () => unknown, children?: View}} props
 */
export function PausePanel({ pause, answered, children }) {
  const { title, labels } = WORDING[pause.kind] ?? { title: words(pause.kind), labels: {} };
  const part = PARTS[pause.kind]?.(pause) ?? { action: "continue" };
  /** @param {Submitted} submitted */
  async function submit(submitted) {
    const action = submitted.pressed;
    await answer(pause, { action, ...(action === part.action && part.carries?.(submitted)) });
    dispatchEvent(new Event("pausechange"));
    await answered();
  }
  // Enter presses a form's first button, so that must be the one which sends its fields.
  const actions = [...pause.actions].sort((a, b) => Number(b === part.action) - Number(a === part.action));
  const buttons = actions.map((value) => {
    const main = value === part.action;
    const look = main ? "primary" : value === "decline" && "danger";
    return html`<button value=${value} class=${look} formNoValidate=${!main}>${labels[value] ?? words(value)}</button>`;
  });
  return html`<${Card} title=${title} tone="needs_human" aside=${expiry(pause)}>
    <${Form} submit=${submit}>
      ${children}
      <p>${pause.message}</p>
      ${part.shown}
      <div class="buttons">${buttons}</div>
    <//>
  <//>`;
}
