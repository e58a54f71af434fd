// A task's browser, which a person can work during a pause. In a `steps` pause, what they do is recorded.

import { get, withQuery } from "../api.js";
import { controlName } from "../format.js";
import { Form, focusOn, options } from "../forms.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { controlAt, pointAt } from "./geometry.js";
import { InspectionPanel } from "./inspection.js";
import { nameOf, OptionMenu, Picture } from "./picture.js";
import { isAtSecretField } from "./remote.js";

const COMMAND_KEYS = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;
const KEY_BUTTONS = ["Tab", "Enter", "Backspace", "Escape"];
const SCROLL_PIXELS = 400;

/** @param {KeyboardEvent} event */
function chordOf({ key, ctrlKey, metaKey, shiftKey }) {
  const control = ctrlKey || metaKey;
  if (!COMMAND_KEYS.test(key) && !(control && key === "a")) return undefined;
  return [control && "Control", shiftKey && "Shift", key].filter(Boolean).join("+");
}

/** @param {{task: Task, pause: Pause | null, records: Records, remote: import("./remote.js").Remote}} props */
export function BrowserPanel({ task, pause, records, remote }) {
  const { screen } = remote;
  const [takenOver, takeOver] = useState("");
  const [reading, setReading] = useState(false);
  const [keepsSecret, setKeepsSecret] = useState(false);
  const [menu, setMenu] = useState(/** @type {ScreenControl | null} */ (null));
  const [inspection, setInspection] = useState(/** @type {Inspection | null} */ (null));
  const box = useRef(/** @type {HTMLInputElement | null} */ (null));
  const recording = pause?.kind === "steps";
  const driving = recording || takenOver === pause?.id;
  const pointing = recording && reading;
  const mustHide = !recording || isAtSecretField(screen);
  const secret = mustHide || keepsSecret;
  useLayoutEffect(() => {
    setMenu(null);
    setInspection(null);
  }, [recording, reading]);

  /** What waits in the text box goes first, in one piece. */
  function flush() {
    if (!box.current?.value) return;
    remote.send({ text: box.current.value, secret });
    box.current.value = "";
  }

  /** @param {string} text */
  function hold(text) {
    if (!box.current) return;
    box.current.value = text + box.current.value;
    box.current.focus();
  }

  /** @param {Input} input */
  function send(input) {
    flush();
    remote.send(input, hold);
  }

  /** @param {(screen: ScreenView) => {control?: ScreenControl, click: Point | {control: string}}} aim */
  function click(aim) {
    flush();
    setMenu(null);
    remote.withScreen((screen) => {
      const { control, click } = aim(screen);
      return recording && control?.options && control.target ? setMenu(control) : remote.give({ click });
    });
  }

  /** @param {Point} share */
  function onPoint(share) {
    if (!pointing) return click((now) => ({ control: controlAt(share, now), click: pointAt(share, now.viewport) }));
    remote.withScreen(async ({ viewport }) => {
      const { x, y } = pointAt(share, viewport);
      setInspection(await get(withQuery(`/tasks/${task.id}/inspection`, { x: `${x}`, y: `${y}` })));
    });
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { key, ctrlKey, metaKey, altKey } = event;
    // AltGr, with which some letters are typed, is reported as Control and Alt.
    const [chord, isShortcut] = [chordOf(event), metaKey || (ctrlKey && !altKey)];
    const isText = [...key].length === 1 && !isShortcut;
    if ((isText && secret) || (isShortcut && key === "v")) return box.current?.focus();
    if (!chord && !isText) return;
    event.preventDefault();
    send(chord ? { key: chord } : { text: key, secret: false });
  }

  function closeMenu() {
    setMenu(null);
    focusOn(".picture img");
  }

  /** @param {string} option */
  function choose(option) {
    remote.run([{ choose: { what: menu?.target, option } }]);
    closeMenu();
  }

  /** @param {import("../forms.js").Submitted} submitted */
  function clickChosen({ text }) {
    const control = text("control");
    click(({ controls }) => ({ control: controls.find(({ id }) => id === control), click: { control } }));
  }

  const modes = html`<div class="segments" role="group" aria-label="What a click on the picture does">
    <button aria-pressed=${!reading} onClick=${() => setReading(false)}>Click and type</button>
    <button aria-pressed=${reading} onClick=${() => setReading(true)}>Point to read</button>
  </div>`;
  const toggle = html`<button class="small" onClick=${() => takeOver(driving ? "" : (pause?.id ?? ""))}>
    ${driving ? "Stop taking over" : "Take over"}
  </button>`;
  const names = new Map(screen?.controls.map((one) => [one.id, recording ? nameOf(one) : controlName(one)]));
  const help = pointing
    ? "Click a value or a table to see what would be read."
    : secret
      ? "Click and scroll on the picture. Secret text waits in the box below, and goes to the focused field whole."
      : "Click, type and scroll on the picture. Escape gives Tab back to the console.";
  const hands = html`<div class="hands stack">
    <p id="picture-help" class="faint">${help}</p>
    <div class="fields">
      <${Form} submit=${flush} look="inline">
        <input ref=${box} type=${secret ? "password" : "text"} autocomplete="one-time-code" aria-label="Text to type"
          placeholder=${secret ? "Secret text to type" : "Text to type"} />
        <button>Type</button>
      <//>
      <${Form} submit=${clickChosen} look="inline">
        <select name="control" aria-label="Control" required>
          ${options([...names.keys()], "", (id) => names.get(id) ?? "")}
        </select>
        <button>Click</button>
      <//>
    </div>
    <div class="buttons">
      ${KEY_BUTTONS.map((key) => html`<button class="small" onClick=${() => send({ key })}>${key}</button>`)}
      <button class="small" onClick=${() => send({ scroll: { x: 0, y: -SCROLL_PIXELS } })}>Scroll up</button>
      <button class="small" onClick=${() => send({ scroll: { x: 0, y: SCROLL_PIXELS } })}>Scroll down</button>
      <label class="tick">
        <input type="checkbox" checked=${secret} disabled=${mustHide} onChange=${() => setKeepsSecret(!keepsSecret)} />
        Keep typed text secret
      </label>
    </div>
  </div>`;
  const address = (pause && screen?.url) || task.page?.url || task.url;
  return html`<section class="card browser ${driving ? "driving" : ""} ${pointing ? "pointing" : ""}"
    aria-label="Browser">
    <div class="chrome ${remote.busy ? "busy" : ""}">
      <span class="address">${address}</span>${recording ? modes : pause && toggle}
    </div>
    <p class="error" role="alert">${remote.error || null}</p>
    <${Picture} task=${task} remote=${remote} driving=${driving} naming=${!pointing && !menu} onPoint=${onPoint}
      onKeyDown=${onKeyDown}>
      ${
        menu && html`<${OptionMenu} control=${menu} viewport=${screen?.viewport} choose=${choose} close=${closeMenu} />`
      }
      ${
        inspection &&
        html`<${InspectionPanel} key=${JSON.stringify(inspection)} inspection=${inspection}
          taken=${Object.keys(records.values)} run=${remote.run} close=${() => setInspection(null)} />`
      }
    <//>
    ${driving && hands}
  </section>`;
}
