// Scrolling, for pages that react to it.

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
 * @param {"top" | "bottom" | "down" | "past"} where
 */
async function scrollTowards(id, where) {
  const scroller = scrollerOf(elementOf(id));
  const before = scroller.scrollTop;
  const { scrollHeight: bottom, clientHeight: height } = scroller;
  const edge = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  const node = before + (elementOf(id)?.getBoundingClientRect().top ?? 0) - edge;
  const past = node > before + 1 && node + height < bottom ? node : bottom;
  const top = { top: 0, bottom, down: before + height * 0.9, past }[where];
  scroller.scrollTo({ top, behavior: /** @type {ScrollBehavior} */ ("instant") });
  // Scroll events come with the next frame, and intersection observers after it.
  await nextFrame();
  await nextFrame();
  return scroller.scrollTop !== before;
}
