// How far a batch has come.

import { html } from "../vendor/preact.js";

/** Those that are over come first, so that the bar fills from the left. */
const ORDER = ["succeeded", "failed", "stopped", "cancelled", "needs_human", "running", "queued"];

/** @param {Batch} batch */
const present = ({ counts }) => ORDER.filter((status) => counts[status]);

/** @param {Batch} batch */
export const progressText = (batch) =>
  present(batch)
    .map(
      (status) =>
        `${batch.counts[status].toLocaleString("en")} ${status === "needs_human" ? "waiting for you" : status}`,
    )
    .join(" · ");

/** @param {Batch} batch */
export const progressBar = (batch) =>
  html`<div class="progress" aria-hidden="true">
    ${present(batch).map((status) => html`<span class=${status} style=${{ flexGrow: batch.counts[status] }} />`)}
  </div>`;
