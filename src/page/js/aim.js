// Finds the point at which to press a node, and keeps a press that would land elsewhere from the page.

/** Where to try, as shares of a box's width and height. */
const SPOTS = [0.5, 0.15, 0.85, 0.03].flatMap((y) => [0.5, 0.15, 0.85, 0.03].map((x) => ({ x, y })));
const LEAVE_EVENTS = ["change", "blur"];
/** In pixels: the narrowest and the tallest box that is pressed on its words. */
const WIDE_ROW = { width: 240, height: 120 };
const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "contextmenu",
  "auxclick",
];

/** @type {{element: Element | null, landed: boolean | null, guardsValue: boolean, left?: () => boolean} | null} */
let guard = null;

/**
 * Whether a press that hits `hit` is a press of `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
function reaches(element, hit) {
  const line = lineage(hit);
  const depth = line.indexOf(element);
  // A control inside this one would take the press for itself, unless it is the same thing again.
  const name = controlsSeen.get(element)?.name;
  /** @param {Element} other */
  const isRival = (other) => controlsSeen.has(other) && controlsSeen.get(other)?.name !== name;
  if (depth >= 0) return !line.slice(0, depth).some(isRival) || !name;
  if (!hit || hit === document.body || hit === document.documentElement) return false;
  if (line.some((other) => other instanceof HTMLLabelElement && other.control === subjectOf(element))) return true;
  // Parts of one widget lie over each other, and text that takes no presses leaves them to its container.
  const widget = lineage(element)
    .slice(1, 4)
    .find((ancestor) => line.includes(ancestor));
  if (!widget) return false;
  if (widget === hit) return getComputedStyle(element).pointerEvents === "none";
  const snug = widget.getBoundingClientRect().height <= drawnBox(element).height + 24;
  return snug && !line.slice(0, line.indexOf(widget)).some(isRival);
}

/**
 * Where a wide row has its words, nearest its centre first. The gaps between them often take no presses.
 * @param {Element} element
 * @returns {Point[]}
 */
function wordPoints(element) {
  const box = element.getBoundingClientRect();
  const isRow = box.width >= WIDE_ROW.width && box.height <= WIDE_ROW.height;
  if (!isRow || controlsSeen.get(element)?.field) return [];
  const [centre, texts, range] = [centreOf(box), document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range()];
  const points = [];
  while (points.length < SPOTS.length && texts.nextNode()) {
    range.selectNodeContents(texts.currentNode);
    const line = /[\p{L}\d]/u.test(texts.currentNode.nodeValue ?? "") && range.getClientRects()[0];
    if (line && line.width > 1) points.push(centreOf(line));
  }
  /** @param {Point} point */
  const distance = ({ x, y }) => Math.hypot(x - centre.x, y - centre.y);
  return points.sort((one, other) => distance(one) - distance(other));
}

/**
 * @param {Element} element
 * @param {number} spots how many places to try in each of its boxes
 */
function openPoint(element, spots) {
  const worded = wordPoints(element).find((point) => inWindow(point) && reaches(element, hitAt(point)));
  if (worded) return worded;
  const own = [...element.getClientRects()].filter(({ width, height }) => width >= 1 && height >= 1).slice(0, 4);
  for (const box of own.length ? own : [drawnBox(element)]) {
    // Of a box that is larger than the window, the part inside it.
    const [left, right] =
      box.width > innerWidth ? [Math.max(box.left, 0), Math.min(box.right, innerWidth)] : [box.left, box.right];
    const [top, bottom] =
      box.height > innerHeight ? [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)] : [box.top, box.bottom];
    for (const spot of SPOTS.slice(0, spots)) {
      const point = { x: left + (right - left) * spot.x, y: top + (bottom - top) * spot.y };
      if (inWindow(point) && reaches(element, hitAt(point))) return point;
    }
  }
  return null;
}

/**
 * Waits, briefly, until the element has held still for a frame.
 * @param {Element} element
 */
async function holdStill(element) {
  const where = () => boxOf(element.getBoundingClientRect()).join();
  for (let before = "", frames = 0; before !== where() && frames < 40; frames++) {
    before = where();
    await nextFrame();
  }
}

/**
 * Whether a control is still what the latest look said that it was.
 * @param {Element} element
 * @param {string[]} known its role, name and address in the look on which it was chosen
 */
function isUnchanged(element, [role, name, href]) {
  if (!role) return true;
  const now = describe(element, role, new DOMRect());
  const declared = roleOf(subjectOf(element));
  const sameRole = declared === role || !(declared && CONTROL_ROLES.has(declared));
  // An icon's words follow its hover picture and its classes.
  return sameRole && (now.name === name || now.from === "icon") && (now.href ?? "") === href;
}

/**
 * @param {number} id
 * @param {string[]} known
 * @param {boolean} centred whether to scroll it to the centre even if it seems to be in view
 * @returns {Promise<Aim>}
 */
