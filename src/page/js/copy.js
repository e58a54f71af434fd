// A copy of the document as it is drawn now, for printing. Both worlds run this file.

/** Which fields are copied as stars. The world that knows the task's secrets adds to it. */
const starred = [(/** @type {HTMLInputElement} */ field) => field.type === "password"];

/**
 * Scripts add rules that the sheet's element does not show.
 * @param {CSSStyleSheet} sheet
 */
function rulesOf(sheet) {
  return sheet.disabled ? "" : [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
}

/**
 * Copies what an element shows but does not hold as attributes or children. Says whether its children still count.
 * @param {any} from an element, perhaps of another frame, where `instanceof` does not work
 * @param {HTMLElement} to
 */
function copyState(from, to) {
  switch (from.localName) {
    case "input":
      to.toggleAttribute("checked", from.checked);
      to.setAttribute("value", starred.some((test) => test(from)) ? "*".repeat(from.value.length) : from.value);
      return false;
    case "option":
      to.toggleAttribute("selected", from.selected);
      return true;
    case "textarea":
      to.textContent = from.value;
      return false;
    case "style":
      to.textContent = from.sheet ? rulesOf(from.sheet) : "";
      return false;
    case "iframe":
      if (from.contentDocument) to.setAttribute("srcdoc", copyDocument(from.contentDocument));
      return false;
    case "img":
      to.removeAttribute("loading");
      return false;
    default:
      return true;
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} copy
 */
function pictureOf(canvas, copy) {
  const picture = copy.ownerDocument.createElement("img");
  for (const { name, value } of copy.attributes) picture.setAttribute(name, value);
  try {
    picture.src = canvas.toDataURL();
  } catch {
    // A canvas that holds another site's picture cannot be read.
  }
  return picture;
}

/**
 * @param {Element | ShadowRoot} from
 * @param {ParentNode} to
 * @param {Document} inert which loads and runs nothing
 */
function copyChildren(from, to, inert) {
  for (const child of from.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) to.append(child.nodeValue ?? "");
    else if (child.nodeType === Node.ELEMENT_NODE && !/^(no)?script$/i.test(child.nodeName))
      to.append(copyElement(/** @type {HTMLElement} */ (child), inert));
  }
}

/**
 * @param {Document | ShadowRoot} root
 * @param {Document} inert
 */
function adoptedStyle(root, inert) {
  return Object.assign(inert.createElement("style"), { textContent: root.adoptedStyleSheets.map(rulesOf).join("\n") });
}

/**
 * @param {HTMLElement} element
 * @param {Document} inert
 */
function copyElement(element, inert) {
  const copy = inert.importNode(element, false);
  if (element.localName === "canvas") return pictureOf(/** @type {HTMLCanvasElement} */ (element), copy);
  if (element.shadowRoot) {
    const template = copy.appendChild(inert.createElement("template"));
    template.setAttribute("shadowrootmode", "open");
    copyChildren(element.shadowRoot, template.content, inert);
    template.content.append(adoptedStyle(element.shadowRoot, inert));
  }
  if (copyState(element, copy)) copyChildren(element, copy, inert);
  return copy;
}

/**
 * @param {Document} original
 * @returns {string}
 */
function copyDocument(original) {
  const inert = original.implementation.createHTMLDocument();
  const root = copyElement(original.documentElement, inert);
  (root.querySelector("head") ?? root).prepend(Object.assign(inert.createElement("base"), { href: original.baseURI }));
  root.append(adoptedStyle(original, inert));
  return (original.compatMode === "CSS1Compat" ? "<!doctype html>" : "") + root.outerHTML;
}
