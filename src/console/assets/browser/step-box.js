// The box in which a step is written, in plain words or as JSON.

import { Form, parseJson } from "../forms.js";
import { html } from "../vendor/preact.js";

/** @param {string} text @returns {Step} */
export const parseStep = (text) => (text.startsWith("{") ? parseJson(text) : text);

/** @param {{remote: import("./remote.js").Remote}} props */
export function StepBox({ remote }) {
  /** @param {import("../forms.js").Submitted} submitted */
  function submit({ text, form }) {
    // A step that failed stays in the box, to be reworded.
    remote.run([parseStep(text("step"))], { after: (task) => task && !task.pause?.error && form.reset() });
  }
  return html`<${Form} submit=${submit} look="inline">
    <input name="step" required autocomplete="off" aria-label="A step in plain words"
      placeholder='Or write: wait for "Saved"' />
    <button>Do it</button>
  <//>`;
}
