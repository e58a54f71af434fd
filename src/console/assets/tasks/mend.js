// A task that waits at one of its steps, for a person to mend it in place.

import { StepBox } from "../browser/step-box.js";
import { capitalized } from "../format.js";
import { checkbox } from "../forms.js";
import { Card } from "../parts.js";
import { expiry } from "../pause.js";
import { describe, stepList } from "../steps.js";
import { html } from "../vendor/preact.js";
import { FailureEvidence, stepTitle } from "./failure.js";

export const mendChoice = () => checkbox("If a step fails, wait for me to mend it", "mend", true);

/** @param {FormData} data Of a form with a `mendChoice`. */
export const mendPolicy = (data) => (data.has("mend") ? { failure: "ask" } : {});

/** @param {Pause} pause */
export const stepsPauseTitle = ({ reason, error }) =>
  reason === "failed" || error ? "A step failed" : reason === "open" ? "Open for steps" : "Paused";

/**
 * What has been done by hand since the task was handed over.
 * @param {Entry[]} entries
 */
function doneByHand(entries) {
  /** @type {{path?: string, text: string}[]} */
  let done = [];
  let isHandedOver = false;
  for (const entry of entries) {
    if (entry.kind === "pause" && entry.pause.kind === "steps") isHandedOver = true;
    if (!isHandedOver) continue;
    if (entry.kind === "recorded") {
      done = [...(entry.amends ? done.slice(0, -1) : done), ...entry.steps.map((step) => ({ text: describe(step) }))];
    } else if (entry.kind === "step" && entry.text !== done.at(-1)?.text) {
      done.push({ path: entry.step ?? "", text: entry.text });
    } else if (entry.kind === "failure" && entry.step === done.at(-1)?.path) {
      done.pop();
    } else if (entry.kind === "answer" && ["continue", "skip"].includes(entry.action)) {
      [done, isHandedOver] = [[], false];
    }
  }
  return done.map(({ text }) => text);
}

/** @param {{task: Task, pause: Pause, entries: Entry[], remote: import("../browser/remote.js").Remote}} props */
export function MendPanel({ task, pause, entries, remote }) {
  const { error, reason, actions } = pause;
  const done = doneByHand(entries);
  const failed = reason === "failed";
  /** @type {Record<string, string>} */
  const labels = {
    continue: failed ? "Try the step again" : "Continue",
    skip: done.length ? "Go on with these in its place" : "Skip the step",
    finish: "Finish here",
    decline: "Give up",
  };
  const main = reason === "open" ? "finish" : failed && done.length ? "skip" : "continue";
  const buttons = actions.flatMap((action) => {
    const look = action === main ? "primary" : action === "decline" && "danger";
    return (
      labels[action] && html`<button class=${look} onClick=${() => remote.handBack(action)}>${labels[action]}</button>`
    );
  });
  return html`<${Card} title=${stepsPauseTitle(pause)} tone=${failed ? "failed" : "needs_human"} aside=${expiry(pause)}>
    ${stepTitle(task.step)}
    ${error && html`<p>${capitalized(error.message)}</p><${FailureEvidence} entries=${entries} />`}
    <p class="faint">Do what is needed on the picture, or write it as a step.</p>
    ${done.length > 0 && html`<div class="evidence"><h3>Done by hand</h3>${stepList(done)}</div>`}
    <${StepBox} remote=${remote} />
    <div class="buttons">${buttons}</div>
  <//>`;
}
