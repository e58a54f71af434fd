// How a workflow's runs have ended, day by day.

import { counted, percent } from "../format.js";
import { Card, facts } from "../parts.js";
import { html } from "../vendor/preact.js";

/** As many as the service counts. */
const DAYS = 30;
const DAY_MS = 86_400_000;
const dayName = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** @param {Date} date @param {WorkflowDay | undefined} runs */
function bar(date, runs) {
  if (!runs) return html`<li aria-hidden="true" />`;
  const { ended, succeeded, repaired } = runs;
  const label = `${dayName.format(date)}: ${succeeded} of ${counted(ended, "run")} succeeded, ${repaired} repaired`;
  return html`<li class="failed" title=${label} aria-label=${label}>
    <span class="succeeded" style=${{ height: percent(succeeded / ended) }} />
  </li>`;
}

/** @param {{days: WorkflowDay[]}} props */
export function SuccessChart({ days }) {
  if (!days.length)
    return html`<${Card} title="Success rate"><p class="faint">No run has ended in ${DAYS} days.</p><//>`;
  /** @param {"ended" | "succeeded" | "repaired"} key */
  const total = (key) => days.reduce((sum, day) => sum + day[key], 0);
  const dates = Array.from({ length: DAYS }, (_, at) => new Date(Date.now() - (DAYS - 1 - at) * DAY_MS));
  const bars = dates.map((date) =>
    bar(
      date,
      days.find(({ day }) => date.toISOString().startsWith(day)),
    ),
  );
  /** @type {[string, View][]} */
  const figures = [
    ["Succeeded", percent(total("succeeded") / total("ended"))],
    ["Runs", total("ended")],
    ["Repaired", total("repaired")],
  ];
  return html`<${Card} title="Success rate" aside=${html`<span class="faint">Last ${DAYS} days</span>`}>
    ${facts(figures, "figures")}
    <ol class="chart">${bars}</ol>
    <p class="heading faint"><span>${dayName.format(dates[0])}</span><span>Today</span></p>
  <//>`;
}
