// What the page's markup says of an element, for targets that go by it.

const TEST_IDS = ["data-testid", "data-test", "data-qa"];
/** An id that a framework made up is another one on the next load. */
const MADE_UP_ID = /\d{3}|[:«»]|[\s_-]\d+$|^[a-z]{1,12}\d+$/i;

/** @param {Element} element */
function testIdOf(element) {
  for (const name of TEST_IDS) {
    const id = element.getAttribute(name);
    if (id) return tidy(id, 200);
  }
  return undefined;
}

/** @param {Element} element */
function idSelectorOf(element) {
  const { id } = element;
  const isOwn = typeof id === "string" && id && id.length < 100 && document.getElementById(id) === element;
  return isOwn && !MADE_UP_ID.test(id) ? `#${CSS.escape(id)}` : undefined;
}

/**
 * A selector for this element, by its place under the nearest one with an id.
 * @param {Element} element
 * @returns {string}
 */
function pathSelectorOf(element) {
  const parent = element.parentElement;
  const tag = CSS.escape(element.localName);
  if (!parent) return tag;
  const kin = [...parent.children].filter((other) => other.localName === element.localName);
  const place = kin.length > 1 ? `:nth-of-type(${kin.indexOf(element) + 1})` : "";
  return idSelectorOf(element) ?? `${pathSelectorOf(parent)} > ${tag}${place}`;
}

/** @param {string} selector */
function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/**
 * As `matches`, and a space in the selector may also lead from a host into its shadow root.
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
function matchesThrough(element, selector) {
  if (element.matches(selector)) return true;
  const root = element.getRootNode();
  if (!(root instanceof ShadowRoot) || selector.includes(",")) return false;
  return [...selector.matchAll(/ +/g)].slice(0, 8).some(({ index }) => {
    const [outer, inner] = [selector.slice(0, index), selector.slice(index)];
    if (!isSelector(outer) || !isSelector(inner) || !element.matches(inner)) return false;
    return lineage(root.host).some((host) => matchesThrough(host, outer));
  });
}

/**
 * What is drawn at a point: the ids of the element and its ancestors, and the same point from the element's corner.
 * @param {Point} point
 */
function pointAt(point) {
  const hit = hitAt(point);
  if (!hit) return null;
  const { x, y } = hit.getBoundingClientRect();
  return {
    ids: lineage(hit).flatMap((element) => idsByElement.get(element) ?? []),
    inner: { x: point.x - x - hit.clientLeft, y: point.y - y - hit.clientTop },
    selector: pathSelectorOf(hit),
  };
}
