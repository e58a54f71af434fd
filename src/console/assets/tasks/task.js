// One task: where it is, what happened and what to do next.

import { answer, download, get, getAll, nullIfMissing, post, remove, withQuery } from "../api.js";
import { BrowserPanel } from "../browser/panel.js";
import { useRemote } from "../browser/remote.js";
import { hasDraft } from "../editor/draft.js";
import { Editor } from "../editor/editor.js";
import { editDone } from "../editor/open.js";
import { duration, titleOf } from "../format.js";
import { Action } from "../forms.js";
import { usePoll } from "../hooks.js";
import { facts, Heading, missing, taskBadge, time, workflowLink } from "../parts.js";
import { PausePanel } from "../pause.js";
import { go } from "../route.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
import { EndingPanel } from "./ending.js";
import { MendPanel } from "./mend.js";
import { RecordsPanel } from "./records.js";
import { RepairPanel } from "./repair.js";
import { Timeline } from "./timeline.js";

/** @typedef {{task: Task, spec: Spec, entries: Entry[], records: Records, steps: Step[]}} Loaded */

/**
 * Fetches only what can have changed since the last time.
 * @param {string} id @param {Loaded | null} [last] @returns {Promise<Loaded>}
 */
async function load(id, last) {
  const path = `/tasks/${id}`;
  /** @type {Task} */
  const task = await get(path);
  /** @type {Entry[]} */
  const added = await getAll(`${path}/journal`, last?.entries.at(-1)?.seq);
  const moved = task.status !== last?.task.status || task.pause?.id !== last.task.pause?.id;
  /** @param {string} kind */
  const isStale = (kind) => moved || added.some((entry) => entry.kind === kind);
  const [spec, records, { steps }] = await Promise.all([
    last?.spec ?? get(`${path}/spec`),
    last && !isStale("record") ? last.records : get(`${path}/records`),
    last && !isStale("recorded") ? last : get(`${path}/steps`),
  ]);
  const entries = last && !added.length ? last.entries : [...(last?.entries ?? []), ...added];
  return { task, spec, entries, records, steps };
}

/** @param {Loaded & {changed: () => Promise<void>}} props */
function TaskHeading({ task, spec, steps, changed }) {
  const { id, status, stop, workflow, batch, schedule } = task;
  const path = `/tasks/${id}`;
  const about = [
    taskBadge(task),
    workflow && workflowLink(workflow),
    batch && html`<a href="#/batches/${batch}">its batch</a>`,
    schedule && html`<a href=${withQuery("#/tasks", { schedule })}>scheduled by ${schedule}</a>`,
    html`<code>${id}</code><span>created ${time(task.created_at)}</span>`,
  ];
  const canEdit =
    stop && (spec.options?.keep_open ? steps.length > 0 || hasDraft(id) : status === "succeeded" && !workflow);
  const finish = () => task.pause && answer(task.pause, { action: "finish" }).then(changed);
  const ending = stop
    ? html`<${Action} key="delete" look="danger" question="Erase this task with its records, journal and files?"
        run=${() => remove(path).then(() => go("/tasks"))}>Delete<//>`
    : html`<${Action} key="cancel" run=${() => post(`${path}/cancel`).then(changed)}>Cancel task<//>`;
  return html`<${Heading} title=${titleOf(task)} about=${about}>
    ${task.pause?.reason === "open" && html`<${Action} key="finish" run=${finish}>Finish<//>`}
    ${
      status === "running" &&
      !hasDraft(id) &&
      html`<${Action} key="pause" run=${() => post(`${path}/pause?wait=10`).then(changed)}>Pause<//>`
    }
    ${canEdit && html`<${Action} key="edit" run=${() => editDone(task, spec, steps)}>Edit as a workflow<//>`}
    <${Action} key="report" run=${() => download(`${path}/report`, `${id}.html`)}>Download report<//>
    ${ending}
  <//>`;
}

/** @param {Record<string, number>} usage */
const figures = ({ seconds, decisions, actions, pages, jev_requests, usd }) =>
  facts(
    [
      ["Running time", duration(seconds * 1000)],
      ["Decisions", decisions],
      ["Actions", actions],
      ["Pages", pages],
      ["Jev requests", jev_requests],
      ["Model cost", `$${usd.toLocaleString("en", { maximumSignificantDigits: 2 })}`],
    ],
    "card figures",
  );

/** @param {Loaded & {changed: () => Promise<void>}} props */
function TaskView(props) {
  const { task, entries, records, steps, changed } = props;
  const { id, stop, workflow } = task;
  const remote = useRemote(task, changed);
  useLayoutEffect(() => {
    dispatchEvent(new Event("pausechange"));
  }, [task.pause?.id]);

  // A step that a person runs closes the pause for a moment, in which their panel is to stay as it was.
  const paused = useRef(task);
  if (task.pause || stop || !remote.busy) paused.current = task;
  const { pause } = paused.current;

  // An open task first does the steps that it was given.
  const hasOpened = entries.some((entry) => entry.kind === "pause" && entry.pause.reason === "open");
  const editing = !stop && (hasOpened || hasDraft(id));
  const mending = pause?.kind === "steps" && !editing;
  return html`<${TaskHeading} ...${props} />
    <div class="task ${editing ? "editing" : ""}">
      <div class="column">
        <${BrowserPanel} task=${task} pause=${pause} records=${records} remote=${remote} />
        ${!editing && figures(task.usage)}
        <${RecordsPanel} task=${task} records=${records} />
      </div>
      <div class="column">
        <div class="now column" aria-live="polite">
          ${
            pause &&
            pause.kind !== "steps" &&
            html`<${PausePanel} key=${pause.id} pause=${pause} answered=${changed} />`
          }
          ${mending && html`<${MendPanel} task=${paused.current} pause=${pause} entries=${entries} remote=${remote} />`}
          ${stop && html`<${EndingPanel} ...${props} stop=${stop} />`}
          ${
            task.status === "succeeded" &&
            task.repaired &&
            workflow &&
            html`<${RepairPanel} id=${id} workflow=${workflow} steps=${steps} />`
          }
        </div>
        ${
          editing
            ? html`<${Editor} ...${props} remote=${remote} />`
            : html`<${Timeline} id=${id} entries=${entries} viewport=${remote.screen?.viewport} />`
        }
      </div>
    </div>`;
}

/** @param {{id: string}} props */
export function TaskPage({ id }) {
  const [loaded, refresh] = usePoll(
    (/** @type {Loaded | null | undefined} */ last) => load(id, last).catch(nullIfMissing),
    id,
    (loaded) => (!loaded || loaded.task.stop ? 5000 : loaded.task.pause ? 1500 : 500),
  );
  return loaded ? html`<${TaskView} ...${loaded} changed=${refresh} />` : loaded === null && missing("task");
}
