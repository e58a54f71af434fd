// The steps of an open task, as a list that is edited, run again and saved as a workflow.

import { answer, get, nullIfMissing, post, put } from "../api.js";
import { StepBox } from "../browser/step-box.js";
import { capitalized } from "../format.js";
import { Action, Form, field, focusOn, nameInput } from "../forms.js";
import { Card } from "../parts.js";
import { go } from "../route.js";
import { FailureEvidence } from "../tasks/failure.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import * as drafts from "./draft.js";
import { draftOf, startOver } from "./open.js";
import { Parameters } from "./parameters.js";
import { StepRow } from "./step.js";

/** @param {{task: Task, draft: Draft}} props */
function SaveForm({ task, draft }) {
  /** @param {import("../forms.js").Submitted} submitted */
  async function save({ text }) {
    const name = text("name");
    const other = name !== draft.name && (await get(`/workflows/${name}`).catch(nullIfMissing));
    if (other && !confirm(`There is a workflow named ${name}. Save this as its next version?`)) return;
    await put(`/workflows/${name}`, {
      ...draft.base,
      description: text("description") || undefined,
      parameters: drafts.parametersOf(draft),
      steps: drafts.stepsOf(draft),
    });
    // Its browser is needed no more.
    await (task.pause?.kind === "steps" ? answer(task.pause, { action: "finish" }) : post(`/tasks/${task.id}/cancel`));
    go(`/workflows/${name}`);
  }
  const description = html`<input name="description" autocomplete="off"
    defaultValue=${draft.base.description ?? ""} />`;
  return html`<${Card} title="Save as a workflow">
    <${Form} submit=${save}>
      ${field("Workflow name", nameInput(draft.name, { placeholder: "order-groceries" }))}
      ${field("Description (optional)", description)}
      <div class="buttons"><button class="primary">Save and close</button></div>
    <//>
  <//>`;
}

/**
 * Moves the focus once the list has been drawn again.
 * @param {string} selector
 */
const focusSoon = (selector) =>
  setTimeout(() => {
    const found = focusOn(selector);
    if (found instanceof HTMLInputElement) found.select();
  });

/** @param {import("../tasks/task.js").Loaded & {remote: import("../browser/remote.js").Remote}} props */
export function Editor({ task, spec, entries, steps, remote }) {
  const [draft, change] = useState(() => draftOf(task, spec, []));
  const pause = task.pause?.kind === "steps" ? task.pause : undefined;
  useLayoutEffect(() => pause && change((draft) => drafts.catchUp(draft, pause, steps, entries)), [pause?.id, steps]);
  useLayoutEffect(() => drafts.storeDraft(task.id, draft), [draft]);
  const { items } = draft;

  /** @param {number} place */
  function runFrom(place) {
    const ids = items.slice(place).map(({ id }) => id);
    remote.run(drafts.runnable(draft, items.slice(place), spec), {
      before: (pause) => change((draft) => ({ ...draft, replay: { ids, pause: pause.id } })),
      after: (task) => task || change((draft) => ({ ...draft, replay: undefined })),
    });
  }

  const failure =
    pause?.error &&
    html`<p class="error" role="alert">${capitalized(pause.error.message)}</p>
    <${FailureEvidence} entries=${entries} />`;
  const failed = items.find(({ id }) => id === draft.failed?.id && pause?.id === draft.failed.pause);
  const running = task.step && drafts.replayedItem(draft, task.step.path);
  const marker = html`<li key="marker" class="marker">
    New steps go here
    <button class="link" onClick=${() => change({ ...draft, before: undefined })}>Add at the end instead</button>
  </li>`;

  /** @param {DraftItem} item @param {number} place */
  function row(item, place) {
    const { id } = item;
    /** @param {number} to @param {string} icon */
    const mover = (to, icon) =>
      items[to] &&
      (() => {
        change(drafts.moveStep(draft, place, to));
        focusSoon(`#step-${id} [data-icon=${icon}]`);
      });
    const actions = {
      run: draft.replay ? undefined : () => runFrom(place),
      up: mover(place - 1, "up"),
      down: mover(place + 1, "down"),
      remove() {
        const neighbour = items[place + 1] ?? items[place - 1];
        change(drafts.removeStep(draft, id));
        focusSoon(neighbour ? `#step-${neighbour.id} [data-icon=edit]` : "[name=step]");
      },
      refocus: () => focusSoon(`#step-${id} [data-icon=edit]`),
    };
    /** @param {ReturnType<typeof import("../steps.js").typedValues>[number]} value */
    function makeParameter(value) {
      const name = drafts.parameterName(draft, value.label);
      change(drafts.makeParameter(draft, id, value, name));
      focusSoon(`[data-parameter="${name}"]`);
    }
    /** @param {Step} step */
    const save = (step) => change((draft) => drafts.replaceStep(draft, id, step));
    const status = item === failed ? "failed" : id === running ? "running" : "";
    const view = html`<${StepRow} key=${id} item=${item} number=${place + 1} status=${status} actions=${actions}
      save=${save} makeParameter=${makeParameter}>${item === failed && failure}<//>`;
    return id === draft.before ? [marker, view] : [view];
  }

  const again = html`<${Action} look="small" run=${() => startOver(task, spec, draft)}>Run all in a new browser<//>`;
  return html`<${Card} title="Steps" aside=${items.length > 0 && again}>
      ${
        items.length
          ? html`<ol class="draft">${items.flatMap(row)}</ol>`
          : html`<p class="faint">What you click and type on the picture shows here.</p>`
      }
      <${StepBox} remote=${remote} />
      ${!failed && failure}
    <//>
    <${Parameters} draft=${draft} change=${change} />
    ${items.length > 0 && html`<${SaveForm} task=${task} draft=${draft} />`}`;
}
