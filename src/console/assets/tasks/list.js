// The list of tasks, with its search and filters.

import { withQuery } from "../api.js";
import { duration, STATUSES, statusName, titleOf } from "../format.js";
import { namesOf, options, useAll } from "../forms.js";
import { usePages } from "../hooks.js";
import { Heading, nothing, taskBadge, time } from "../parts.js";
import { currentRoute, replaceRoute } from "../route.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";

/** A search waits for a break in the typing. */
const TYPING_MS = 250;

/** @param {Task} task */
function row(task) {
  const doing = task.step ? `Step ${task.step.path}: ${task.step.text}` : "Waiting for a worker";
  const origin = [task.batch && "Batch", task.schedule && "Scheduled", task.repaired && "Repaired"].filter(Boolean);
  return html`<a key=${task.id} href="#/tasks/${task.id}">
    ${taskBadge(task)}
    <span class="what">
      <strong>${titleOf(task)}${origin.map((word) => html`<span class="tag">${word}</span>`)}</strong>
      <span class="faint">${task.stop?.message ?? task.pause?.message ?? doing}</span>
    </span>
    <span class="faint took">${duration(task.usage.seconds * 1000)}</span>
    <span class="faint when">${time(task.created_at)}</span>
  </a>`;
}

/** @param {Task[]} tasks */
export const taskRows = (tasks) => html`<div class="rows">${tasks.map(row)}</div>`;

/**
 * @param {string} what @param {string[]} values @param {string} chosen @param {(value: string) => unknown} choose
 * @param {(value: string) => string} [label]
 */
function filter(what, values, chosen, choose, label) {
  /** @param {On<HTMLSelectElement>} event */
  const onChange = (event) => choose(event.currentTarget.value);
  return html`<select aria-label="Filter by ${what}" value=${chosen} onChange=${onChange}>
    <option value="">Any ${what}</option>${options(values, chosen, label)}
  </select>`;
}

/** @param {string} chosen @param {(value: string) => unknown} choose */
export const statusFilter = (chosen, choose) => filter("status", STATUSES, chosen, choose, statusName);

/** @param {{query: Record<string, string>}} props */
export function TaskList({ query: { q = "", status = "", workflow = "", schedule = "" } }) {
  const filters = { q, status, workflow, schedule };
  const { items, pager } = usePages("/tasks", filters);
  const [workflows, schedules] = [namesOf(useAll("/workflows")), namesOf(useAll("/schedules"))];
  /** @param {string} name @returns {(value: string) => void} */
  const setter = (name) => (value) => replaceRoute(withQuery("/tasks", { ...currentRoute().query, [name]: value }));

  const search = useRef(/** @type {HTMLInputElement | null} */ (null));
  const timer = useRef(0);
  function onInput() {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => search.current && setter("q")(search.current.value), TYPING_MS);
  }
  useLayoutEffect(() => {
    if (search.current && search.current !== document.activeElement) search.current.value = q;
  }, [q]);

  const empty = Object.values(filters).some(Boolean)
    ? nothing("No such tasks", html`<a href="#/tasks">Show all</a>`)
    : nothing("No tasks yet", html`<a href="#/new">Record one, or start from an example</a>`);
  return html`<${Heading} title="Tasks"><a class="button primary" href="#/new">New task</a><//>
    <div class="filters" role="search">
      <input ref=${search} type="search" aria-label="Search" placeholder="Search by name, goal, address or id"
        onInput=${onInput} />
      ${statusFilter(status, setter("status"))}
      ${workflows.length > 0 && filter("workflow", workflows, workflow, setter("workflow"))}
      ${schedules.length > 0 && filter("schedule", schedules, schedule, setter("schedule"))}
    </div>
    ${items && (items.length ? taskRows(items) : empty)}
    ${pager}`;
}
