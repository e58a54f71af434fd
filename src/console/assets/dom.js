// Builds elements. Strings only ever become text nodes, so nothing from a page or a task can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | ((event: any) => unknown)>} attributes `onNAME` adds a listener.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {(Child | Child[])[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Redraws only when `data` has changed, so that polling takes away neither focus nor half-typed text.
 * @param {Element} element @param {unknown} data @param {() => Child | Child[]} draw
 */
export function redraw(element, data, draw) {
  const key = JSON.stringify(data ?? null);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  fill(element, draw());
}

/**
 * Keeps one child of `parent` for each item, in order, leaving alone those that are already in place.
 * @template {{id: string}} Item
 * @param {Element} parent @param {Item[]} items @param {(item: Item) => HTMLElement} make
 */
export function keepInStep(parent, items, make) {
  const present = new Map([...parent.children].map((child) => [child.getAttribute("data-id"), child]));
  const wanted = new Set(items.map(({ id }) => id));
  for (const [id, child] of present) if (!wanted.has(id ?? "")) child.remove();
  items.forEach((item, place) => {
    const child = present.get(item.id) ?? make(item);
    child.setAttribute("data-id", item.id);
    if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
  });
}

/** @param {string} label @param {() => unknown} onclick @param {string} look */
export const button = (label, onclick, look = "") => h("button", { type: "button", class: look, onclick }, label);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @param {[string, Child][]} pairs @param {string} look */
export function facts(pairs, look = "facts") {
  const rows = pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: look }, rows);
}

/** @param {string} title @param {Child} detail */
export const nothing = (title, detail) => h("div", { class: "nothing" }, h("strong", {}, title), h("p", {}, detail));

/** @param {unknown} value */
export const json = (value) => h("pre", { tabindex: "0" }, JSON.stringify(value, null, 2));

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", {}, heading)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("div", { class: "scrolls" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** A place for an error, and a way to run work whose failure is shown there. */
export function errorLine() {
  const line = h("p", { class: "error", role: "alert" });
  /** @param {() => Promise<unknown>} work */
  async function attempt(work) {
    fill(line);
    await work().catch((error) => fill(line, error.message));
  }
  return { line, attempt };
}

/**
 * A form that shows why its submission failed, and that cannot be submitted twice at once.
 * @param {(pressed: string) => Promise<unknown>} submit Given the `value` of the button that was pressed.
 * @param {(Child | Child[])[]} children
 */
export function form(submit, ...children) {
  const { line, attempt } = errorLine();
  const element = h("form", { class: "stack" }, ...children, line);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    await attempt(() => submit(event.submitter?.getAttribute("value") ?? ""));
    element.removeAttribute("aria-busy");
  });
  return element;
}
