// The journal, step by step.

import { getBlob, nullIfMissing } from "../api.js";
import { boxStyle } from "../browser/geometry.js";
import { controlName, duration, percent, words } from "../format.js";
import { SELDOM, useObjectUrl, usePoll } from "../hooks.js";
import { Card } from "../parts.js";
import { describe, stepList } from "../steps.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../vendor/preact.js";

/** @type {Record<string, string>} */
const DECIDERS = { jev: "Jev", local: "Local judge", llm: "LLM" };
/** A picture is stored after its entry, so the first tries can be early. */
const PICTURE_TRIES = 3;

/** @param {string} tag @param {string} look @param {View[]} said */
const line = (tag, look, ...said) =>
  html`<div class="line"><span class="tag ${look}">${tag}</span><div>${said}</div></div>`;

/** @param {string} text */
const aside = (text) => html`<span class="faint"> · ${text}</span>`;

/** @param {string} summary @param {View} inside */
const folded = (summary, inside) => html`<details><summary>${summary}</summary>${inside}</details>`;

/** @param {Candidate} candidate */
export function candidateLine(candidate) {
  const { context, probability } = candidate;
  return html`<div class="odds">
    <span>${controlName(candidate)}${context && aside(context)}</span>
    ${probability !== undefined && html`<meter value=${probability} />${percent(probability)}`}
  </div>`;
}

/** @param {Decision} decision */
const decisionLine = ({ by, operation, target, probability, candidates, latency_ms }) =>
  line(
    DECIDERS[by] ?? words(by),
    by,
    target ?? `${operation}: nothing chosen`,
    probability !== null && by !== "code" && aside(percent(probability)),
    latency_ms !== undefined && aside(duration(latency_ms)),
    candidates.length > 1 && folded(`${candidates.length} candidates`, candidates.map(candidateLine)),
  );

/** @param {Action} action */
function actionLine({ operation, control, detail, took_ms, changed }) {
  const changes = Object.entries(changed).map(
    ([what, how]) => html`<p>${words(what)}: ${[how].flat().join(" · ")}</p>`,
  );
  return line(
    words(operation),
    "",
    [control && controlName(control), detail].filter(Boolean).join(" ← "),
    aside(duration(took_ms)),
    changes.length > 0 && folded("What changed", changes),
  );
}

/** @param {Entry} entry */
function entryLine(entry) {
  switch (entry.kind) {
    case "decision":
      return decisionLine(entry);
    case "action":
      return actionLine(entry);
    case "observation":
      return line("Page", "", entry.url);
    case "resume":
      return line("Resumed", "running", `in a new browser at ${entry.url}`);
    case "record":
      return line("Saved", "succeeded", entry.name);
    case "recorded":
      return line("By hand", "person", entry.steps.map(describe).join(", "));
    case "failure":
      return line("Failed", "failed", entry.message);
    case "pause":
      return line("Paused", "needs_human", entry.pause.error ? "To be mended" : entry.pause.message);
    case "answer":
      return line("Answer", "needs_human", entry.action);
    case "plan":
    case "rescue":
      return line(words(entry.kind), "jev", folded("Its steps", stepList(entry.steps)));
    case "end":
      return line("Ended", "", words(entry.reason));
    default:
      return line(words(entry.kind), "");
  }
}

/**
 * It is fetched when it is first scrolled to, since a long task has hundreds.
 * @param {{id: string, action: Action, viewport?: Size}} props
 */
function Thumbnail({ id, action: { screenshot, outline }, viewport }) {
  const [seen, setSeen] = useState(false);
  const opener = useRef(/** @type {HTMLElement | null} */ (null));
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const watcher = new IntersectionObserver(
      (sightings) => sightings.some((one) => one.isIntersecting) && setSeen(true),
    );
    if (opener.current) watcher.observe(opener.current);
    return () => watcher.disconnect();
  }, []);
  /** @typedef {{blob?: Blob | null, tries: number}} Loaded */
  /** @param {Loaded} [last] @returns {Promise<Loaded>} */
  async function load(last = { tries: 0 }) {
    if (!seen || last.blob) return last;
    return {
      blob: await getBlob(`/tasks/${id}/screenshots/${screenshot}`).catch(nullIfMissing),
      tries: last.tries + 1,
    };
  }
  const [loaded] = usePoll(load, seen, ({ blob, tries }) => (blob === null && tries < PICTURE_TRIES ? 1500 : SELDOM));
  const url = useObjectUrl(loaded?.blob);
  if (loaded?.blob === null) return null;
  const shot = () =>
    url &&
    html`<span class="shot">
      <img src=${url} alt="" />
      ${outline && viewport && html`<span class="outline" style=${boxStyle(outline, viewport)} />`}
    </span>`;
  return html`<button ref=${opener} aria-label="Enlarge the screenshot" onClick=${() => dialog.current?.showModal()}>
      ${shot()}
    </button>
    <dialog ref=${dialog} aria-label="Screenshot" onClick=${() => dialog.current?.close()}>
      ${shot()}<button class="small">Close</button>
    </dialog>`;
}

/** @param {Entry[]} entries */
function bySteps(entries) {
  /** @type {{path: string, text: string, began: number, last: number, entries: Entry[]}[]} */
  const steps = [];
  for (const entry of entries) {
    const at = Date.parse(entry.at);
    const fresh = { began: at, last: at, entries: [] };
    if (entry.kind === "step") {
      steps.push({ path: entry.step ?? "", text: entry.text, ...fresh });
      continue;
    }
    if (!steps.length) steps.push({ path: "0", text: "Start", ...fresh });
    const step = steps[steps.length - 1];
    // The wait for a person is not the step's time.
    if (["answer", "recorded", "end"].includes(entry.kind)) step.began += at - step.last;
    step.last = at;
    if (entry.kind === "recorded" && entry.amends && step.entries.at(-1)?.kind === "recorded") step.entries.pop();
    step.entries.push(entry);
  }
  return steps;
}

/** @param {{id: string, entries: Entry[], viewport?: Size}} props */
export function Timeline({ id, entries, viewport }) {
  /** @param {Entry} entry */
  const thumbnail = (entry) =>
    entry.kind === "action" && entry.screenshot && html`<${Thumbnail} id=${id} action=${entry} viewport=${viewport} />`;
  const draw = () =>
    bySteps(entries).map(
      ({ path, text, began, last, entries }) => html`<li>
        <div class="step">
          <span class="path">${path}</span><h3>${text}</h3>
          <span class="faint">${last > began && duration(last - began)}</span>
        </div>
        <div class="happened">
          <div class="lines">${entries.map(entryLine)}</div>
          <div class="shots">${entries.map(thumbnail)}</div>
        </div>
      </li>`,
    );
  const steps = useMemo(draw, [entries, viewport?.width, viewport?.height]);
  return entries.length > 0 && html`<${Card} title="Timeline"><ol class="timeline">${steps}</ol><//>`;
}
