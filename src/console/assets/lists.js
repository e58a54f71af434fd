// The list of tasks, and the inbox of open pauses.

import { get, poll } from "./api.js";
import { button, fill, h, keepInStep, nothing, redraw } from "./dom.js";
import { duration, fromNow, statusBadge, statusName, titleOf } from "./format.js";
import { pausePanel } from "./pause.js";

const STATUSES = ["queued", "running", "needs_human", "succeeded", "stopped", "failed", "cancelled"];

/**
 * One page of a list, kept fresh, with buttons to the pages beside it.
 * @template {{id: string}} Item
 * @param {AbortSignal} left @param {() => string} path @param {() => Node} empty
 * @param {(items: Item[]) => void} show
 */
function pager(left, path, empty, show) {
  const element = h("div", { class: "pager" });
  /** @type {string[]} The cursor of each page after the first, up to the one shown. */
  const trail = [];
  const refresh = poll(left, async () => {
    const after = trail.length ? `&after=${encodeURIComponent(trail[trail.length - 1])}` : "";
    /** @type {Page<Item>} */
    const { items, next } = await get(`${path()}${after}`);
    show(items);
    redraw(element, [next, trail, items.length > 0, path()], () => [
      items.length === 0 && empty(),
      trail.length > 0 && button("Previous", () => turn(trail.slice(0, -1))),
      next && button("Next", () => turn([...trail, next])),
    ]);
    return 1500;
  });
  /** @param {string[]} to */
  function turn(to) {
    trail.splice(0, trail.length, ...to);
    refresh();
  }
  return { element, refresh, restart: () => turn([]) };
}

/** @param {Task} task */
function rowTexts(task) {
  const doing = task.step ? `Step ${task.step.path}: ${task.step.text}` : "Waiting for a worker";
  const state = task.stop?.message ?? task.pause?.message ?? doing;
  return [task.status, titleOf(task), state, duration(task.usage.seconds * 1000), fromNow(task.created_at)];
}

/** @param {AbortSignal} left */
export function tasksView(left) {
  const options = STATUSES.map((value) => h("option", { value }, statusName(value)));
  const filter = h("select", { "aria-label": "Status" }, h("option", { value: "" }, "Any status"), options);
  const rows = h("div", { class: "rows" });
  const empty = () =>
    filter.value
      ? nothing("No such tasks", "None has that status now.")
      : nothing("No tasks yet", h("a", { href: "#/new" }, "Start one from an example"));
  /** @param {Task[]} tasks */
  function show(tasks) {
    keepInStep(rows, tasks, ({ id }) => h("a", { href: `#/tasks/${id}` }));
    tasks.map(rowTexts).forEach((texts, place) => {
      const [status, title, state, took, when] = texts;
      redraw(rows.children[place], texts, () => [
        statusBadge(status),
        h("span", { class: "what" }, h("strong", {}, title), h("span", { class: "faint" }, state)),
        h("span", { class: "faint took" }, took),
        h("span", { class: "faint when" }, when),
      ]);
    });
  }
  const pages = pager(left, () => `/tasks?limit=25${filter.value && `&status=${filter.value}`}`, empty, show);
  filter.addEventListener("change", pages.restart);
  return [h("div", { class: "heading" }, h("h1", {}, "Tasks"), filter), rows, pages.element];
}

/** @param {AbortSignal} left */
export function inboxView(left) {
  const cards = h("div", { class: "inbox" });
  /** @param {Pause} pause @returns {HTMLElement} */
  function card(pause) {
    const link = h("a", { href: `#/tasks/${pause.task_id}` }, pause.task_id);
    get(`/tasks/${pause.task_id}`).then(
      (task) => fill(link, titleOf(task)),
      () => {},
    );
    return pausePanel(pause, () => pages.refresh(), link);
  }
  const empty = () => nothing("Nothing needs you", "Approvals, sign-ins and questions from tasks will show here.");
  /** @param {Pause[]} pauses */
  const show = (pauses) => keepInStep(cards, pauses, card);
  const pages = pager(left, () => "/pauses?limit=20", empty, show);
  return [h("div", { class: "heading" }, h("h1", {}, "Inbox")), cards, pages.element];
}
