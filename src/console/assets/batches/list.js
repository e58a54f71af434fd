// The list of batches.

import { counted } from "../format.js";
import { usePages } from "../hooks.js";
import { badge, Heading, listing, nothing, time } from "../parts.js";
import { html } from "../vendor/preact.js";
import { progressBar, progressText } from "./progress.js";

/** @param {Batch} batch */
const cells = (batch) => [
  html`<a href="#/batches/${batch.id}"><strong>${batch.workflow.name}</strong></a>
    <p class="faint">${counted(batch.rows, "row")}, version ${batch.workflow.version}</p>`,
  badge(batch.status),
  html`<div>${progressBar(batch)}<p class="faint">${progressText(batch)}</p></div>`,
  time(batch.created_at),
];

export function BatchList() {
  const { items, pager } = usePages("/batches");
  const empty = nothing("No batches yet", "A batch runs a workflow once for each row of a sheet.");
  return html`<${Heading} title="Batches"><a class="button primary" href="#/new-batch">New batch</a><//>
    ${listing(items, ["Workflow", "Status", "Progress", "Started"], cells, empty)}
    ${pager}`;
}
