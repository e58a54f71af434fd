// What a table is rebuilt from: where its boxes are, what scrolls them, and what ARIA says of their order.

const CELL_ROLES = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const ROW_ROLES = new Set(["row", "listitem", "option", "article", "treeitem"]);
const SKELETON = /skeleton|shimmer|placeholder-(?:glow|wave)|animate-pulse/i;

/**
 * Whether it may be a row, or a cell beside other cells. Only those are measured.
 * @param {Element} element
 * @param {Opening} opening
 * @param {CSSStyleDeclaration} style
 * @param {boolean} arranged whether its parent is a flexbox or a grid
 */
function isTabular(element, { tag, role = "", box }, style, arranged) {
  // The cells of a real table are known by their order. Its header may stand over plain boxes.
  if (!box || tag === "td") return false;
  if (ROW_ROLES.has(role) || CELL_ROLES.has(role)) return true;
  const neighbour = element.previousElementSibling ?? element.nextElementSibling;
  if (!neighbour) return false;
  const isCard = tag !== "p" && element.childElementCount > 0 && neighbour.localName === tag;
  const isTwin = neighbour.childElementCount === element.childElementCount || neighbour.className === element.className;
  return arranged || box === 1 || (isCard && isTwin) || style.cssFloat !== "none";
}

/**
 * Notes how far an element has scrolled, and how far it still can.
 * @param {Element} element
 * @param {Opening} opening
 * @param {string} overflow
 */
function notePane(element, opening, overflow) {
  if (overflow === "visible" && opening.tag !== "html") return;
  const isPage = element === document.documentElement;
  const scroller = isPage ? document.scrollingElement : element;
  if (!scroller || (!isPage && element === document.scrollingElement)) return;
  const { clientWidth, clientHeight } = scroller;
  const [across, down] = [scroller.scrollWidth - clientWidth, scroller.scrollHeight - clientHeight];
  // A box that hides a little is trimming its content. One that hides much draws its own scrollbar.
  const trims = !isPage && overflow !== "auto" && overflow !== "scroll";
  if (
    trims
      ? down <= clientHeight && (across <= 1 || getComputedStyle(element).overflowX === "hidden")
      : across <= 1 && down <= 1
  )
    return;
  // The body's overflow is the page's, unless the root has one of its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflowY === "visible") return;
  const [x, y] = [Math.round(scroller.scrollLeft), Math.round(scroller.scrollTop)];
  opening.pane = { x, y, across: Math.max(0, across - Math.abs(x)), below: Math.max(0, down - y) };
  opening.bounds = isPage ? [0, 0, clientWidth, clientHeight] : boxOf(element.getBoundingClientRect());
}

/**
 * Notes what ARIA says of an element's place among its like.
 * @param {Element} element
 * @param {Opening} opening
 */
function noteOrder(element, opening) {
  /** @param {string} name */
  const stated = (name) => {
    const number = Number(element.getAttribute(name));
    return Number.isInteger(number) && number > 0 && number < 1e9 ? number : undefined;
  };
  const { role = "" } = opening;
  if (element.getAttribute("aria-busy") === "true") opening.busy = true;
  if (/^(?:page|true)$/.test(element.getAttribute("aria-current") ?? "")) opening.current = true;
  if (CELL_ROLES.has(role)) {
    opening.position = stated("aria-colindex");
    opening.span ??= stated("aria-colspan");
  } else if (role === "row") {
    opening.position = stated("aria-rowindex");
  } else if (role === "grid" || role === "treegrid" || role === "table") {
    opening.count = stated("aria-rowcount");
    opening.columns = stated("aria-colcount");
  } else if (ROW_ROLES.has(role)) {
    opening.position = stated("aria-posinset");
    opening.count = stated("aria-setsize");
  }
}
