// The form for a new task.

import { post } from "./api.js";
import { button, field, form, h } from "./dom.js";

/** The examples are written for the shop that `errand demo --serve` opens. */
const EXAMPLES = { "Place an order": "order.json", "Read a list": "prices.yaml", "Meet a sign-in": "account.yaml" };

export function composeView() {
  const url = h("input", { type: "url", required: true, placeholder: "https://" });
  const goal = h("textarea", { rows: "3", placeholder: "Search for oat milk, then open the first result" });
  const rest = h("textarea", { rows: "13", class: "code", spellcheck: "false", placeholder: '{"steps": []}' });
  const pictures = h("input", { type: "checkbox", checked: true });

  /** @param {string} name */
  async function useExample(name) {
    const { url: address, goal: aim, options: _, ...others } = await (await fetch(`console/examples/${name}`)).json();
    url.value = address;
    goal.value = aim;
    rest.value = oneStepALine(others);
  }

  async function start() {
    const more = parse(rest.value);
    const options = { ...(pictures.checked && { screenshots: "steps" }), ...more.options };
    const reply = await post("/tasks", { url: url.value, goal: goal.value.trim() || undefined, ...more, options });
    location.hash = `#/tasks/${(await reply.json()).id}`;
  }

  const examples = Object.entries(EXAMPLES).map(([label, name]) => button(label, () => useExample(name)));
  const hint = h(
    "p",
    { class: "faint" },
    "These run against the shop that ",
    h("code", {}, "errand demo --serve"),
    " opens.",
  );
  const fields = form(
    start,
    field("Address", url),
    field("Goal", goal),
    field("Steps, inputs and other fields, as JSON (optional)", rest),
    h("label", {}, pictures, " Keep a screenshot of every action"),
    h("div", { class: "buttons" }, h("button", { class: "primary" }, "Start task")),
  );
  const aside = h("aside", { class: "card stack" }, h("h2", {}, "Examples"), examples, hint);
  return [
    h("div", { class: "heading" }, h("h1", {}, "New task")),
    h("div", { class: "compose" }, h("section", { class: "card" }, fields), aside),
  ];
}

/** @param {string} text @returns {{options?: object}} */
function parse(text) {
  try {
    const value = JSON.parse(text.trim() || "{}");
    return Array.isArray(value) ? Object.fromEntries([["steps", value]]) : { ...value };
  } catch (error) {
    throw new Error(`The JSON cannot be read: ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {Record<string, unknown>} task */
function oneStepALine(task) {
  const lines = Object.entries(task).map(([name, value]) => {
    const items = Array.isArray(value) && value.map((item) => `    ${JSON.stringify(item)}`);
    return `  "${name}": ${items ? `[\n${items.join(",\n")}\n  ]` : JSON.stringify(value)}`;
  });
  return `{\n${lines.join(",\n")}\n}`;
}
