// The live picture of a task's page. It is made of screenshots, which hide secrets, as a screencast would not.

import { getBlob, nullIfMissing } from "../api.js";
import { controlName } from "../format.js";
import { SELDOM, useObjectUrl, usePoll } from "../hooks.js";
import { targetText } from "../steps.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { besideStyle, boxStyle, controlAt, shareOf } from "./geometry.js";

/** The rest between pictures while a person works on the page, while they watch it, and while they are away. */
const REST_MS = { driving: 40, watching: 400, idle: 3000 };

/** @param {ScreenControl} control */
export const nameOf = (control) => (control.target ? targetText(control.target) : controlName(control));

/**
 * @param {object} props
 * @param {Task} props.task
 * @param {import("./remote.js").Remote} props.remote
 * @param {boolean} props.driving Whether it takes input.
 * @param {boolean} props.naming Whether it names the control under the pointer.
 * @param {(share: Point) => void} props.onPoint
 * @param {(event: KeyboardEvent) => void} props.onKeyDown
 * @param {View} props.children Are laid over it.
 */
export function Picture({ task, remote, driving, naming, onPoint, onKeyDown, children }) {
  const { screen, active } = remote;
  const pace = driving && active ? "driving" : task.status === "running" ? "watching" : "idle";
  /** @param {Blob | null} [last] */
  const load = async (last = null) => (await getBlob(`/tasks/${task.id}/screenshot`).catch(nullIfMissing)) ?? last;
  const [blob] = usePoll(load, `${pace} ${Boolean(task.stop)}`, () => (task.stop ? SELDOM : REST_MS[pace]));
  const url = useObjectUrl(blob);
  const [pointer, setPointer] = useState(/** @type {Point | null} */ (null));
  // Tab moves on through the console, unless a click has given the page the keyboard.
  const holdsTab = useRef(false);

  if (!url) {
    const why = task.stop && blob === null ? "No picture was kept." : "Waiting for a picture…";
    return html`<p class="blank faint">${why}</p>`;
  }
  const listeners = {
    tabindex: 0,
    "aria-describedby": "picture-help",
    /** @param {On<HTMLElement, MouseEvent>} event */
    onClick(event) {
      holdsTab.current = true;
      onPoint(shareOf(event));
    },
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      if (event.key === "Escape") holdsTab.current = false;
      if (event.key !== "Tab" || holdsTab.current) onKeyDown(event);
    },
    onBlur: () => Object.assign(holdsTab, { current: false }),
    /** @param {WheelEvent} event */
    onWheel(event) {
      event.preventDefault();
      remote.send({ scroll: { x: event.deltaX, y: event.deltaY } });
    },
    /** @param {On<HTMLElement, PointerEvent>} event */
    onPointerMove: (event) => setPointer(shareOf(event)),
    onPointerLeave: () => setPointer(null),
  };
  const hovered = driving && naming && pointer && screen && controlAt(pointer, screen);
  return html`<div class="picture">
    <img src=${url} alt="The task's browser" draggable=${false} ...${driving && listeners} />
    ${
      hovered &&
      html`<span class="outline" style=${boxStyle(hovered.box, screen.viewport)} />
      <span class="name" style=${besideStyle(hovered.box, screen.viewport)}>${nameOf(hovered)}</span>`
    }
    ${children}
  </div>`;
}

/**
 * A native select's own list is not in the picture, so this stands in for it.
 * @param {{control: ScreenControl, viewport: Size, choose: (option: string) => void, close: () => void}} props
 */
export function OptionMenu({ control, viewport, choose, close }) {
  const menu = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => menu.current?.querySelector("button")?.focus(), [control]);
  /** @param {On<HTMLElement, KeyboardEvent>} event */
  function onKeyDown(event) {
    const focused = document.activeElement;
    const next = { ArrowDown: focused?.nextElementSibling, ArrowUp: focused?.previousElementSibling }[event.key];
    if (event.key === "Escape") close();
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  }
  return html`<div ref=${menu} class="menu" role="menu" aria-label=${control.name} onKeyDown=${onKeyDown}
    style=${besideStyle(control.box, viewport)}>
    ${control.options?.map((label) => html`<button role="menuitem" onClick=${() => choose(label)}>${label}</button>`)}
  </div>`;
}
