// What a task read.

import { download } from "../api.js";
import { cellText, counted } from "../format.js";
import { Action } from "../forms.js";
import { Card, facts, json, rowsTable } from "../parts.js";
import { html } from "../vendor/preact.js";

const ROWS_SHOWN = 200;

/** @param {string} label @param {string} path @param {string} name */
const saver = (label, path, name) => html`<${Action} look="small" run=${() => download(path, name)}>${label}<//>`;

/**
 * One value, in the room of a table's cell.
 * @param {unknown} value
 */
export function recordView(value) {
  const { id, name } = Object(value);
  if (id && name) return saver(`Download ${name}`, `/files/${encodeURIComponent(id)}`, name);
  return Array.isArray(value) ? counted(value.length, "item") : cellText(value);
}

/** @param {{task: Task, records: Records}} props */
export function RecordsPanel({ task, records: { values, sources } }) {
  const entries = Object.entries(values);
  if (entries.length === 0 && task.output === null) return null;
  const path = `/tasks/${task.id}/records`;

  /** @param {[string, unknown]} entry @returns {[string, View]} */
  function single([name, value]) {
    const source = sources[name] && `Step ${sources[name].step}, ${sources[name].url}`;
    return [name, html`<span title=${source}>${recordView(value)}</span>`];
  }

  /** @param {string} name @param {unknown[]} items */
  function list(name, items) {
    const count = `${items.length > ROWS_SHOWN ? `first ${ROWS_SHOWN} of ` : ""}${counted(items.length, "row")}`;
    return html`<div class="heading">
        <h3>${name}<span class="faint"> · ${count}</span></h3>
        ${saver("CSV", `${path}?format=csv&name=${encodeURIComponent(name)}`, `${name}.csv`)}
      </div>
      ${rowsTable(name, items.slice(0, ROWS_SHOWN))}`;
  }

  const singles = entries.filter(([, value]) => !Array.isArray(value));
  return html`<${Card} title="Records" aside=${saver("JSON", path, "records.json")}>
    ${singles.length > 0 && facts(singles.map(single))}
    ${entries.map(([name, value]) => Array.isArray(value) && list(name, value))}
    ${task.output !== null && html`<h3>Output</h3>${json(task.output)}`}
  <//>`;
}
