// Node ids, and the page as it is drawn: one tree through shadow roots and slots.

/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** The elements of the latest look. @type {Map<number, Element>} */
const elementsById = new Map();
/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();
let lastId = 0;

/**
 * A computed style stays up to date, and making one anew costs more than reading it.
 * @param {Element} element
 */
function styleOf(element) {
  let style = styles.get(element);
  if (!style) {
    style = getComputedStyle(element);
    styles.set(element, style);
  }
  return style;
}

/** @param {Element} element */
function idOf(element) {
  let id = idsByElement.get(element);
  if (!id) {
    id = ++lastId;
    idsByElement.set(element, id);
  }
  elementsById.set(id, element);
  return id;
}

/** @param {number} id */
function elementOf(id) {
  const element = elementsById.get(id);
  return element?.isConnected ? element : null;
}

/** @param {Element} element */
function rootOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/**
 * Calls `visit` with each child that is drawn in this element's place.
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
function eachChild(element, visit) {
  const tag = element.localName;
  const assigned = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : null;
  if (assigned?.length) {
    assigned.forEach(visit);
    return;
  }
  const folded = tag === "details" && !element.hasAttribute("open");
  for (let child = (rootOf(element) ?? element).firstChild; child; child = child.nextSibling) {
    if (!folded || child.nodeName === "SUMMARY") visit(child);
  }
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // A closed root keeps its slots from its host's children.
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/**
 * The element and its ancestors, innermost first.
 * @param {Element | null} element
 */
function lineage(element) {
  const line = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/**
 * The innermost element that a press at this point would reach.
 * @param {Point} point
 */
function hitAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = rootOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || !lineage(inner).includes(hit)) break;
    hit = inner;
  }
  return hit;
}

function focusedElement() {
  let focused = document.activeElement;
  while (focused && rootOf(focused)?.activeElement) focused = rootOf(focused)?.activeElement ?? null;
  return focused;
}

/**
 * The elements that an attribute such as aria-labelledby names.
 * @param {Element} element
 * @param {string} attribute
 */
function referenced(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/** @param {DOMRect} rect */
function boxOf(rect) {
  return [rect.x, rect.y, rect.width, rect.height].map(Math.round);
}

/** @param {DOMRect} rect */
function centreOf(rect) {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

/** @param {Point} point */
function inWindow({ x, y }) {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

/**
 * Text with its spacing collapsed, ending in an ellipsis if it had to be cut.
 * @param {string | null | undefined} text
 */
function tidy(text, most = 300) {
  if (!text) return "";
  const plain = text.replace(/\s+/g, " ").trim();
  return (plain.length > most ? `${plain.slice(0, most)}…` : plain).toWellFormed();
}
