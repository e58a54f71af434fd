// The parts that views are made of. Values in a template only ever become text, never markup.

import { cellText, fromNow, statusName } from "./format.js";
import { html, useLayoutEffect } from "./vendor/preact.js";

/** @param {{title: string, about?: View, children?: View}} props The children are its buttons. */
export function Heading({ title, about, children }) {
  useLayoutEffect(() => {
    document.title = `${title} · Errand`;
  }, [title]);
  return html`<header class="heading top">
    <div class="title"><h1>${title}</h1>${about && html`<p class="faint about">${about}</p>`}</div>
    <div class="buttons">${children}</div>
  </header>`;
}

/** @param {{title: string, tone?: string, aside?: View, children?: View}} props A tone is a status, for its colour. */
export const Card = ({ title, tone, aside, children }) =>
  html`<section class="card stack ${tone ? `notice ${tone}` : ""}" aria-label=${title}>
    <div class="heading"><h2>${title}</h2>${aside}</div>
    ${children}
  </section>`;

/** @param {string} status */
export const badge = (status) => html`<span class="badge ${status}">${statusName(status)}</span>`;

/** @param {Task} task */
export const taskBadge = ({ status, pause }) => badge(pause?.reason === "open" ? "open" : status);

/** @param {string} moment */
export const time = (moment) =>
  html`<time datetime=${moment} title=${new Date(moment).toLocaleString()}>${fromNow(moment)}</time>`;

/** @param {WorkflowRef} workflow */
export const workflowLink = ({ name, version }) =>
  html`<a href="#/workflows/${name}?version=${version}">${name}, version ${version}</a>`;

/** @param {[string, View][]} pairs @param {string} look */
export const facts = (pairs, look = "facts") =>
  html`<dl class=${look}>${pairs.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;

/** @param {string} title @param {View} detail */
export const nothing = (title, detail) => html`<div class="nothing"><strong>${title}</strong><p>${detail}</p></div>`;

/** @param {string} kind */
export const missing = (kind) => nothing(`No such ${kind}`, "It was deleted, or belongs to another tenant.");

/** @param {unknown} value */
export const json = (value) => html`<pre tabindex="0">${JSON.stringify(value, null, 2)}</pre>`;

/**
 * @param {string[]} headings @param {View[][]} rows
 * @param {{look?: string, keys?: unknown[]}} options `keys` keep a row's controls with it as others come and go.
 */
export const table = (headings, rows, { look = "", keys } = {}) =>
  html`<div class="scrolls ${look}"><table>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map(
      (cells, row) =>
        html`<tr key=${keys?.[row]}>${cells.map((cell, at) => html`<td data-label=${headings[at]}>${cell}</td>`)}</tr>`,
    )}</tbody>
  </table></div>`;

/**
 * A table of things that have a page or buttons. On a phone each row is a block.
 * @template {{name: string} | {id: string}} Item
 * @param {Item[] | undefined} items @param {string[]} headings
 * @param {(item: Item) => View[]} cells @param {View} empty
 */
export function listing(items, headings, cells, empty) {
  if (!items?.length) return items && empty;
  const keys = items.map((item) => ("id" in item ? item.id : item.name));
  return table(headings, items.map(cells), { look: "card listing", keys });
}

/**
 * The rows of a list that was read.
 * @param {string} name Heads the column of a list of bare values. @param {unknown[]} items
 */
export function rowsTable(name, items) {
  /** @type {Record<string, unknown>[]} */
  const rows = items.map((item) => (item instanceof Object ? { ...item } : { [name]: item }));
  const columns = [...new Set(rows.flatMap(Object.keys))];
  return table(
    columns,
    rows.map((row) => columns.map((column) => cellText(row[column]))),
  );
}
