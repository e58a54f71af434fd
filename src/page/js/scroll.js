// Scrolling, for pages that react to it.

const MOST_DRAWING_FRAMES = 20;

/**
 * @param {Element} element
 */
function scrollsItself(element) {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

/**
 * What scrolls this node: itself or an ancestor. For no node, the page or else its largest scrolling part.
 * @param {Element | null} element
 */
function scrollerOf(element) {
  const page = document.scrollingElement ?? document.documentElement;
  const own = lineage(element).find((ancestor) => ancestor !== document.documentElement && scrollsItself(ancestor));
  if (own || page.scrollHeight > page.clientHeight + 1) return own ?? page;
  const parts = [...elementsById.values()].filter(scrollsItself);
  return parts.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

/**
 * Says whether anything moved.
 * @param {number} id 0 for the page
 * @param {"top" | "bottom" | {x?: number, y?: number}} where
 */
async function scrollTowards(id, where) {
  if (typeof where === "object") return scrollPane(elementOf(id), where);
  const scroller = scrollerOf(elementOf(id));
  const before = scroller.scrollTop;
  const top = where === "top" ? 0 : scroller.scrollHeight;
  scroller.scrollTo({ top, behavior: /** @type {ScrollBehavior} */ ("instant") });
  // Scroll events come with the next frame, and intersection observers after it.
  await nextFrame();
  await nextFrame();
  return scroller.scrollTop !== before;
}

/**
 * Scrolls an element, or the window for the root, to a place. Says whether it moved.
 * @param {Element | null} element
 * @param {{x?: number, y?: number}} place
 */
async function scrollPane(element, { x, y }) {
  const pane = element === document.documentElement ? document.scrollingElement : element;
  if (!pane) return false;
  const behavior = /** @type {ScrollBehavior} */ ("instant");
  const { scrollLeft, scrollTop } = pane;
  // A list that loads when its end comes into view must itself be in view.
  if (pane !== document.scrollingElement) pane.scrollIntoView({ block: "nearest", inline: "nearest", behavior });
  const left = x && getComputedStyle(pane).direction === "rtl" ? -x : x;
  pane.scrollTo({ left, top: y, behavior });
  // Some lists draw their rows a few at a time, one lot in each frame.
  for (let frames = 0, drawn = -1; frames < 2 || (frames < MOST_DRAWING_FRAMES && drawn !== revision); frames++) {
    drawn = revision;
    await nextFrame();
  }
  return pane.scrollLeft !== scrollLeft || pane.scrollTop !== scrollTop;
}
