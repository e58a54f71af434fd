// What differs between two lists of steps.

import { lineView, outline } from "./steps.js";
import { html } from "./vendor/preact.js";

/** @typedef {import("./steps.js").Line} Line */

/**
 * The lines of both in order, by their longest common subsequence.
 * @param {Line[]} old @param {Line[]} now
 */
function compare(old, now) {
  /** @param {number} from @param {number} to */
  const isSame = (from, to) => old[from].text === now[to].text && old[from].depth === now[to].depth;
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let from = old.length - 1; from >= 0; from--) {
    for (let to = now.length - 1; to >= 0; to--) {
      shared[from][to] = isSame(from, to)
        ? shared[from + 1][to + 1] + 1
        : Math.max(shared[from + 1][to], shared[from][to + 1]);
    }
  }
  const lines = [];
  for (let [from, to] = [0, 0]; from < old.length || to < now.length; ) {
    if (from < old.length && to < now.length && isSame(from, to)) {
      lines.push({ line: old[from++], change: "" });
      to++;
    } else if (to === now.length || (from < old.length && shared[from + 1][to] >= shared[from][to + 1])) {
      lines.push({ line: old[from++], change: "Removed" });
    } else {
      lines.push({ line: now[to++], change: "Added" });
    }
  }
  return lines;
}

/** @param {Step[]} old @param {Step[]} now */
export function stepsDiff(old, now) {
  const lines = compare(outline(old), outline(now)).map(
    ({ line, change }) => html`<li class=${change.toLowerCase()}>
      ${change && html`<span class="unseen">${change}: </span>`}${lineView(line)}
    </li>`,
  );
  return html`<ul class="diff">${lines}</ul>`;
}
