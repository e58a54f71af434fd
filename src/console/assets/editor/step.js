// One step of a draft, with the buttons that run, change, move and delete it.

import { parseStep } from "../browser/step-box.js";
import { words } from "../format.js";
import { Form, field } from "../forms.js";
import { lineView, mapTexts, outline, textsIn, typedValues } from "../steps.js";
import { html, useState } from "../vendor/preact.js";

/** @typedef {import("../forms.js").Submitted} Submitted */

/** Each is the path of a 16 by 16 drawing. */
const ICONS = {
  run: "M5 3l8 5-8 5z",
  edit: "M3 13l1-3.5L10.5 3 13 5.5 6.5 12z",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  remove: "M4 4l8 8M12 4l-8 8",
};

/** @param {keyof typeof ICONS} icon @param {string} label @param {(() => unknown) | undefined} onClick */
export const iconButton = (icon, label, onClick) =>
  html`<button type="button" class="icon" data-icon=${icon} aria-label=${label} title=${label} aria-disabled=${!onClick}
    onClick=${onClick}>
    <svg viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[icon]} /></svg>
  </button>`;

/** @param {{step: Step, save: (step: Step) => void, close: () => void}} props */
function StepForm({ step, save, close }) {
  const [asJson, setAsJson] = useState(false);
  /** @param {Submitted} submitted */
  function submit({ text, data }) {
    if (asJson || typeof step === "string") save(parseStep(text("step")));
    else save(mapTexts(step, (_, path) => `${data.get(`at:${path}`)}`));
    close();
  }
  const whole = html`<textarea name="step" class=${asJson && "code"} rows=${asJson ? 7 : 2} required spellcheck=${false}
    defaultValue=${typeof step === "string" ? step : JSON.stringify(step, null, 2)} />`;
  const parts = textsIn(step).map(({ text, path }) => {
    const keys = path.filter((key) => typeof key === "string");
    const label = words((keys.length > 1 ? keys.slice(1) : keys).join(" "));
    return field(label, html`<input name="at:${path}" autocomplete="off" defaultValue=${text} />`);
  });
  return html`<${Form} key=${asJson} submit=${submit} focus>
    ${asJson || typeof step === "string" ? field("The step, in words or as JSON", whole) : parts}
    <div class="buttons">
      <button class="small primary">Keep changes</button>
      <button type="button" class="small" onClick=${close}>Cancel</button>
      ${
        !asJson &&
        typeof step !== "string" &&
        html`<button type="button" class="small quiet" onClick=${() => setAsJson(true)}>Edit as JSON</button>`
      }
    </div>
  <//>`;
}

/**
 * @param {object} props
 * @param {DraftItem} props.item
 * @param {number} props.number
 * @param {string} props.status That of a task, for its colour.
 * @param {Record<string, (() => void) | undefined>} props.actions `run`, `up`, `down`, `remove` and `refocus`.
 * @param {(step: Step) => void} props.save
 * @param {(value: ReturnType<typeof typedValues>[number]) => void} props.makeParameter
 * @param {View} props.children
 */
export function StepRow({ item: { id, step }, number, status, actions, save, makeParameter, children }) {
  const [editing, setEditing] = useState(false);
  function close() {
    setEditing(false);
    actions.refocus?.();
  }
  const offers = typedValues(step).map(
    (value) =>
      html`<button class="link" onClick=${() => makeParameter(value)}>Make “${value.text}” a parameter</button>`,
  );
  return html`<li id="step-${id}" class=${status} aria-current=${status === "running" && "step"}>
    <span class="path">${number}</span>
    <div class="said">${outline([step]).map(lineView)}${!editing && offers}</div>
    <div class="tools">
      ${iconButton("run", `Run from step ${number}`, actions.run)}
      ${iconButton("edit", `Edit step ${number}`, () => setEditing(!editing))}
      ${iconButton("up", `Move step ${number} up`, actions.up)}
      ${iconButton("down", `Move step ${number} down`, actions.down)}
      ${iconButton("remove", `Delete step ${number}`, actions.remove)}
    </div>
    <div class="more stack">
      ${children}${editing && html`<${StepForm} step=${step} save=${save} close=${close} />`}
    </div>
  </li>`;
}