async function aim(id, known, centred) {
  const element = elementOf(id);
  if (!element) return { outcome: "changed" };
  const line = lineage(element);
  if (movingElements().some((moving) => line.includes(moving))) await holdStill(element);
  let point = centred ? null : openPoint(element, 1);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (point) break;
    const before = boxOf(element.getBoundingClientRect()).join();
    const drawn = (element instanceof HTMLAreaElement && imageOf(element)) || element;
    drawn.scrollIntoView({ block, inline: "nearest", behavior: /** @type {ScrollBehavior} */ ("instant") });
    if (centred || before !== boxOf(element.getBoundingClientRect()).join()) await holdStill(element);
    point = openPoint(element, SPOTS.length);
  }
  if (!element.isConnected || !isUnchanged(element, known)) return { outcome: "changed" };
  if (controlsSeen.has(element) && isDisabled(subjectOf(element))) return { outcome: "disabled" };
  const rect = drawnBox(element);
  if (point) return { outcome: "ready", point, rect: boxOf(rect) };
  return rect.width && inWindow(centreOf(rect)) ? coveredAt(centreOf(rect), line) : { outcome: "unseen" };
}

/**
 * @param {Point} point
 * @param {Element[]} line the target and its ancestors
 * @returns {Aim}
 */
function coveredAt(point, line) {
  return {
    outcome: "covered",
    by: lineage(hitAt(point))
      .filter((cover) => !line.includes(cover))
      .map(idOf),
  };
}

/**
 * Carries a point in a frame's window out into this one.
 * @param {number} id the frame's element
 * @param {Point} inner
 * @param {number[]} box
 * @returns {Aim}
 */
function aimThrough(id, inner, [x, y, width, height]) {
  const frame = elementOf(id);
  if (!(frame instanceof HTMLElement)) return { outcome: "changed" };
  const [rect, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = rect.width / frame.offsetWidth;
  const left = rect.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale;
  const top = rect.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale;
  const point = { x: left + inner.x * scale, y: top + inner.y * scale };
  if (!inWindow(point)) return { outcome: "unseen" };
  if (hitAt(point) !== frame) return coveredAt(point, lineage(frame));
  return {
    outcome: "ready",
    point,
    rect: boxOf(new DOMRect(left + x * scale, top + y * scale, width * scale, height * scale)),
  };
}

/** A point at which a press reaches no control, no layer and nothing with a world of its own. */
function blankPoint() {
  /** @param {Element} element */
  const mayReact = (element) =>
    controlsSeen.has(element) || OPAQUE_TAGS.has(element.localName) || getComputedStyle(element).cursor === "pointer";
  const points = [0.01, 0.5, 0.97].flatMap((y) =>
    [0.005, 0.97, 0.5].map((x) => ({ x: innerWidth * x, y: innerHeight * y })),
  );
  return points.find((point) => !lineage(hitAt(point)).some(mayReact));
}

/**
 * The first half of a double click can bring up a button under the pointer, which nobody has chosen to press.
 * @param {Event} event
 * @param {Element | null} chosen
 */
function isOnAnotherButton(event, chosen) {
  const isButton = (/** @type {Element} */ element) => element.matches("button, a[href], [role=button], [type=submit]");
  const buttons = event.composedPath().flatMap((node) => (node instanceof Element && isButton(node) ? [node] : []));
  return buttons.some((button) => !lineage(chosen).includes(button) && !chosen?.contains(button));
}

/** @param {Event} event */
function checkLeaving(event) {
  const [field] = event.composedPath();
  if (!guard?.guardsValue || guard.left || !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement))
    return;
  const { value } = field;
  guard.left = () => field.value !== value;
}

/** @param {Event} event */
function checkPress(event) {
  if (!guard || !event.isTrusted || !(event instanceof MouseEvent)) return;
  // From the window, an event's path stops at a closed root.
  const hit = guard.landed === null ? hitAt({ x: event.clientX, y: event.clientY }) : null;
  guard.landed ??= !!guard.element?.isConnected && reaches(guard.element, hit);
  if (guard.left?.()) guard.landed = false;
  if (guard.landed && !(event.detail === 2 && isOnAnotherButton(event, guard.element))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * The page can move between our aim and our press. A press that then begins on anything else is swallowed.
 * So is one whose taking the focus makes a field change its value, which must be seen before it is sent.
 * @param {number} id
 * @param {boolean} guardsValue
 */
function guardPress(id, guardsValue) {
  guard = { element: elementOf(id), landed: null, guardsValue };
  for (const type of LEAVE_EVENTS) addEventListener(type, checkLeaving, true);
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
}

/** Ends the guard, and says whether it swallowed the press. */
function pressMissed() {
  const missed = guard?.landed === false;
  guard = null;
  for (const type of LEAVE_EVENTS) removeEventListener(type, checkLeaving, true);
  for (const type of PRESS_EVENTS) removeEventListener(type, checkPress, true);
  return missed;
}

/** Whether the pointer has arrived in this frame. Chrome routes it by where frames were last drawn. */
async function pointerArrived() {
  await nextFrame();
  return !!document.querySelector(":hover");
}
