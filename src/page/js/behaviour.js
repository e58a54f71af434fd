// Controls that no tag or role declares: handlers, pointer cursors and tab stops.

/** What the probe in the page's own world last found to have a handler. @type {WeakSet<EventTarget>} */
let handled = new WeakSet();

/** @param {Event} event */
function noteHandler(event) {
  handled.add(event.composedPath()[0]);
  event.stopImmediatePropagation();
}

/** Starts a fresh list. `document.open()` drops listeners, so ours is added each time. */
function expectProbe() {
  handled = new WeakSet();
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
 * Whether the page treats this element as something to press.
 * @param {Element} element
 * @param {string | undefined} role
 * @param {boolean} startsPointer whether the pointer cursor begins here and is not merely inherited
 */
function behavesAsControl(element, role, startsPointer) {
  const handles = hasHandler(element);
  if (!handles && !startsPointer) {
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
 * The role of a control that declares none.
 * @param {string | null} classes
 */
function implicitRole(classes) {
  return classes && /(?:slider|range)[\w-]*?(?:handle|thumb|knob)/i.test(classes) ? "slider" : "button";
}
