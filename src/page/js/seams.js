// What lies between one text and the next that neither of them shows: a margin, a change of size or an empty box.

/** Text under this share of its neighbour's size is set off from it. */
const SMALL_PRINT = 0.86;
/** Shares of the font's size: digits further apart are two numbers, and small ones further off are not cents. */
const WORD_GAP = 0.15;
const CENTS_GAP = 0.3;
/** What a page may leave empty where a value would go. */
const SLOT_TAGS = new Set("div span p dd b strong em code time output".split(" "));

/** @param {Node} text */
function textBoxes(text) {
  const range = new Range();
  range.selectNodeContents(text);
  return [...range.getClientRects()];
}

class Seams {
  /** @type {{ text: Node, holder: Element, opening: Opening, style: CSSStyleDeclaration } | undefined} */
  last;

  /**
   * Notes how a text that starts with a digit stands to the number before it.
   * @param {Node} text
   * @param {Element} holder
   * @param {Opening} opening
   * @param {CSSStyleDeclaration} style
   */
  words(text, holder, opening, style) {
    const { last } = this;
    this.last = { text, holder, opening, style };
    if (opening.blank_in) opening.blank_in = undefined;
    const digits = text.nodeValue ?? "";
    if (!last || last.holder === holder || !/^\s*\d/.test(digits) || opening.tag === "td") return;
    if (!/\d[.,]?\s*$/.test(last.text.nodeValue?.slice(-40) ?? "")) return;
    const size = Number.parseFloat(last.style.fontSize);
    const small = /^\s*\d\d?\s*$/.test(digits) && Number.parseFloat(style.fontSize) < size * SMALL_PRINT;
    // Boxes are parted as they are, so most need no measuring.
    if (!small && (opening.box || last.holder.parentElement?.contains(holder) === false)) return;
    const [before, after] = [textBoxes(last.text).at(-1), textBoxes(text)[0]];
    if (!before || !after || after.top >= before.bottom || after.bottom <= before.top) return;
    const gap = Math.max(after.left - before.right, before.left - after.right) / size;
    const touches = !/\s$/.test(last.text.nodeValue?.slice(-1) ?? "") && !/^\s/.test(digits);
    if (small && touches && gap < WORD_GAP) opening.raised = true;
    else if (small && gap < CENTS_GAP && after.bottom < before.bottom - size * CENTS_GAP) opening.raised = true;
    else if (gap > WORD_GAP) opening.apart = true;
  }

  /**
   * Notes an empty box straight after the last text, unless it is there to draw something or to take up room.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  emptyBox(element, style) {
    const { last } = this;
    const parent = element.parentElement;
    if (!last || last.opening.blank_in || !SLOT_TAGS.has(element.localName) || !parent?.contains(last.holder)) return;
    if (style.position !== "static" || style.flexGrow !== "0" || style.clear !== "none") return;
    if (element.hasAttribute("aria-hidden") || element.hasAttribute("role") || element.firstElementChild) return;
    const { width, height } = element.getBoundingClientRect();
    const isStretched = element.localName === "dd" || getComputedStyle(parent).display.includes("grid");
    if (width === 0 || height === 0 || isStretched) last.opening.blank_in = idOf(parent);
  }
}
