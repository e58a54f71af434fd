// What a control is called, and where that name came from.

const MAX_NAME = 300;
const TOOLTIP_ATTRIBUTE =
  /^title$|^data-(?:\w+-)?(?:original-)?title$|(?:tooltip|^data-tip|^data-tippy)(?:-?(?:content|text))?$/;

/**
 * The words inside an element, as a screen reader would say them or, with `drawn`, as they are drawn.
 * @param {Element} root
 * @param {{drawn?: boolean, skip?: Element}} how
 */
function wordsWithin(root, { drawn = false, skip } = {}) {
  let words = "";
  /** @param {Element} element */
  const visit = (element) =>
    eachChild(element, (child) => {
      if (words.length > MAX_NAME * 4) return;
      if (child instanceof Text) {
        if (!isPictureText(child.data, element)) words += child.data.replace(/\s+/g, " ");
        return;
      }
      if (!(child instanceof Element) || child === skip || UNREAD_TAGS.has(child.localName)) return;
      if (child.matches("select, textarea, input")) return;
      const style = styleOf(child);
      if (style.display === "none" || style.visibility === "hidden") return;
      if (drawn ? isClipped(child, style) : child.getAttribute("aria-hidden") === "true") return;
      const given = drawn ? "" : child.getAttribute("aria-label") || pictureLabel(child);
      const gap = given || style.display !== "inline" || child.localName === "br" ? " " : "";
      words += gap;
      if (given) words += given;
      else visit(child);
      words += gap;
    });
  visit(root);
  return tidy(words.replace(PRIVATE_USE, ""), MAX_NAME);
}

/** @param {Element} element */
function pictureLabel(element) {
  if (element.localName === "img" || element.localName === "area")
    return element.getAttribute("alt") || element.getAttribute("title") || "";
  return element.localName === "svg" ? (element.querySelector("title")?.textContent ?? "") : "";
}

/**
 * The name that ARIA gives an element.
 * @param {Element} element
 */
function ariaName(element) {
  const labels = referenced(element, "aria-labelledby");
  const said = labels.map((label) => label.getAttribute("aria-label") || wordsWithin(label) || label.textContent);
  return tidy([...new Set(said)].join(" ")) || tidy(element.getAttribute("aria-label"));
}

/** @param {Element} element */
function labelName(element) {
  const labels = labelsOf(element).map((label) => tidy(wordsWithin(label, { skip: element })));
  // A second label that is a whole sentence is the first one's hint.
  return tidy(
    labels.filter((words, at) => !labels.slice(0, at).some(Boolean) || !/\s.*\s.*[.!。]$/.test(words)).join(" "),
  );
}

/** Labels by what they label. An element's own `labels` searches the whole page each time. */
const labelIndex = { revision: -1, /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */ roots: new Map() };

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  if (!element.id && !element.closest("label")) return [];
  if (labelIndex.revision !== revision) Object.assign(labelIndex, { revision, roots: new Map() });
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  let index = labelIndex.roots.get(root);
  if (!index) {
    index = new Map();
    for (const label of root.querySelectorAll("label")) {
      // Pages also point labels at widgets that HTML says cannot be labelled.
      const first = label.control ?? root.getElementById(label.htmlFor);
      // Two forms of one page often use the same ids.
      const form = label.htmlFor && label.closest("form");
      const labelled = (form && !form.contains(first) && form.querySelector(`#${CSS.escape(label.htmlFor)}`)) || first;
      if (labelled) index.set(labelled, [...(index.get(labelled) ?? []), label]);
    }
    labelIndex.roots.set(root, index);
  }
  return index.get(element) ?? [];
}

/** @param {Element} element */
function captionOf(element) {
  if (!(element instanceof HTMLInputElement)) return wordsWithin(element) || pictureLabel(element);
  if (element.type === "image") return element.alt || element.value;
  if (element.type === "file") return "";
  return tidy(element.value) || { submit: "Submit", reset: "Reset" }[element.type] || "";
}

/**
 * A picture's text often repeats the words beside it.
 * @param {string} words
 * @param {Element} element
 */
function onceOnly(words, element) {
  const half = words.slice(0, words.length >> 1);
  return words === `${half} ${half}` && tidy(element.textContent) === half ? half : words;
}

/**
 * Words that a stylesheet draws before or after an element.
 * @param {Element} element
 */
function generatedWords(element) {
  const parts = ["::before", "::after"].map((part) => getComputedStyle(element, part));
  const drawn = parts.map((style) => (ICON_FONT.test(style.fontFamily) ? "" : /^"(.*)"$/.exec(style.content)?.[1]));
  return tidy(drawn.join(" ").replace(PRIVATE_USE, ""));
}

/**
 * The tooltip that an icon's markup already holds: on it, on its picture or on a wrapper of it alone.
 * @param {Element} element
 */
function tooltipOf(element) {
  const wrapper = element.parentElement?.childElementCount === 1 ? [element.parentElement] : [];
  const stated = [...iconParts(element), ...wrapper].flatMap((part) =>
    [...part.attributes].filter(({ name }) => TOOLTIP_ATTRIBUTE.test(name)).map(({ value }) => value),
  );
  return tidy(stated.find((tip) => /\p{L}/u.test(tip) && !/^(?:true|false|top|bottom|left|right|#.*)$|</.test(tip)));
}

/**
 * @param {Element} element
 * @param {boolean} holdsValue whether what shows inside it is its value, not its name
 * @returns {Naming}
 */
function nameOf(element, holdsValue) {
  const caption = holdsValue ? "" : onceOnly(captionOf(element), element);
  const mayDiffer = !holdsValue && (element.firstElementChild || rootOf(element));
  /** @type {[Naming["from"], string][]} */
  const sources = [
    ["accessibility", ariaName(element)],
    ["label", labelName(element)],
    ["text", caption],
    ["text", mayDiffer ? wordsWithin(element, { drawn: true }) : ""],
    ["accessibility", tidy(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder"))],
    ["accessibility", tidy(element.getAttribute("title"))],
  ];
  const found = sources.filter(([, name]) => name);
  if (!holdsValue && !found.length) {
    const title = element.querySelector("[title]")?.getAttribute("title");
    found.push(["text", generatedWords(element)], ["accessibility", tidy(title)]);
  }
  if (!holdsValue && !/\p{L}/u.test(caption)) found.push(["accessibility", tooltipOf(element)]);
  // A count or a symbol beside a picture does not say what the picture is.
  if (!holdsValue && !/\p{L}/u.test(caption) && (!caption || element.firstElementChild)) {
    for (const words of iconNames(element)) found.push(["icon", words]);
    // A description may come and go with the pointer, which a name must not.
    for (const tip of referenced(element, "aria-describedby")) found.push(["icon", tidy(tip.textContent)]);
  }
  const [name = "", ...aliases] = new Set(found.map(([, words]) => words).filter(Boolean));
  return { name, from: found.find(([, words]) => words)?.[0] ?? "none", aliases };
}
