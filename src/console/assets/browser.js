// The picture of a task's browser, through which a person can take over during a pause.

import { blobUrl, get, poll, post, Refusal } from "./api.js";
import { button, errorLine, fill, form, h, redraw } from "./dom.js";
import { controlName } from "./format.js";

const PASSED_KEYS = [
  "Enter",
  "Backspace",
  "Delete",
  "ArrowUp",
  "ArrowDown",
  "ArrowLeft",
  "ArrowRight",
  "PageUp",
  "PageDown",
];

/** @param {AbortSignal} left @param {string} id */
export function browserPanel(left, id) {
  const picture = h("img", { alt: "The task's browser", draggable: "false", hidden: true });
  const blank = h("p", { class: "blank faint" }, "Waiting for a picture…");
  const address = h("span", { class: "address" });
  const toggle = button("Take over", () => takeOver(!driving()), "small");
  const hands = takeover(id, picture, () => refresh());
  const element = h(
    "section",
    { class: "card browser", "aria-label": "Browser" },
    h("div", { class: "chrome" }, address, toggle),
    picture,
    blank,
    hands.element,
  );
  const driving = () => !hands.element.hidden;
  /** @type {Task | undefined} */
  let task;
  /** @type {Promise<Size | undefined> | undefined} */
  let size;

  /** @param {boolean} on */
  function takeOver(on) {
    hands.enable(on);
    fill(toggle, on ? "Stop taking over" : "Take over");
    element.classList.toggle("driving", on);
  }

  const refresh = poll(left, async () => {
    if (!task) return 60_000;
    const { status, stop } = task;
    try {
      const earlier = picture.src;
      picture.src = await blobUrl(`/tasks/${id}/screenshot`);
      URL.revokeObjectURL(earlier);
      picture.hidden = false;
    } catch (error) {
      // A task may have no picture: it has not started, or keeps none.
      if (!(error instanceof Refusal)) throw error;
      fill(blank, stop ? "No picture was kept." : "Waiting for a picture…");
    }
    blank.hidden = !picture.hidden;
    return stop ? 600_000 : status === "running" || driving() ? 600 : 3000;
  });
  left.addEventListener("abort", () => URL.revokeObjectURL(picture.src));
  toggle.hidden = true;

  return {
    element,
    /** @param {Task} latest */
    follow(latest) {
      const moved = latest.status !== task?.status || latest.pause?.id !== task?.pause?.id;
      task = latest;
      const url = latest.page?.url ?? latest.url;
      redraw(address, url, () => url);
      toggle.hidden = !latest.pause;
      if (!moved) return;
      takeOver(false);
      refresh();
    },
    /** The window's size in CSS pixels, which a picture's own size is not on a dense screen. */
    viewport() {
      size ??= get(`/tasks/${id}/screen`).then(
        (screen) => screen.viewport,
        () => undefined,
      );
      return size;
    },
  };
}

/** @param {string} id @param {HTMLImageElement} picture @param {() => void} changed */
function takeover(id, picture, changed) {
  const { line, attempt } = errorLine();
  const text = h("input", {
    type: "password",
    autocomplete: "one-time-code",
    "aria-label": "Text to type",
    placeholder: "Text to type",
  });
  const controls = h("select", { "aria-label": "Control" });
  /** @type {ScreenView | undefined} */
  let screen;
  let queue = Promise.resolve();

  /**
   * Inputs reach the page in the order in which they were made.
   * @param {() => Promise<unknown>} work
   */
  function inTurn(work) {
    queue = queue.then(() =>
      attempt(async () => {
        await work();
        changed();
        await look();
      }),
    );
    return queue;
  }

  async function look() {
    screen = await get(`/tasks/${id}/screen`);
    const choices = screen?.controls.map((control) => [control.id, controlName(control)]) ?? [];
    redraw(controls, choices, () => choices.map(([value, name]) => h("option", { value }, name)));
  }

  /**
   * Text goes in one piece, before whatever follows it, so that the service can hide it as one secret.
   * @param {() => object} [input]
   */
  function send(input) {
    const typed = text.value;
    text.value = "";
    return inTurn(async () => {
      if (typed) await post(`/tasks/${id}/input`, { text: typed });
      if (input) await post(`/tasks/${id}/input`, input());
    });
  }

  const keys = ["Tab", "Enter", "Backspace", "Escape"].map((key) => button(key, () => send(() => ({ key })), "small"));
  function clickChosen() {
    const control = controls.value;
    return send(() => ({ click: { control } }));
  }
  const element = h(
    "div",
    { class: "takeover stack", hidden: true },
    h("p", { class: "faint" }, "Click and scroll on the picture. Text goes to the focused field and is kept secret."),
    form(() => send(), h("div", { class: "inline" }, text, h("button", {}, "Type"))),
    form(clickChosen, h("div", { class: "inline" }, controls, h("button", {}, "Click"))),
    h("div", { class: "buttons" }, keys),
    line,
  );

  picture.addEventListener("click", (event) => {
    if (element.hidden) return;
    const [across, down] = [event.offsetX / picture.clientWidth, event.offsetY / picture.clientHeight];
    send(() => {
      const { width, height } = screen?.viewport ?? { width: picture.naturalWidth, height: picture.naturalHeight };
      return { click: { x: across * width, y: down * height } };
    });
  });

  picture.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey } = event;
    if (PASSED_KEYS.includes(key)) {
      event.preventDefault();
      send(() => ({ key }));
    } else if (key.length === 1 && (!(ctrlKey || metaKey) || key === "v")) {
      text.focus();
    }
  });

  /** @type {{x: number, y: number} | undefined} Wheel turns that have not been sent yet. */
  let turned;
  picture.addEventListener("wheel", (event) => {
    if (element.hidden) return;
    event.preventDefault();
    if (!turned) {
      const scroll = { x: 0, y: 0 };
      turned = scroll;
      send(() => {
        turned = undefined;
        return { scroll };
      });
    }
    turned.x += event.deltaX;
    turned.y += event.deltaY;
  });

  return {
    element,
    /** @param {boolean} on */
    enable(on) {
      element.hidden = !on;
      text.value = "";
      if (on) {
        picture.tabIndex = 0;
        send();
      } else {
        picture.removeAttribute("tabindex");
      }
    },
  };
}
