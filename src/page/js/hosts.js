// Elements that may hold what no script can reach: frames and closed shadow roots. Chrome is asked once about each.

const MAX_QUESTIONS = 60;
const SHADOW_HOSTS = /^(?:div|span|section|article|aside|header|footer|main|nav|p|blockquote)$/;

/** @type {WeakMap<Element, string>} */
const frameIds = new WeakMap();
/** @type {WeakSet<Element>} */
const askedAbout = new WeakSet();
/** Custom elements of one name are all built alike, so one answers for the rest. @type {Set<string>} */
const namesAskedAbout = new Set();
/** @type {Element[]} */
const unexplained = [];

/**
 * @param {Element} element
 * @param {boolean} showsNothing whether the walk found nothing drawn inside it
 */
function suspectHost(element, showsNothing) {
  const tag = element.localName;
  const isFrame = tag === "iframe" || tag === "frame";
  if (askedAbout.has(element) || rootOf(element) || (!isFrame && unexplained.length >= MAX_QUESTIONS)) return;
  const custom = tag.includes("-");
  if (custom && !namesAskedAbout.has(tag) && element.matches(":defined")) namesAskedAbout.add(tag);
  else if (!isFrame) {
    if (!showsNothing || !(custom || SHADOW_HOSTS.test(tag))) return;
    const { width, height } = element.getBoundingClientRect();
    if (width < 16 || height < 12) return;
  }
  askedAbout.add(element);
  unexplained.push(element);
}

/** @param {ShadowRoot} root */
function adoptRoot(root) {
  closedRoots.set(root.host, root);
  for (const twin of /** @type {Document} */ (root.host.getRootNode()).querySelectorAll(root.host.localName)) {
    if (twin.localName.includes("-") && !askedAbout.has(twin)) namesAskedAbout.delete(twin.localName);
  }
}

/**
 * @param {number} id
 * @param {string} frame
 */
function adoptFrame(id, frame) {
  const element = elementOf(id);
  if (element) frameIds.set(element, frame);
}
