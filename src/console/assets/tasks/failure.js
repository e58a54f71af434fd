// What the journal knows of a failed step: the controls that came near, and what went wrong in the page.

import { html } from "../vendor/preact.js";
import { candidateLine } from "./timeline.js";

/** @param {string} title @param {View[]} items */
const evidence = (title, items) => items.length > 0 && html`<div class="evidence"><h3>${title}</h3>${items}</div>`;

/** @param {string} text */
const logged = (text) => html`<p><code>${text}</code></p>`;

/** @param {{entries: Entry[]}} props */
export function FailureEvidence({ entries }) {
  const end = entries.map(({ kind }) => kind).lastIndexOf("failure");
  const failure = entries[end];
  if (failure?.kind !== "failure") return null;
  const before = entries.slice(0, end);
  const ofStep = before.slice(before.map(({ kind }) => kind).lastIndexOf("step") + 1);
  const candidates = ofStep.flatMap((entry) => (entry.kind === "decision" ? [entry.candidates] : [])).at(-1) ?? [];
  return [
    evidence("Candidates", candidates.map(candidateLine)),
    evidence("Errors in the page", (failure.page_errors ?? []).map(logged)),
    evidence("Failed requests", (failure.failed_requests ?? []).map(logged)),
  ];
}

/** @param {Task["step"]} step */
export const stepTitle = (step) =>
  step && html`<p><span class="path">Step ${step.path}</span> <strong>${step.text}</strong></p>`;
