// How a repaired run differs from its workflow, and the button that keeps the repair.

import { get, getVersion, nullIfMissing, put } from "../api.js";
import { stepsDiff } from "../diff.js";
import { Action } from "../forms.js";
import { SELDOM, usePoll } from "../hooks.js";
import { Card, workflowLink } from "../parts.js";
import { html } from "../vendor/preact.js";

/** @param {{id: string, workflow: WorkflowRef, steps: Step[]}} props */
export function RepairPanel({ id, workflow, steps }) {
  const path = `/workflows/${workflow.name}`;
  /** @returns {Promise<(Workflow | null)[]>} */
  const load = () => Promise.all([getVersion(workflow), get(path).catch(nullIfMissing)]);
  const [[ran, latest] = [], refresh] = usePoll(load, id, () => SELDOM);
  if (!ran || !latest) return null;
  const isSaved = JSON.stringify(latest.steps) === JSON.stringify(steps);
  const offer = html`
    ${latest.version > ran.version && html`<p>This leaves out the changes of ${workflowLink(latest)}.</p>`}
    <div class="buttons">
      <${Action} look="primary" run=${() => put(path, { from_task: id }).then(refresh)}>
        Save as version ${latest.version + 1}
      <//>
    </div>`;
  return html`<${Card} title="This run was repaired" tone="running">
    <p>What it did, against ${workflowLink(ran)}:</p>
    ${stepsDiff(ran.steps ?? [], steps)}
    ${isSaved ? html`<p role="status">Saved as ${workflowLink(latest)}.</p>` : offer}
  <//>`;
}
