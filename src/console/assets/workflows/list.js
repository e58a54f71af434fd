// The list of workflows.

import { shortUrl } from "../format.js";
import { usePages } from "../hooks.js";
import { Heading, listing, nothing, time } from "../parts.js";
import { html } from "../vendor/preact.js";

/** @param {Workflow} workflow */
const cells = ({ name, description, url, parameters, version, created_at }) => [
  html`<a href="#/workflows/${name}"><strong>${name}</strong></a><p class="faint">${description ?? shortUrl(url)}</p>`,
  html`<span class="about">${Object.keys(parameters).map((parameter) => html`<var>${parameter}</var>`)}</span>`,
  version,
  time(created_at),
];

export function WorkflowList() {
  const { items, pager } = usePages("/workflows");
  const empty = nothing("No workflows yet", "Do a task once on the page, and save its steps to run again.");
  return html`<${Heading} title="Workflows"><a class="button primary" href="#/new">Record a workflow</a><//>
    ${listing(items, ["Name", "Parameters", "Version", "Saved"], cells, empty)}
    ${pager}`;
}
