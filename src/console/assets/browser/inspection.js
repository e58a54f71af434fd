// What could be read where a person pointed, and the buttons that add it as a step.

import { cellText } from "../format.js";
import { Form, field, options } from "../forms.js";
import { rowsTable } from "../parts.js";
import { freeName, targetText } from "../steps.js";
import { html } from "../vendor/preact.js";

const TYPES = ["text", "number", "date", "url"];

/** @typedef {import("../forms.js").Submitted} Submitted */

/**
 * @param {object} props
 * @param {Inspection} props.inspection @param {(steps: Step[]) => void} props.run @param {() => void} props.close
 * @param {string[]} props.taken The names of the records so far.
 */
export function InspectionPanel({ inspection: { value, list }, taken, run, close }) {
  /** @param {Step} step */
  function add(step) {
    run([step]);
    close();
  }
  /** @param {string} name */
  const nameField = (name) =>
    field("Save as", html`<input name="into" required autocomplete="off" defaultValue=${freeName(name, taken)} />`);

  /** @param {NonNullable<Inspection["value"]>} preview */
  function valueForm({ step: { read }, gives }) {
    /** @param {Submitted} submitted */
    const submit = ({ text }) => add({ read: { ...read, into: text("into"), as: text("as") } });
    return html`<${Form} submit=${submit} focus>
      <p><span class="faint">${targetText(read.what)}:</span> <strong>${cellText(gives)}</strong></p>
      <div class="buttons">
        ${nameField(read.into)}
        ${field("Type", html`<select name="as">${options(TYPES)}</select>`)}
        <button class="primary">Read this value</button>
        <button type="button" onClick=${() => add({ wait_for: { text: cellText(gives) } })}>Wait for this text</button>
      </div>
    <//>`;
  }

  /** @param {NonNullable<Inspection["list"]>} preview */
  function listForm({ step: { extract }, gives }) {
    /** @param {Submitted} submitted */
    const submit = ({ text }) => add({ extract: { ...extract, into: text("into") } });
    return html`<${Form} submit=${submit} focus=${!value}>
      <p class="faint">The first rows of ${targetText(extract.what)}:</p>
      <div class="buttons">${nameField(extract.into)}<button class="primary">Extract all rows</button></div>
      ${rowsTable(extract.into, gives)}
    <//>`;
  }

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => event.key === "Escape" && close();
  return html`<section class="inspection stack" aria-label="What can be read there" onKeyDown=${onKeyDown}>
    <button class="small close" onClick=${close}>Close</button>
    ${value && valueForm(value)}
    ${list && listForm(list)}
    ${!value && !list && html`<p role="status">Nothing can be read there.</p>`}
  </section>`;
}
