// What a task read, as tables.

import { download } from "./api.js";
import { button, errorLine, facts, h, json, table } from "./dom.js";

const ROWS_SHOWN = 200;

/** @param {unknown} value */
const cell = (value) => (typeof value === "string" ? value : value === null ? "–" : JSON.stringify(value));

/** @param {Task} task @param {Records} records */
export function recordsPanel(task, { values, sources }) {
  const entries = Object.entries(values);
  if (entries.length === 0 && task.output === null) return null;
  const { line, attempt } = errorLine();
  const path = `/tasks/${task.id}/records`;
  /** @param {string} label @param {string} from @param {string} name */
  const saver = (label, from, name) => button(label, () => attempt(() => download(from, name)), "small");

  /** @param {string} name @param {any} value */
  function single(name, value) {
    if (value?.id && value.name)
      return saver(`Download ${value.name}`, `/files/${encodeURIComponent(value.id)}`, value.name);
    return h(
      "span",
      { title: sources[name] ? `Step ${sources[name].step}, ${sources[name].url}` : false },
      cell(value),
    );
  }

  /** @param {string} name @param {unknown[]} items */
  function list(name, items) {
    /** @type {Record<string, unknown>[]} */
    const rows = items.slice(0, ROWS_SHOWN).map((item) => (item instanceof Object ? { ...item } : { [name]: item }));
    const columns = [...new Set(rows.flatMap(Object.keys))];
    const count = `${items.length > ROWS_SHOWN ? `first ${ROWS_SHOWN} of ` : ""}${items.length} rows`;
    const csv = saver("CSV", `${path}?format=csv&name=${encodeURIComponent(name)}`, `${name}.csv`);
    return [
      h("div", { class: "heading" }, h("h3", {}, name, h("span", { class: "faint" }, ` · ${count}`)), csv),
      table(
        columns,
        rows.map((row) => columns.map((column) => cell(row[column] ?? null))),
      ),
    ];
  }

  const singles = entries.filter(([, value]) => !Array.isArray(value));
  return h(
    "section",
    { class: "card stack" },
    h("div", { class: "heading" }, h("h2", {}, "Records"), saver("JSON", path, "records.json")),
    singles.length > 0 && facts(singles.map(([name, value]) => [name, single(name, value)])),
    entries.flatMap(([name, value]) => (Array.isArray(value) ? list(name, value) : [])),
    task.output !== null && [h("h3", {}, "Output"), json(task.output)],
    line,
  );
}
