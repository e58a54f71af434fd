// Why a task ended, and the ways on from there.

import { getVersion, post } from "../api.js";
import { definitionOf, givenAgain, isMasked, openEditor } from "../editor/open.js";
import { controlName, words } from "../format.js";
import { Form, field } from "../forms.js";
import { Card } from "../parts.js";
import { go } from "../route.js";
import { html } from "../vendor/preact.js";
import { ParameterFields, readValues } from "../workflows/parameters.js";
import { FailureEvidence, stepTitle } from "./failure.js";

/** @type {Record<string, string>} The limit behind each stop that a resume can raise. */
const LIMITS = { decision_limit: "decisions", action_limit: "actions", time_limit: "seconds", cost_limit: "usd" };

/** @type {Record<string, string>} */
const ADVICE = {
  gate_reached: "Set the policy to ask or allow, to go past this press.",
  pause_expired: "Answer sooner next time, or raise limits.pause_seconds.",
  queue_expired: "Check that a worker is running and has a free slot.",
  no_results: "The site found nothing. Try other words or a wider filter.",
  blocked: "The site turned the browser away. A saved profile or a proxy may help.",
  navigation_failed: "Check the address, and that a worker can reach it.",
  egress_denied: "If the task should go there, list the host in ERRAND_ALLOW_PRIVATE or policy.hosts.",
  provider_rejected: "Check the model's key and name on the workers, with errand doctor.",
  provider_unavailable: "The model did not answer. Try again when it is back.",
  plan_invalid: "Reword the goal, or give the steps yourself.",
  output_invalid: "The records do not fill output_schema. Read the missing values, or make them optional.",
  browser_failed: "Try again. If it repeats, give the worker more memory or fewer slots.",
  worker_lost: "Check on the site what was done before you run it again.",
  internal: "This is a fault in Errand. The worker's log has the cause under this task's id.",
};

/** @param {{task: Task, stop: Stop, changed: () => Promise<void>}} props */
function Resume({ task, stop, changed }) {
  const limit = LIMITS[stop.reason];
  /** @param {import("../forms.js").Submitted} submitted */
  const resume = ({ text }) =>
    post(`/tasks/${task.id}/resume`, limit ? { limits: { [limit]: Number(text("limit")) } } : {}).then(changed);
  const raised = html`<input name="limit" type="number" step="any" required defaultValue=${task.limits[limit] * 2} />`;
  return html`<${Form} submit=${resume}>
    ${limit && field(`New limit (${limit})`, raised)}
    <div class="buttons"><button class="primary">Resume</button></div>
  <//>`;
}

/** @param {{task: Task, spec: Spec}} props */
function RunAgain({ task, spec }) {
  const kept = givenAgain(task, spec);
  /** @param {keyof Values} part @param {string} type */
  const lacking = (part, type) =>
    Object.keys(spec[part] ?? {}).flatMap((name) => (name in kept[part] ? [] : [[name, { type }]]));
  const asked = Object.fromEntries([...lacking("inputs", "text"), ...lacking("secrets", "secret")]);

  /** @param {import("../forms.js").Submitted} submitted */
  async function submit({ data, pressed }) {
    const { inputs, secrets } = await readValues(data, asked);
    const given = { ...kept, inputs: { ...kept.inputs, ...inputs }, secrets: { ...kept.secrets, ...secrets } };
    const workflow = task.workflow && (await getVersion(task.workflow));
    if (pressed === "edit") return openEditor(workflow ?? spec, given, workflow?.name);
    const work = workflow ? { workflow: `${workflow.name}@${workflow.version}` } : definitionOf(spec);
    if (isMasked(work)) throw new Error("A secret was written into its steps. Edit them first.");
    const { id } = await post("/tasks", { ...work, ...given, policy: { ...spec.policy, failure: "ask" } });
    go(`/tasks/${id}`);
  }
  const mends = task.stop?.reason === "step_failed";
  return html`<${Form} submit=${submit}>
    <${ParameterFields} parameters=${asked} />
    <div class="buttons">
      <button class=${mends && "primary"}>${mends ? "Run again and mend in place" : "Run again"}</button>
      <button value="edit" formNoValidate>Edit and run again</button>
    </div>
    ${mends && html`<p class="faint">Mending runs it from the start, and gives you the page where it fails.</p>`}
  <//>`;
}

/** @param {{task: Task, stop: Stop, spec: Spec, entries: Entry[], changed: () => Promise<void>}} props */
export function EndingPanel({ task, stop, spec, entries, changed }) {
  const advice = stop.verified === false ? "End with a verify step to be sure of the result." : ADVICE[stop.reason];
  const failed = task.status === "failed";
  const doubt = stop.in_doubt && `The result of pressing ${controlName(stop.in_doubt)} was never seen. Check the site.`;
  return html`<${Card} title=${words(stop.reason)} tone=${task.status}
    aside=${stop.code && html`<code>${stop.code}</code>`}>
    ${failed && !stop.message.startsWith("Step ") && stepTitle(task.step)}
    <p>${stop.message}</p>
    ${doubt && html`<p class="error">${doubt}</p>`}
    ${failed && html`<${FailureEvidence} entries=${entries} />`}
    ${advice && html`<p class="faint">${advice}</p>`}
    ${stop.resumable && html`<${Resume} task=${task} stop=${stop} changed=${changed} />`}
    ${
      task.status !== "succeeded" &&
      !stop.resumable &&
      !spec.options?.keep_open &&
      html`<${RunAgain} task=${task} spec=${spec} />`
    }
  <//>`;
}
