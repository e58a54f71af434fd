// One workflow: the form that runs it, its steps and versions, and how its runs have gone.

import { get, getAll, nullIfMissing, post, put, remove, withQuery } from "../api.js";
import { stepsDiff } from "../diff.js";
import { definitionOf, openEditor } from "../editor/open.js";
import { fromNow } from "../format.js";
import { Action, Form, options, ProfileField } from "../forms.js";
import { usePoll } from "../hooks.js";
import { Card, Heading, json, missing } from "../parts.js";
import { go, replaceRoute } from "../route.js";
import { stepList } from "../steps.js";
import { taskRows } from "../tasks/list.js";
import { mendChoice, mendPolicy } from "../tasks/mend.js";
import { html } from "../vendor/preact.js";
import { SuccessChart } from "./chart.js";
import { ParameterFields, readValues } from "./parameters.js";

/** @param {{workflow: Workflow}} props */
function RunForm({ workflow }) {
  const { name, version, parameters } = workflow;
  /** @param {import("../forms.js").Submitted} submitted */
  async function run({ text, data, pressed }) {
    const given = { ...(await readValues(data, parameters)), profile: text("profile") || undefined };
    if (pressed === "edit") return openEditor(workflow, given, name);
    const task = await post("/tasks", { workflow: `${name}@${version}`, ...given, policy: mendPolicy(data) });
    go(`/tasks/${task.id}`);
  }
  return html`<${Card} title="Run it">
    <${Form} submit=${run}>
      <${ParameterFields} key=${version} parameters=${parameters} />
      <${ProfileField} />
      ${mendChoice()}
      <div class="buttons">
        <button class="primary">Start run</button>
        <button value="edit" formNoValidate>Edit the steps</button>
      </div>
    <//>
  <//>`;
}

/** @param {{workflow: Workflow, versions: Workflow[], changed: () => Promise<void>}} props */
function Version({ workflow, versions, changed }) {
  const { name, version, steps, goal, url } = workflow;
  const earlier = versions.find((other) => other.version < version);
  /** @param {On<HTMLSelectElement>} event */
  const onChange = (event) => replaceRoute(`/workflows/${name}?version=${event.currentTarget.value}`);
  const labels = new Map(
    versions.map((one) => [`${one.version}`, `Version ${one.version}, ${fromNow(one.created_at)}`]),
  );
  const choice = html`<select aria-label="Version" onChange=${onChange}>
    ${options([...labels.keys()], `${version}`, (number) => labels.get(number) ?? "")}
  </select>`;
  async function restore() {
    await put(`/workflows/${name}`, definitionOf(workflow));
    await changed();
    replaceRoute(`/workflows/${name}`);
  }
  return html`<${Card} title="Steps" aside=${choice}>
    <p class="faint">Starts at ${url}</p>
    ${steps ? stepList(steps) : html`<p>${goal}</p>`}
    ${
      earlier &&
      html`<details>
        <summary>Changes since version ${earlier.version}</summary>${stepsDiff(earlier.steps ?? [], steps ?? [])}
      </details>`
    }
    <details><summary>As JSON</summary>${json(definitionOf(workflow))}</details>
    ${workflow !== versions[0] && html`<div class="buttons"><${Action} run=${restore}>Make this the latest<//></div>`}
  <//>`;
}

/** @param {string} name @returns {Promise<[Workflow[], WorkflowDay[], Page<Task>] | null>} */
const load = (name) =>
  Promise.all([
    getAll(`/workflows/${name}/versions`),
    getAll(`/workflows/${name}/days`),
    get(`/tasks?workflow=${name}&limit=5`),
  ]).catch(nullIfMissing);

/** @param {{id: string, query: Record<string, string>}} props */
export function WorkflowPage({ id: name, query }) {
  const [loaded, refresh] = usePoll(
    () => load(name),
    name,
    () => 10_000,
  );
  if (!loaded) return loaded === null && missing("workflow");
  const [versions, days, runs] = loaded;
  const workflow = versions.find(({ version }) => `${version}` === query.version) ?? versions[0];
  const reference = workflow === versions[0] ? name : `${name}@${workflow.version}`;
  const erase = () => remove(`/workflows/${name}`).then(() => go("/workflows"));
  return html`<${Heading} title=${name} about=${workflow.description}>
      <a class="button" href=${withQuery("#/new-batch", { workflow: reference })}>Run a batch</a>
      <a class="button" href=${withQuery("#/schedules", { workflow: reference })}>Add a schedule</a>
      <${Action} look="danger" run=${erase} question="Delete ${name} with every version?">Delete<//>
    <//>
    <div class="split aside-first">
      <${RunForm} workflow=${workflow} />
      <div class="column">
        <${Version} workflow=${workflow} versions=${versions} changed=${refresh} />
        <${SuccessChart} days=${days} />
        ${
          runs.items.length > 0 &&
          html`<div class="heading"><h2>Latest runs</h2><a href="#/tasks?workflow=${name}">All runs</a></div>
          ${taskRows(runs.items)}`
        }
      </div>
    </div>`;
}
