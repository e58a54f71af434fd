// Workflows that run by the clock.

import { post, put, remove, withQuery } from "./api.js";
import { Action, Form, field, nameInput, options, ProfileField } from "./forms.js";
import { usePages } from "./hooks.js";
import { badge, Card, Heading, listing, nothing, time } from "./parts.js";
import { html, useState } from "./vendor/preact.js";
import { useWorkflowChoice } from "./workflows/choice.js";
import { ParameterFields, readValues } from "./workflows/parameters.js";

/** @type {Record<string, string>} */
const USUAL_TIMES = {
  "0 * * * *": "Every hour",
  "0 9 * * *": "Every day at 9:00",
  "0 9 * * 1-5": "Weekdays at 9:00",
  "0 9 * * 1": "Mondays at 9:00",
  "0 9 1 * *": "The 1st of the month at 9:00",
};

/** @param {{schedule?: Schedule, reference?: string, done: () => unknown}} props */
function ScheduleForm({ schedule, reference, done }) {
  const choice = useWorkflowChoice(schedule?.workflow ?? reference);
  const parameters = choice.workflow?.parameters ?? {};
  /** @param {import("./forms.js").Submitted} submitted */
  async function save({ text, data }) {
    await put(`/schedules/${text("name")}`, {
      workflow: choice.reference,
      cron: text("cron"),
      timezone: text("timezone"),
      ...(await readValues(data, parameters, schedule)),
      profile: text("profile") || undefined,
      webhook_url: text("webhook") || undefined,
      enabled: schedule?.enabled,
    });
    await done();
  }
  const zone = schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const cron = html`<input name="cron" list="times" required autocomplete="off" placeholder="0 9 * * 1-5"
    defaultValue=${schedule?.cron ?? ""} />`;
  const webhook = schedule?.webhook_url && `It calls ${schedule.webhook_url}. Give the whole address again to keep it.`;
  return html`<${Card} title=${schedule ? `Edit ${schedule.name}` : "New schedule"}>
    <${Form} submit=${save} focus=${Boolean(schedule)}>
      ${field("Name", nameInput(schedule?.name, { readOnly: Boolean(schedule) }))}
      ${choice.field}
      ${field("When", cron, "As cron: minute, hour, day of the month, month, day of the week.")}
      <datalist id="times">${options(Object.keys(USUAL_TIMES), "", (cron) => USUAL_TIMES[cron])}</datalist>
      ${field("Time zone", html`<input name="timezone" required defaultValue=${zone} />`)}
      <${ParameterFields} key=${choice.reference} parameters=${parameters} values=${schedule} storedOnly />
      <${ProfileField} value=${schedule?.profile} />
      ${field("Webhook (optional)", html`<input name="webhook" type="url" placeholder="https://" />`, webhook)}
      <div class="buttons">
        <button class="primary">Save schedule</button>
        ${schedule && html`<button type="button" onClick=${done}>Cancel</button>`}
      </div>
    <//>
  <//>`;
}

/** @param {Schedule} schedule */
function lastRun({ name, last_task, last_error }) {
  const all = html`<a href=${withQuery("#/tasks", { schedule: name })}>All runs</a>`;
  return [
    last_task && html`<p class="about"><a href="#/tasks/${last_task.id}">${badge(last_task.status)}</a>${all}</p>`,
    last_error ? html`<p class="error">${last_error}</p>` : !last_task && "–",
  ];
}

/** @param {{query: Record<string, string>}} props */
export function Schedules({ query }) {
  const { items, pager, refresh } = usePages("/schedules");
  const [{ schedule, round }, setForm] = useState(/** @type {{schedule?: Schedule, round: number}} */ ({ round: 0 }));
  /** @param {Schedule} [schedule] */
  const openForm = (schedule) => setForm({ schedule, round: round + 1 });
  /** @param {Schedule} one */
  function cells(one) {
    const { name, workflow, cron, timezone, enabled, next_at } = one;
    const path = `/schedules/${name}`;
    const [called, version] = workflow.split("@");
    return [
      html`<strong>${name}</strong><p><a href=${withQuery(`#/workflows/${called}`, { version })}>${workflow}</a></p>`,
      html`<div>${USUAL_TIMES[cron] ?? html`<code>${cron}</code>`}<p class="faint">${timezone}</p></div>`,
      next_at ? time(next_at) : "Off",
      html`<div>${lastRun(one)}</div>`,
      html`<div class="buttons">
        <button class="small" aria-label="Edit ${name}" onClick=${() => openForm(one)}>Edit</button>
        <${Action} look="small" run=${() => post(`${path}/${enabled ? "disable" : "enable"}`).then(refresh)}>
          ${enabled ? "Turn off" : "Turn on"}
        <//>
        <${Action} look="small danger" label="Delete ${name}" question="Delete the schedule ${name}?"
          run=${() => remove(path).then(refresh)}>Delete<//>
      </div>`,
    ];
  }
  const empty = nothing("No schedules yet", "A schedule runs a workflow by the clock.");
  const done = () => refresh().then(() => openForm());
  return html`<${Heading} title="Schedules" />
    <div class="split">
      <div>${listing(items, ["Name", "When", "Next", "Last run", ""], cells, empty)}${pager}</div>
      <${ScheduleForm} key=${round} schedule=${schedule} reference=${query.workflow} done=${done} />
    </div>`;
}
