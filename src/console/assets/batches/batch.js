// One batch: its progress, its approvals and each row's result.

import { download, get, nullIfMissing, post, remove } from "../api.js";
import { controlName, counted } from "../format.js";
import { Action } from "../forms.js";
import { usePages, usePoll } from "../hooks.js";
import { badge, Card, Heading, missing, table, time, workflowLink } from "../parts.js";
import { go } from "../route.js";
import { statusFilter } from "../tasks/list.js";
import { recordView } from "../tasks/records.js";
import { html, useState } from "../vendor/preact.js";
import { Approvals } from "./approvals.js";
import { progressBar, progressText } from "./progress.js";

const UNDONE = ["failed", "stopped", "cancelled"];

/** @param {string} id @returns {Promise<{batch: Batch, pauses: Pause[], waiting: RowResult[]}>} */
async function load(id) {
  const batch = await get(`/batches/${id}`);
  if (!batch.counts.needs_human) return { batch, pauses: [], waiting: [] };
  const [pauses, waiting] = await Promise.all([
    get(`/pauses?batch=${id}&limit=1000`),
    get(`/batches/${id}/results?status=needs_human&limit=1000`),
  ]);
  return { batch, pauses: pauses.items, waiting: waiting.items };
}

/** @param {{batch: Batch, changed: () => Promise<void>}} props */
function Results({ batch: { id, workflow }, changed }) {
  const [status, setStatus] = useState("");
  const pages = usePages(`/batches/${id}/results`, { status, limit: 50 });
  /** @type {RowResult[]} */
  const rows = pages.items ?? [];
  const inputs = [...new Set(rows.flatMap((row) => Object.keys(row.inputs)))];
  const values = [...new Set(rows.flatMap((row) => Object.keys(row.values)))];
  /** @param {RowResult} result */
  function cells({ row, task, status, message, in_doubt, sent, ...result }) {
    const retry = () =>
      post(`/batches/${id}/retry`, { rows: [row] })
        .then(changed)
        .then(pages.refresh);
    return [
      html`<span class="tick">${task ? html`<a href="#/tasks/${task}">Row ${row}</a>` : `Row ${row}`}</span>`,
      html`<div>
        ${badge(status)}
        ${status !== "succeeded" && message && html`<p class="faint">${message}</p>`}
        ${in_doubt && html`<p class="error">The result of pressing ${controlName(in_doubt)} was never seen.</p>`}
      </div>`,
      ...inputs.map((name) => recordView(result.inputs[name])),
      ...values.map((name) => recordView(result.values[name])),
      UNDONE.includes(status) &&
        html`<${Action} look="small" label="Retry row ${row}" run=${retry}
          question=${sent && `Row ${row} may have sent the site something already. Run it again?`}>Retry<//>`,
    ];
  }
  const sheet = () => download(`/batches/${id}/results?format=csv`, `${workflow.name}-results.csv`);
  const tools = html`<div class="buttons">
    ${statusFilter(status, setStatus)}<${Action} run=${sheet}>Download CSV<//>
  </div>`;
  const keys = rows.map(({ row }) => row);
  return html`<${Card} title="Results" aside=${tools}>
    ${rows.length > 0 && table(["", "Status", ...inputs, ...values, ""], rows.map(cells), { look: "listing", keys })}
    ${pages.items?.length === 0 && html`<p class="faint">No row has that status.</p>`}
    ${pages.pager}
  <//>`;
}

/** @param {{id: string}} props */
export function BatchPage({ id }) {
  const [loaded, refresh] = usePoll(() => load(id).catch(nullIfMissing));
  if (!loaded) return loaded === null && missing("batch");
  const { batch, pauses, waiting } = loaded;
  const path = `/batches/${id}`;
  const approvals = pauses.filter(({ kind }) => kind === "approval");
  const others = pauses.length - approvals.length;
  async function retry() {
    if ((await post(`${path}/retry`)).status === "ended") {
      throw new Error("Each of those rows was declined or may have sent something. Retry them one by one.");
    }
    await refresh();
  }
  const about = [
    badge(batch.status),
    workflowLink(batch.workflow),
    html`<span>started ${time(batch.created_at)}</span>`,
  ];
  const ending =
    batch.status === "ended"
      ? html`<${Action} look="danger" question="Erase this batch with its rows and their tasks?"
          run=${() => remove(path).then(() => go("/batches"))}>Delete<//>`
      : html`<${Action} look="danger" question="End every row that has not ended?"
          run=${() => post(`${path}/cancel`).then(refresh)}>Cancel batch<//>`;
  return html`<${Heading} title="${batch.workflow.name}: ${counted(batch.rows, "row")}" about=${about}>
      ${UNDONE.some((status) => batch.counts[status]) && html`<${Action} run=${retry}>Retry failed rows<//>`}
      ${ending}
    <//>
    <div class="column">
      <section class="card stack" aria-label="Progress">
        ${progressBar(batch)}
        <p role="status">${progressText(batch)}</p>
        ${
          batch.ignored_columns.length > 0 &&
          html`<p class="faint">Columns left out: ${batch.ignored_columns.join(", ")}</p>`
        }
        ${others > 0 && html`<a href="#/inbox">Answer ${counted(others, "other question")} in the inbox</a>`}
      </section>
      ${approvals.length > 0 && html`<${Approvals} id=${id} pauses=${approvals} rows=${waiting} changed=${refresh} />`}
      <${Results} batch=${batch} changed=${refresh} />
    </div>`;
}
