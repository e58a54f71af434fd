// Words for pictures: sprite ids, file names, ligatures and class names.

const ICON_NOISE = new Set(
  `icon icons ico svg img image png gif jpg jpeg webp btn button glyph glyphicon fa fas far fab fal bi mdi ion ri ti ui
   lucide feather material symbols outlined rounded solid regular outline fill filled light sm md lg xs xl px fw
   sprite js is has hover active default clickable only mui root base font size small medium large`.split(/\s+/),
);

const ICON_CLASS = /icon|glyph|^(?:fa|bi|mdi|ion|ri|ti|lucide|feather)-/i;
const ICON_FONT = /icon|symbols|awesome|glyph|dings/i;
/** In pixels. A thinner box is a rule or a bar. */
const SWATCH = { least: 8, most: 48 };
const PRIVATE_USE = /\p{Co}/gu;

/** @param {string | null | undefined} identifier */
function wordsIn(identifier) {
  const words = (identifier ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u);
  return [...new Set(words.filter((word) => word.length > 1 && !/\d/.test(word) && !ICON_NOISE.has(word)))].join(" ");
}

/** @param {string | null | undefined} address */
function fileWords(address) {
  if (!address || /^(?:data|blob):/.test(address)) return "";
  return wordsIn(address.includes("#") ? address.split("#").pop() : address.split("?")[0].split("/").pop());
}

/** @param {Element} element */
function firstFont(element) {
  return getComputedStyle(element).fontFamily.split(",")[0];
}

/**
 * Whether this text is drawn as a picture: a ligature of an icon font, or a lone glyph in a font of its own.
 * @param {string} text
 * @param {Element} holder
 */
function isPictureText(text, holder) {
  if (!/^\s*(?:\d?[a-z_][a-z_\d]{1,29}|\D)\s*$/u.test(text) || !/^(?:i|span|em)$|-/.test(holder.localName))
    return false;
  const font = firstFont(holder);
  if (ICON_FONT.test(font)) return true;
  const parent = parentOf(holder);
  return [...text.trim()].length === 1 && !!parent && !holder.hasAttribute("role") && font !== firstFont(parent);
}

/**
 * What one element's own markup says about the picture that it draws, likeliest first.
 * @param {Element} element
 */
function pictureWords(element) {
  const style = getComputedStyle(element);
  const classes = [...element.classList];
  const text = element.firstElementChild ? "" : (element.textContent ?? "");
  return [
    element.localName === "use" ? fileWords(element.getAttribute("href") ?? element.getAttribute("xlink:href")) : "",
    wordsIn(element.getAttribute("data-icon") ?? element.getAttribute("icon")),
    element.localName === "svg" ? wordsIn(element.getAttribute("data-testid")) : "",
    wordsIn(text),
    fileWords(element.getAttribute("src")),
    wordsIn(classes.filter((name) => ICON_CLASS.test(name)).join(" ")),
    fileWords(/url\("([^"]*)"/.exec(`${style.content} ${style.backgroundImage}`)?.[1]),
  ].filter(Boolean);
}

/**
 * An element and its nearest descendants, as many as an icon is made of.
 * @param {Element} element
 */
function iconParts(element) {
  const parts = [element];
  for (let at = 0; at < parts.length && parts.length < 12; at++) {
    eachChild(parts[at], (child) => child instanceof Element && parts.push(child));
  }
  return parts.slice(0, 12);
}

/**
 * Whether a picture that would give the element its size is still on its way.
 * @param {Element} element
 */
function awaitsPicture(element) {
  return iconParts(element).some((part) => {
    // A lazy one is not on its way until it is scrolled to.
    if (part instanceof HTMLImageElement) return !part.complete && part.loading !== "lazy";
    return [null, "::before", "::after"].some((pseudo) => {
      const address = /^url\("(http[^"]*)"/.exec(getComputedStyle(part, pseudo).content)?.[1];
      return !!address && !performance.getEntriesByName(address).length;
    });
  });
}

/**
 * What a person would call a shape of a drawing, such as a seat on a plan or a bar of a chart.
 * @param {Element} element
 */
function shapeName(element) {
  if (element instanceof SVGRectElement) return "rectangle";
  if (element instanceof SVGPolygonElement) return element.points.length === 3 ? "triangle" : "polygon";
  return element instanceof SVGGeometryElement && element.localName !== "path" ? element.localName : "";
}

/**
 * The colour of a small box that is there to show it, such as `#1e90ff`.
 * @param {Element} element
 */
function swatchColour(element) {
  const given = element.hasAttribute("style") && element instanceof HTMLElement && element.style.backgroundColor;
  const parts = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(given ? styleOf(element).backgroundColor : "")?.slice(1);
  if (!parts) return undefined;
  const { width, height } = element.getBoundingClientRect();
  if (Math.min(width, height) < SWATCH.least || Math.max(width, height) > SWATCH.most) return undefined;
  return `#${parts.map((part) => Number(part).toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Names for an element that shows no words, likeliest first.
 * @param {Element} element
 */
function iconNames(element) {
  const drawn = iconParts(element).flatMap(pictureWords);
  const handles = ["class", "id", "name", "data-testid"].map((attribute) => wordsIn(element.getAttribute(attribute)));
  return [...new Set([...drawn, ...handles, shapeName(element)])].filter((words) => words && words.length <= 40);
}
