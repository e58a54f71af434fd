// One task: where it is, what happened and what to do next.

import { get, poll, post, Refusal, request } from "./api.js";
import { browserPanel } from "./browser.js";
import { facts, field, fill, form, h, nothing, redraw } from "./dom.js";
import { controlName, duration, fromNow, statusBadge, titleOf, words } from "./format.js";
import { pausePanel } from "./pause.js";
import { recordsPanel } from "./records.js";
import { timeline } from "./timeline.js";

/** @type {Record<string, string>} The limit behind each stop that a resume can raise. */
const LIMITS = { decision_limit: "decisions", action_limit: "actions", time_limit: "seconds", cost_limit: "usd" };

/** @type {Record<string, string>} */
const ADVICE = {
  gate_reached: "Set the policy to ask or allow, to go past this press.",
  pause_expired: "Answer sooner next time, or raise limits.pause_seconds.",
  queue_expired: "Check that a worker is running and has a free slot.",
  step_failed: "Compare the step's words with the picture, and name the control as the page does.",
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

/** @param {Task} task @param {Stop} stop @param {() => void} changed */
function endingPanel(task, stop, changed) {
  const limit = LIMITS[stop.reason];
  const raised =
    limit && h("input", { type: "number", step: "any", required: true, value: `${task.limits[limit] * 2}` });
  const resume = () =>
    post(`/tasks/${task.id}/resume`, raised ? { limits: { [limit]: raised.valueAsNumber } } : {}).then(changed);
  const advice = stop.verified === false ? "End with a verify step to be sure of the result." : ADVICE[stop.reason];
  return h(
    "section",
    { class: `card notice stack ${task.status}` },
    h("h2", {}, words(stop.reason)),
    h("p", {}, stop.message),
    stop.in_doubt &&
      h(
        "p",
        { class: "error" },
        `The result of pressing ${controlName(stop.in_doubt)} was never seen. Check the site.`,
      ),
    advice && h("p", { class: "faint" }, advice),
    stop.resumable &&
      form(
        resume,
        raised && field(`New limit (${limit})`, raised),
        h("div", { class: "buttons" }, h("button", { class: "primary" }, "Resume")),
      ),
  );
}

/** @param {Task} task @param {() => void} changed */
function heading(task, changed) {
  async function remove() {
    if (!confirm("Erase this task with its records, journal and files?")) return;
    await request(`/tasks/${task.id}`, { method: "DELETE" });
    location.hash = "#/tasks";
  }
  const cancel = () => post(`/tasks/${task.id}/cancel`).then(changed);
  const about = [
    statusBadge(task.status),
    h("code", {}, task.id),
    h("span", {}, `created ${fromNow(task.created_at)}`),
  ];
  return [
    h("div", { class: "title" }, h("h1", {}, titleOf(task)), h("p", { class: "faint about" }, about)),
    form(task.stop ? remove : cancel, h("button", {}, task.stop ? "Delete" : "Cancel task")),
  ];
}

/** @param {Record<string, number>} usage */
function figures({ seconds, decisions, actions, pages, jev_requests, usd }) {
  return facts(
    [
      ["Running time", duration(seconds * 1000)],
      ["Decisions", `${decisions}`],
      ["Actions", `${actions}`],
      ["Pages", `${pages}`],
      ["Jev requests", `${jev_requests}`],
      ["Model cost", `$${usd.toLocaleString("en", { maximumSignificantDigits: 2 })}`],
    ],
    "card figures",
  );
}

/** @param {AbortSignal} left @param {string} id */
export function taskView(left, id) {
  const head = h("div", { class: "heading" });
  const now = h("div", { class: "now", "aria-live": "polite" });
  const [usage, records] = [h("div", { class: "usage" }), h("div", { class: "records" })];
  const browser = browserPanel(left, id);
  const steps = timeline(left, id, browser.viewport);
  const columns = [
    h("div", { class: "column" }, browser.element, usage, records),
    h("div", { class: "column" }, now, steps.element),
  ];
  const view = h("div", { class: "stack" }, head, h("div", { class: "task" }, columns));

  let recordsAsOf = "";
  const changed = poll(left, async () => {
    /** @type {Task | null} */
    const task = await get(`/tasks/${id}`).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return null;
      throw error;
    });
    if (!task) {
      fill(view, nothing("No such task", "It was deleted, or belongs to another tenant."));
      return 60_000;
    }
    const { status, pause, stop } = task;
    redraw(head, [status, fromNow(task.created_at)], () => heading(task, changed));
    redraw(now, [pause?.id, stop], () => {
      dispatchEvent(new Event("pausechange"));
      return pause ? pausePanel(pause, changed) : stop && endingPanel(task, stop, changed);
    });
    redraw(usage, task.usage, () => figures(task.usage));
    browser.follow(task);
    if ((await steps.catchUp()) || status !== recordsAsOf) {
      const read = await get(`/tasks/${id}/records`);
      redraw(records, [read, task.output], () => recordsPanel(task, read));
      recordsAsOf = status;
    }
    return stop ? 5000 : pause ? 1500 : 500;
  });
  return view;
}
