// Finds the layers that are in front, when they keep a person from the rest of the page.

const MAX_WITNESSES = 12;

/** @param {Element} element */
function blanketsWindow(element) {
  const { width, height, top } = element.getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9 && top < innerHeight * 0.1;
}

/**
 * Whether a press at this element's centre would reach it.
 * @param {Element} element
 */
function isOnTop(element) {
  const rect = element.getBoundingClientRect();
  const { x, y } = centreOf(rect);
  const point = { x, y: Math.min(y, (Math.max(rect.top, 0) + innerHeight) / 2) };
  return inWindow(point) && lineage(hitAt(point)).includes(element);
}

/**
 * The layers that can still be used, or null if the whole page can.
 * @param {Element[]} floating every layer that is drawn over the page's own flow
 * @param {Element[]} witnesses controls and texts by which to tell whether the page under a layer can be reached
 */
function frontLayers(floating, witnesses) {
  const blankets = floating.filter((layer) => layer.matches(":modal, [aria-modal=true]") || blanketsWindow(layer));
  if (!blankets.length) return null;
  const corner = lineage(hitAt({ x: 2, y: innerHeight - 2 }));
  const showing = blankets.filter((layer) => corner.includes(layer) || isOnTop(layer));
  if (!showing.length) return null;
  const front = [...new Set([...showing, ...floating.slice(-40).filter(isOnTop)])];
  let tried = 0;
  for (const witness of witnesses) {
    if (!inWindow(centreOf(witness.getBoundingClientRect()))) continue;
    if (lineage(witness).some((ancestor) => front.includes(ancestor))) continue;
    // A backdrop that the page is drawn over hides nothing.
    if (isOnTop(witness)) return null;
    if (++tried === MAX_WITNESSES) break;
  }
  // An application's frame may fill the window too, with a dialog inside it.
  const inner = showing.filter((layer) => !showing.some((other) => other !== layer && lineage(other).includes(layer)));
  const frames = showing.filter((layer) => !inner.includes(layer) && !layer.matches(":modal"));
  return front.filter((layer) => !frames.includes(layer));
}
