// The form for a new batch.

import { post, remove, upload } from "../api.js";
import { DropZone, Form, field, ProfileField } from "../forms.js";
import { Card, Heading, table } from "../parts.js";
import { go } from "../route.js";
import { html } from "../vendor/preact.js";
import { useWorkflowChoice } from "../workflows/choice.js";
import { ParameterFields, readValues } from "../workflows/parameters.js";

/** @param {{query: Record<string, string>}} props */
export function NewBatch({ query }) {
  const choice = useWorkflowChoice(query.workflow);
  const parameters = choice.workflow?.parameters ?? {};
  /** @param {import("../forms.js").Submitted} submitted */
  async function start({ text, data }) {
    const request = {
      workflow: choice.reference,
      ...(await readValues(data, parameters)),
      profile: text("profile") || undefined,
      concurrency: Number(text("concurrency")) || undefined,
      stop_after_failures: Number(text("failures")) || undefined,
    };
    const file = await upload(/** @type {File} */ (data.get("file")));
    // The batch keeps its own copy of the rows, and a sheet may hold secrets.
    const batch = await post("/batches", { ...request, file }).finally(() => remove(`/files/${file}`).catch(() => {}));
    go(`/batches/${batch.id}`);
  }
  const columns = Object.entries(parameters).map(([name, parameter]) => [
    html`<var>${name}</var>`,
    parameter.type,
    "default" in parameter ? "No" : "Yes",
  ]);
  return html`<${Heading} title="New batch" />
    <div class="split">
      <${Form} submit=${start} look="card stack">
        ${choice.field}
        <${DropZone} label="Drop a CSV or XLSX sheet here" accept=".csv,.tsv,.xlsx" />
        <details open=${Object.values(parameters).some(({ type }) => type === "secret")}>
          <summary>Values for every row that has none of its own</summary>
          <div class="stack"><${ParameterFields} key=${choice.reference} parameters=${parameters} optional /></div>
        </details>
        <div class="fields">
          ${field("Rows at once", html`<input name="concurrency" type="number" min="1" placeholder="4" />`)}
          ${field("Stop after failures", html`<input name="failures" type="number" min="1" placeholder="Never" />`)}
          <${ProfileField} />
        </div>
        <div class="buttons"><button class="primary">Start batch</button></div>
      <//>
      <${Card} title="The sheet's columns">
        ${columns.length > 0 && table(["Header", "Type", "Required"], columns)}
        <p class="faint">Its first row names the workflow's parameters. Every row is checked before any runs.</p>
      <//>
    </div>`;
}
