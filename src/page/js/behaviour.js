// Controls that no tag or role declares: handlers, pointer cursors and tab stops.

/** In pixels. Anything taller that is called a toggle opens a panel. */
const TALLEST_TOGGLE = 44;
/** All that a switch draws on itself. */
const SHOWS_STATE = /^(?:[^\p{L}\d]|on|off)*$/iu;

/** What the probe in the page's own world last found to have a handler. @type {WeakSet<EventTarget>} */
let handled = new WeakSet();

/** @param {Event} event */
function noteHandler(event) {
  handled.add(event.composedPath()[0]);
  event.stopImmediatePropagation();
}

/** Whether the probe found that no script listens for typing in the focused box. */
let typingUnheard = false;

function noteTypingUnheard() {
  typingUnheard = true;
}

/** Starts afresh. `document.open()` drops listeners, so ours are added each time. */
function expectProbe() {
  handled = new WeakSet();
  typingUnheard = false;
  addEventListener(`${CHANNEL}unheard`, noteTypingUnheard);
  addEventListener(`${CHANNEL}handler`, noteHandler, true);
}

/** @param {Element} element */
function hasHandler(element) {
  return handled.has(element) || element.hasAttribute("onclick");
}

/**
 * Whether the presses that this element takes are meant for its children, which look alike.
 * @param {Element} element
 * @param {string | undefined} role
 */
function delegatesToRows(element, role) {
  const first = element.firstElementChild;
  if (!first || role === "row" || role === "listitem") return false;
  if (role && /^(?:list|listbox|menu|menubar|tablist|radiogroup|tree)$/.test(role)) return true;
  if (element.localName === "tbody") return true;
  // One of several like it is an item, and its children are its lines.
  const twin = [element.previousElementSibling, element.nextElementSibling].find((other) => looksAlike(element, other));
  if (twin && (hasHandler(twin) || getComputedStyle(twin).cursor === "pointer")) return false;
  let rows = 0;
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text && child.data.trim()) return false;
    if (!(child instanceof Element)) continue;
    if (!looksAlike(first, child) || !child.textContent?.trim()) return false;
    rows++;
  }
  return rows >= 3;
}

/**
 * @param {Element} one
 * @param {Element | null} other
 */
function looksAlike(one, other) {
  return one.localName === other?.localName && one.classList[0] === other.classList[0];
}

/**
 * An anchor with no address, which a script serves. Inside a pressable row its pointer cursor does not set it apart.
 * @param {Element} element
 */
function isBareAnchor(element) {
  if (element.localName !== "a" || getComputedStyle(element).cursor !== "pointer") return false;
  return !lineage(element).some((outer) => CONTROL_ROLES.has(roleOf(outer) ?? ""));
}

/**
 * Whether the page treats this element as something to press.
 * @param {Element} element
 * @param {string | undefined} role
 * @param {boolean} startsPointer whether the pointer cursor begins here and is not merely inherited
 */
function behavesAsControl(element, role, startsPointer) {
  const handles = hasHandler(element);
  if (!handles && !startsPointer && !isBareAnchor(element)) {
    const tabStop = element.getAttribute("tabindex");
    if (!(tabStop && Number(tabStop) >= 0) || (role && REGION_ROLES.has(role))) return false;
  }
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  const { width, height } = element.getBoundingClientRect();
  // A handler on much of the window is there for what is inside it. Small frames are not windows.
  return startsPointer || width * height < Math.max(innerWidth * innerHeight * 0.25, 60_000);
}

/**
 * The role of a control that declares none. A switch or a checkbox is known by its class, its shape and its silence.
 * @param {Element} element
 * @param {string} classes
 */
function implicitRole(element, classes) {
  if (/(?:slider|range)[\w-]*?(?:handle|thumb|knob)/i.test(classes)) return "slider";
  if (!/switch|toggle|checkbox/i.test(classes) || !SHOWS_STATE.test(element.textContent ?? "")) {
    return "button";
  }
  const { width, height } = element.getBoundingClientRect();
  if (height > TALLEST_TOGGLE || element.querySelector("input")) return "button";
  if (/checkbox/i.test(classes)) return "checkbox";
  return width >= height * 1.5 && !/menu|nav|drop|collaps|sidebar/i.test(classes) ? "switch" : "button";
}

/**
 * Whether a switch that does not say so is on, going by its own classes, its parts' and its wrapper's.
 * @param {Element} element
 */
function looksOn(element) {
  const wrapper = element.parentElement?.childElementCount === 1 ? [element.parentElement] : [];
  const states = [...iconParts(element), ...wrapper].flatMap((part) => [
    // Parts are often called "switch-on" and "switch-off" whatever the state.
    ...[...part.classList].filter((name) => part === element || !/\w[-_]on$/i.test(name)),
    part.getAttribute("data-state") ?? "",
    part.getAttribute("aria-pressed") === "true" ? "on" : "",
  ]);
  return states.some((state) =>
    /(?<!\b(?:un|in|not|non)[-_]*)(?:^|[-_])(?:on|active|checked|enabled|selected)$/i.test(state),
  );
}
