// A batch's open approvals, to be answered together.

import { post } from "../api.js";
import { controlName, counted, money } from "../format.js";
import { Action } from "../forms.js";
import { announce } from "../hooks.js";
import { Card, table } from "../parts.js";
import { html, useState } from "../vendor/preact.js";

/** @param {[string, View][]} pairs */
const labelled = (pairs) =>
  html`<div>${pairs.map(([label, value]) => html`<p><span class="faint">${label}</span> ${value}</p>`)}</div>`;

/**
 * @param {object} props
 * @param {string} props.id @param {Pause[]} props.pauses @param {() => Promise<void>} props.changed
 * @param {RowResult[]} props.rows Those that wait.
 */
export function Approvals({ id, pauses, rows, changed }) {
  // Only what was ticked is answered, so that one which comes in meanwhile is never approved unseen.
  const [ticked, setTicked] = useState(/** @type {string[]} */ ([]));
  const ids = pauses.map((pause) => pause.id);
  const chosen = ids.filter((one) => ticked.includes(one));
  /** @param {string} action */
  async function answerAll(action) {
    const { skipped } = await post(`/batches/${id}/answers`, { action, pauses: chosen });
    if (skipped.length) announce(`${counted(skipped.length, "approval")} had closed already.`);
    dispatchEvent(new Event("pausechange"));
    await changed();
  }
  const numbers = new Map(rows.map(({ task, row }) => [task, row]));
  const sorted = [...pauses].sort((a, b) => (numbers.get(a.task_id) ?? 0) - (numbers.get(b.task_id) ?? 0));
  const cells = sorted.map(({ id, task_id, control, site, subject, form = {}, amounts = [] }) => {
    const name = `Row ${numbers.get(task_id) ?? ""}`;
    const toggle = () => setTicked(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
    return [
      html`<span class="tick">
        <input type="checkbox" aria-label=${name} checked=${chosen.includes(id)} onChange=${toggle} />
        <a href="#/tasks/${task_id}">${name}</a>
      </span>`,
      html`<div>${control && controlName(control)}<p class="faint">${site}</p></div>`,
      subject || "The page",
      labelled(Object.entries(form)),
      labelled(amounts.map((amount) => [amount.label, html`<strong>${money(amount)}</strong>`])),
    ];
  });
  const all = chosen.length === ids.length;
  return html`<${Card} title="${counted(ids.length, "approval")} needed" tone="needs_human">
    ${table(["", "Press", "About", "Form", "Amounts"], cells, { look: "listing", keys: sorted.map(({ id }) => id) })}
    <div class="buttons">
      <button onClick=${() => setTicked(all ? [] : ids)}>${all ? "Select none" : "Select all"}</button>
      ${
        chosen.length > 0 &&
        html`<${Action} look="primary" run=${() => answerAll("approve")}>Approve ${chosen.length}<//>
        <${Action} look="danger" run=${() => answerAll("decline")}>Decline ${chosen.length}<//>`
      }
    </div>
  <//>`;
}
