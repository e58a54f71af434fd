// The journal, step by step.

import { blobUrl, get } from "./api.js";
import { button, fill, h, json } from "./dom.js";
import { controlName, duration, percent, words } from "./format.js";

/** @type {Record<string, string>} */
const DECIDERS = { jev: "Jev", local: "Local judge", llm: "LLM" };

/** @param {string} tag @param {string} look @param {import("./dom.js").Child[]} said */
const line = (tag, look, ...said) =>
  h("div", { class: "line" }, h("span", { class: `tag ${look}` }, tag), h("div", { class: "said" }, said));

/** @param {string} text */
const aside = (text) => h("span", { class: "faint" }, ` · ${text}`);

/** @param {Decision} decision */
function decisionLine({ by, operation, target, probability, candidates, latency_ms }) {
  const odds = candidates.map((candidate) =>
    h(
      "div",
      { class: "odds" },
      h("span", {}, controlName(candidate), candidate.context && aside(candidate.context)),
      candidate.probability !== undefined && [
        h("meter", { value: `${candidate.probability}` }),
        percent(candidate.probability),
      ],
    ),
  );
  return line(
    DECIDERS[by] ?? words(by),
    by,
    target ?? `${operation}: nothing chosen`,
    probability !== null && by !== "code" && aside(percent(probability)),
    latency_ms !== undefined && aside(duration(latency_ms)),
    odds.length > 1 && h("details", {}, h("summary", {}, `${odds.length} candidates`), odds),
  );
}

/** @param {Action} action */
function actionLine({ operation, control, detail, took_ms, changed }) {
  const changes = Object.entries(changed).map(([what, how]) =>
    h("p", {}, `${words(what)}: ${[how].flat().join(" · ")}`),
  );
  return line(
    words(operation),
    "",
    [control && controlName(control), detail].filter(Boolean).join(" ← "),
    aside(duration(took_ms)),
    changes.length > 0 && h("details", {}, h("summary", {}, "What changed"), changes),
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
    case "failure":
      return line("Failed", "failed", entry.message);
    case "pause":
      return line("Paused", "needs_human", entry.pause.message);
    case "answer":
      return line("Answer", "needs_human", entry.action);
    case "plan":
    case "rescue":
      return line(words(entry.kind), "jev", h("details", {}, h("summary", {}, "Its steps"), json(entry.steps)));
    case "end":
      return line("Ended", "", words(entry.reason));
    default:
      return line(words(entry.kind), "");
  }
}

/** @param {AbortSignal} left @param {string} id @param {() => Promise<Size | undefined>} viewport */
export function timeline(left, id, viewport) {
  const list = h("ol");
  const element = h("section", { class: "card timeline", hidden: true }, h("h2", {}, "Timeline"), list);
  let seen = 0;
  /** @type {{lines: HTMLElement, shots: HTMLElement, took: HTMLElement, began: number, last: number} | undefined} */
  let step;

  /** @param {string} path @param {string} text @param {number} began */
  function begin(path, text, began) {
    const [lines, shots, took] = [
      h("div", { class: "lines" }),
      h("div", { class: "shots" }),
      h("span", { class: "faint" }),
    ];
    const title = h("div", { class: "step" }, h("span", { class: "path" }, path), h("h3", {}, text), took);
    list.append(h("li", {}, title, h("div", { class: "happened" }, lines, shots)));
    return { lines, shots, took, began, last: began };
  }

  /** @param {Entry} entry */
  function add(entry) {
    const at = Date.parse(entry.at);
    if (entry.kind === "step") {
      step = begin(entry.step ?? "", entry.text, at);
      return;
    }
    step ??= begin("0", "Start", at);
    // The wait for a person is not the step's time.
    if (entry.kind === "answer" || entry.kind === "end") step.began += at - step.last;
    step.last = at;
    step.lines.append(entryLine(entry));
    fill(step.took, at > step.began && duration(at - step.began));
    if (entry.kind === "action" && entry.screenshot) step.shots.append(thumbnail(entry));
  }

  /**
   * Fetched when it is first scrolled to, since a long task has hundreds.
   * @param {Action} action
   */
  function thumbnail({ screenshot, outline }) {
    const image = h("img", { alt: "" });
    const frame = h("span", { class: "shot" }, image);
    async function load() {
      image.src = await blobUrl(`/tasks/${id}/screenshots/${screenshot}`);
      left.addEventListener("abort", () => URL.revokeObjectURL(image.src));
      await image.decode();
      const size = (await viewport()) ?? { width: image.naturalWidth, height: image.naturalHeight };
      if (outline) frame.append(outlined(outline, size));
    }
    const watcher = new IntersectionObserver((sightings) => {
      if (!sightings.some(({ isIntersecting }) => isIntersecting)) return;
      watcher.disconnect();
      // A picture is stored after its entry, so the first try can be early.
      load()
        .catch(() => new Promise((resolve) => setTimeout(resolve, 1500)).then(load))
        .catch(() => opener.remove());
    });
    const opener = h(
      "button",
      { type: "button", "aria-label": "Enlarge the screenshot", onclick: () => enlarge(frame) },
      frame,
    );
    watcher.observe(opener);
    return opener;
  }

  return {
    element,
    /** Adds what is new, and says whether anything more was read into the records. */
    async catchUp() {
      let read = false;
      for (let more = true; more && !left.aborted; ) {
        /** @type {Page<Entry>} */
        const { items, next } = await get(`/tasks/${id}/journal?limit=100&after=${seen}`);
        items.forEach(add);
        read ||= items.some(({ kind }) => kind === "record");
        seen = items.at(-1)?.seq ?? seen;
        more = next !== null;
      }
      element.hidden = seen === 0;
      return read;
    },
  };
}

/** @param {Box} box @param {Size} window */
function outlined({ x, y, width, height }, window) {
  const mark = h("span", { class: "outline" });
  const [across, down] = [100 / window.width, 100 / window.height];
  Object.assign(mark.style, {
    left: `${x * across}%`,
    top: `${y * down}%`,
    width: `${width * across}%`,
    height: `${height * down}%`,
  });
  return mark;
}

/** @param {HTMLElement} frame */
function enlarge(frame) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", {
    "aria-label": "Screenshot",
    onclose: () => dialog.remove(),
    onclick: () => dialog.close(),
  });
  fill(
    dialog,
    frame.cloneNode(true),
    button("Close", () => dialog.close(), "small"),
  );
  document.body.append(dialog);
  dialog.showModal();
}
