// The form for a new task, which is either shown on the page or described.

import { post } from "../api.js";
import { openEditor } from "../editor/open.js";
import { Action, checkbox, Form, field, ProfileField, parseJson } from "../forms.js";
import { Card, Heading } from "../parts.js";
import { go } from "../route.js";
import { html, useState } from "../vendor/preact.js";
import { mendChoice, mendPolicy } from "./mend.js";

/** The examples are written for the shop that `errand demo --serve` opens. */
const EXAMPLES = { "Place an order": "order.json", "Read a list": "prices.yaml", "Meet a sign-in": "account.yaml" };

/** @param {Record<string, unknown>} task */
function oneStepALine(task) {
  const lines = Object.entries(task).map(([name, value]) => {
    const items = Array.isArray(value) && value.map((item) => `    ${JSON.stringify(item)}`);
    return `  "${name}": ${items ? `[\n${items.join(",\n")}\n  ]` : JSON.stringify(value)}`;
  });
  return `{\n${lines.join(",\n")}\n}`;
}

/** @param {import("../forms.js").Submitted} submitted */
async function start({ text, data, pressed }) {
  const written = parseJson(text("more") || "{}");
  const request = {
    ...Object.fromEntries(["url", "name", "goal", "profile"].map((key) => [key, text(key) || undefined])),
    ...(Array.isArray(written) ? { steps: written } : written),
  };
  if (pressed === "record") return openEditor(request, request);
  const options = { ...(data.has("pictures") && { screenshots: "steps" }), ...request.options };
  const task = await post("/tasks", { ...request, options, policy: { ...mendPolicy(data), ...request.policy } });
  go(`/tasks/${task.id}`);
}

export function NewTask() {
  const [example, setExample] = useState({ url: "", goal: "", more: "", round: 0 });
  /** @param {string} file */
  async function fillFrom(file) {
    const { url, goal, options: _, ...others } = await (await fetch(`console/examples/${file}`)).json();
    setExample({ url, goal, more: oneStepALine(others), round: example.round + 1 });
  }
  const url = html`<input name="url" type="url" required placeholder="https://" defaultValue=${example.url} />`;
  const goal = html`<textarea name="goal" rows="2" placeholder="Search for oat milk, then open the first result"
    defaultValue=${example.goal} />`;
  const more = html`<textarea name="more" rows=${example.more ? 15 : 5} class="code" spellcheck=${false}
    placeholder='{"steps": []}' defaultValue=${example.more} />`;
  return html`<${Heading} title="New task" />
    <div class="split">
      <${Form} key=${example.round} submit=${start} look="card stack">
        ${field("Address", url)}
        <div class="fields">
          ${field("Name (optional)", html`<input name="name" autocomplete="off" />`)}
          <${ProfileField} />
        </div>
        <h2 class="ruled">Show it once</h2>
        <p class="faint">The page opens here. What you click, type and point at becomes steps that you can save.</p>
        <div class="buttons"><button class="primary" value="record">Record steps</button></div>
        <h2 class="ruled">Or describe it</h2>
        ${field("Goal", goal)}
        ${field("Steps, inputs and other fields, as JSON (optional)", more)}
        ${checkbox("Keep a screenshot of every action", "pictures", true)}
        ${mendChoice()}
        <div class="buttons"><button class="primary">Start task</button></div>
      <//>
      <${Card} title="Examples">
        ${Object.entries(EXAMPLES).map(([label, file]) => html`<${Action} run=${() => fillFrom(file)}>${label}<//>`)}
        <p class="faint">These run against the shop that <code>errand demo --serve</code> opens.</p>
      <//>
    </div>`;
}
