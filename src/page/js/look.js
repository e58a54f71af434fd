// One walk over what is drawn, giving the page as a stream of elements and text.

const MAX_ELEMENTS = 250_000;
const MAX_TEXT = 4_000_000;
const MAX_DEPTH = 600;
/** A longer tooltip is not a date. */
const MAX_STAMP = 60;
const SHORTEST_MESSAGE = 12;
const { ELEMENT_NODE, TEXT_NODE } = Node;
const LISTING_TAGS = new Set(["pre", "code", "samp", "span"]);
const UNREAD_TAGS = new Set("script style noscript template head title defs symbol datalist desc metadata".split(" "));
/** What these hold is their value or their fallback, not text of the page. */
const OPAQUE_TAGS = new Set("select textarea input iframe frame canvas video audio object img".split(" "));

/**
 * What an element passes down to its children.
 * @typedef {object} Surround
 * @property {boolean} clipped inside a box that shows nothing
 * @property {boolean} escapable whether an absolute child would be drawn outside that box
 * @property {boolean} faded
 * @property {boolean} inert
 * @property {boolean} pointer
 * @property {boolean} inControl inside a button or link, whose parts are not controls themselves
 * @property {boolean} rows whether the children take their parent's presses
 * @property {boolean} arranged whether the children are laid out by a flexbox or a grid
 * @property {number} depth
 */

/** What each control of the latest look was, to be compared just before a press. @type {WeakMap<Element, Control>} */
let controlsSeen = new WeakMap();
/**
 * The last look's texts. While they are held, the next need not have Chrome wrap each again.
 * @type {Node[]}
 */
let textsSeen = [];

/**
 * Whether an element shows nothing of what it holds, as folded sections and screen-reader text do.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isClipped(element, style, position = style.position, overflow = style.overflowY) {
  // A row's buttons are often kept far off until the pointer comes.
  if (position === "relative" && Number.parseFloat(style.left) <= -9999) return true;
  const placed = position === "absolute" || position === "fixed";
  const cuts = overflow !== "visible" && element !== document.body && element !== document.documentElement;
  if (!placed && !cuts) return false;
  if (placed && /^rect\([01]px, [01]px|^inset\((?:50|100)%/.test(style.clip === "auto" ? style.clipPath : style.clip))
    return true;
  const rect = element.getBoundingClientRect();
  if (cuts && style.display !== "inline" && style.display !== "contents" && (rect.width <= 1 || rect.height <= 1))
    return true;
  if (!placed || !rect.width || !rect.height) return false;
  if (position === "fixed")
    return rect.right <= 0 || rect.bottom <= 0 || rect.left >= innerWidth || rect.top >= innerHeight;
  return Number.parseFloat(style.left) <= -999 || Number.parseFloat(style.top) <= -999;
}

/**
 * Whether a text is long enough for its colour to be worth reading.
 * @param {string} text
 */
function mayBeMessage(text) {
  return text.trim().length >= SHORTEST_MESSAGE;
}

/**
 * Whether an element's words are red, or white on red.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isInRed(element, style) {
  const { color } = style;
  if (color !== "rgb(255, 255, 255)") return isRed(color);
  const behind = [element.parentElement, element.parentElement?.parentElement];
  return isRed(style.backgroundColor) || behind.some((box) => box && isRed(getComputedStyle(box).backgroundColor));
}

class Walk {
  /** @type {Token[]} */
  tokens = [];
  /** @type {Element[]} */
  floating = [];
  /** @type {Element[]} */
  witnesses = [];
  focused = focusedElement();
  elements = 0;
  characters = 0;
  iconDue = false;
  seams = new Seams();
  /**
   * The valid ones that the step asks about.
   * @type {string[]}
   */
  selectors = [];

  get overflowed() {
    return this.elements > MAX_ELEMENTS || this.characters > MAX_TEXT;
  }

  /**
   * @param {Element} element
   * @param {Surround} around
   */
  visit(element, around) {
    const tag = element.localName;
    if (UNREAD_TAGS.has(tag) || around.depth > MAX_DEPTH || this.overflowed) return;
    this.elements++;
    const style = styleOf(element);
    const { display } = style;
    // A region of an image map is drawn by its image.
    if (display === "none" && tag !== "area") return;
    if (tag === "br") {
      this.tokens.push("\n");
      return;
    }
    // Reading styles is most of a look's cost, so each is read once, and only where it can matter.
    const position = style.position;
    const overflow = display === "inline" ? "visible" : style.overflowY;
    const escapes = position === "fixed" || (position === "absolute" && around.escapable);
    const clippedAbove = around.clipped && !escapes;
    /** @type {Surround} */
    const inside = {
      clipped: clippedAbove || isClipped(element, style, position, overflow),
      escapable: position === "static" && (!clippedAbove || around.escapable),
      faded: around.faded || style.opacity === "0",
      inert: around.inert || element.hasAttribute("inert"),
      pointer: style.cursor === "pointer",
      inControl: around.inControl,
      rows: false,
      arranged: display === "contents" ? around.arranged : /flex|grid|table-row$/.test(display),
      depth: around.depth + 1,
    };
    const drawn = !inside.clipped && style.visibility === "visible";
    const role = roleOf(element);
    const opening = this.opening(element, role, display);
    const start = this.tokens.push(opening);
    if (drawn && !inside.inert) this.findControl(element, opening, around, inside);
    if (drawn && !inside.faded) this.noteLayout(element, opening, style, position, overflow);
    if (drawn && this.selectors.length) this.noteMatches(element, opening);

    const root = rootOf(element);
    if (root) {
      observe(root);
      findFaces(root);
    }
    const holdsValue = OPAQUE_TAGS.has(tag) || opening.control?.field?.kind === "editor";
    if (!holdsValue && (display === "inline" || !element.hasAttributes() || style.contentVisibility !== "hidden")) {
      eachChild(element, (child) => {
        const { nodeType } = child;
        if (nodeType === TEXT_NODE) textsSeen.push(child);
        if (nodeType === ELEMENT_NODE) this.visit(/** @type {Element} */ (child), inside);
        else if (nodeType === TEXT_NODE && drawn && !inside.faded) {
          const shown = this.text(child.nodeValue ?? "", element, style);
          if (shown) this.seams.words(child, element, opening, style);
          if (shown && !inside.inControl && mayBeMessage(child.nodeValue ?? "") && isInRed(element, style))
            opening.red = true;
        }
      });
    }

    const empty = this.tokens.length === start || (this.tokens.length === start + 1 && this.tokens[start] === " ");
    if (drawn && !inside.faded) suspectHost(element, empty);
    if (empty && !opening.control && !(drawn && !inside.faded && this.keepsEmpty(element, opening, inside))) {
      if (drawn) this.seams.emptyBox(element, style);
      const spaced = this.tokens.length > start;
      this.tokens.length = start - 1;
      if (spaced && start > 1) this.tokens.push(" ");
      return;
    }
    if (drawn && isTabular(element, opening, style, around.arranged || position === "absolute"))
      opening.bounds = opening.control?.rect ?? boxOf(element.getBoundingClientRect());
    if (drawn) notePane(element, opening, overflow);
    opening.id = idOf(element);
    this.tokens.push(0);
  }

  /**
   * @param {Element} element
   * @param {string | undefined} role
   * @param {string} display
   */
  opening(element, role, display) {
    /** @type {Opening} */
    const opening = { id: 0, tag: element.localName };
    if (role) opening.role = role;
    if (display !== "inline" && display !== "contents") opening.box = display.startsWith("inline") ? 1 : 2;
    if (!element.hasAttributes()) return opening;
    const classes = element.getAttribute("class");
    if (classes) opening.class = classes.slice(0, 120);
    if (showsSelected(element, classes)) opening.selected = true;
    if (classes && SKELETON.test(classes)) opening.busy = true;
    // Most elements have a class and no more.
    if (classes && !(element instanceof HTMLOutputElement) && element.getAttributeNames().length === 1) return opening;
    const stamp = element.getAttribute("datetime") ?? element.getAttribute("title");
    if (stamp && stamp.length <= MAX_STAMP && /\b(?:19|20)\d\d\b/.test(stamp)) opening.stamp = stamp.toWellFormed();
    opening.test_id = testIdOf(element);
    if (element.getAttribute("aria-current") === "step") opening.current_step = true;
    if (element.getAttribute("aria-hidden") === "true") opening.muted = true;
    if (!role && element.hasAttribute("aria-live")) opening.role = "status";
    if (element instanceof HTMLTableCellElement && element.colSpan > 1) opening.span = element.colSpan;
    if (element instanceof HTMLTableCellElement && element.rowSpan > 1) opening.rows = element.rowSpan;
    noteOrder(element, opening);
    if (!role || !CONTROL_ROLES.has(role)) opening.label = ariaName(element) || labelName(element) || undefined;
    return opening;
  }

  /**
   * @param {Element} element
   * @param {Opening} opening
   * @param {Surround} around
   * @param {Surround} inside
   */
  findControl(element, opening, around, inside) {
    if (fieldsWithFaces.has(element)) return;
    const hiddenField = fieldsByFace.get(element);
    let role = hiddenField ? roleOf(hiddenField) : opening.role;
    const implicit = !role || !CONTROL_ROLES.has(role);
    if (!role || implicit) {
      if (around.inControl) return;
      if (!around.rows && !behavesAsControl(element, role, inside.pointer && !around.pointer)) return;
      inside.rows = delegatesToRows(element, role);
      if (inside.rows) return;
      role = implicitRole(element, opening.class ?? "");
    }
    // A widget may keep an input that nobody can see or hear, to hold its value or its place in the tab order.
    if (inside.faded && opening.muted && opening.tag === "input" && !isToggle(element)) return;
    const rect = drawnBox(element);
    if (rect.width < 1 || rect.height < 1) {
      this.iconDue ||= awaitsPicture(element);
      return;
    }
    const control = describe(element, role, rect);
    // A native input is often left see-through over the picture that stands for it.
    if (inside.faded && !(opening.tag === "select" || opening.tag === "input")) control.faint = true;
    if (implicit) control.implicit = true;
    if (implicit && /move|grab|all-scroll|resize/.test(styleOf(element).cursor)) control.drags = true;
    if (subjectOf(element) === this.focused) control.focused = true;
    inside.inControl ||= !implicit && (role === "button" || role === "link" || !!hiddenField);
    opening.control = control;
    opening.test_id ??= hiddenField && testIdOf(hiddenField);
    if (element.id) opening.selector = idSelectorOf(element);
    controlsSeen.set(element, control);
    this.witnesses.push(element);
  }

  /**
   * @param {Element} element
   * @param {Opening} opening
   * @param {CSSStyleDeclaration} style
   * @param {string} position
   * @param {string} overflow
   */
  noteLayout(element, opening, style, position, overflow) {
    if (style.textDecorationLine === "line-through") opening.struck = true;
    if (opening.role === "heading") this.witnesses.push(element);
    if ((overflow === "auto" || overflow === "scroll") && element.scrollHeight > element.clientHeight + 1) {
      opening.scrolls = true;
    }
    if (position !== "fixed" && position !== "absolute" && !opening.role?.endsWith("dialog")) return;
    const { width, height } = element.getBoundingClientRect();
    if (width < 40 || height < 16) return;
    opening.floats = true;
    this.floating.push(element);
  }

  /**
   * @param {Element} element
   * @param {Opening} opening
   */
  noteMatches(element, opening) {
    const subjects = [element, fieldsByFace.get(element) ?? element];
    const matched = this.selectors.filter((selector) => subjects.some((subject) => matchesThrough(subject, selector)));
    if (matched.length) opening.matched = matched;
  }

  /**
   * @param {string} text
   * @param {Element} holder
   * @param {CSSStyleDeclaration} style
   * @returns {boolean} whether it has words
   */
  text(text, holder, style) {
    const blank = !text.trim();
    if (!blank && isPictureText(text, holder)) return false;
    // Most blanks only indent the markup, and asking for each one's style would slow the look.
    const mayKeepLines = !blank || LISTING_TAGS.has(holder.localName);
    const keepsLines = mayKeepLines && text.includes("\n") && style.whiteSpace.startsWith("pre");
    const shown =
      blank && !keepsLines ? " " : text.replace(keepsLines ? /[^\S\n]+/g : /\s+/g, " ").replace(PRIVATE_USE, "");
    if (shown === " " && this.tokens[this.tokens.length - 1] === " ") return false;
    this.characters += shown.length;
    if (shown) this.tokens.push(shown);
    return !blank && !!shown;
  }

  /**
   * Whether an element with nothing in it still has a place: a cell, a frame, a layer or a named picture.
   * @param {Element} element
   * @param {Opening} opening
   * @param {Surround} inside
   */
  keepsEmpty(element, opening, inside) {
    const { tag } = opening;
    if (tag === "iframe" || tag === "frame") {
      const { x, y, width, height } = element.getBoundingClientRect();
      opening.frame = frameIds.get(element);
      opening.corner = { x: x + element.clientLeft, y: y + element.clientTop };
      opening.label ||= tidy(element.getAttribute("title")) || undefined;
      return width > 4 && height > 4;
    }
    if (tag === "td" || tag === "th" || tag === "canvas" || opening.floats) return true;
    if (opening.busy || (opening.box && CELL_ROLES.has(opening.role ?? ""))) return true;
    if (opening.matched || (opening.test_id && element.getBoundingClientRect().height > 0)) return true;
    if (inside.inControl) return false;
    const pictures = tag === "img" || tag === "svg" || tag === "i" || (inside.pointer && !!opening.class);
    opening.label ||= tidy(pictureLabel(element) || element.getAttribute("title")) || undefined;
    if (pictures) opening.label ||= iconNames(element)[0];
    opening.swatch = swatchColour(element);
    return !!(opening.label || opening.swatch);
  }
}

/**
 * An element's box, or its content's when it has none of its own, as with a link around floats.
 * @param {Element} element
 */
function drawnBox(element) {
  if (element instanceof HTMLAreaElement) return areaBox(element);
  const own = element.getBoundingClientRect();
  if (own.width >= 1 && own.height >= 1) return own;
  const content = new Range();
  content.selectNodeContents(element);
  const box = content.getBoundingClientRect();
  return box.width >= 1 && box.height >= 1 ? box : (generatedBox(element, own) ?? box);
}

/**
 * The box that a style sheet draws over an empty face, such as a checkbox's label.
 * @param {Element} element
 * @param {DOMRect} own
 */
function generatedBox(element, own) {
  if (!fieldsByFace.has(element)) return null;
  const style = getComputedStyle(element, "::before");
  const [left, top, width, height] = [style.left, style.top, style.width, style.height].map(Number.parseFloat);
  if (style.position !== "absolute" || !(width >= 1 && height >= 1)) return null;
  const isAnchor = getComputedStyle(element).position !== "static";
  const anchor = isAnchor || !(element instanceof HTMLElement) ? own : element.offsetParent?.getBoundingClientRect();
  return anchor && new DOMRect(anchor.left + left, anchor.top + top, width, height);
}

/** @param {HTMLAreaElement} area */
function imageOf(area) {
  const name = area.closest("map")?.name;
  return [...document.images].find((image) => image.useMap === `#${name}`);
}

/**
 * The box around one region of an image map.
 * @param {HTMLAreaElement} area
 */
function areaBox(area) {
  const image = imageOf(area)?.getBoundingClientRect();
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  if (!image?.width || numbers.length < 3) return image ?? new DOMRect();
  const [x, y, radius] = numbers;
  const corners = numbers.length === 3 ? [x - radius, y - radius, x + radius, y + radius] : numbers.slice(0, 2000);
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/** @param {string[]} selectors those that each element is to be tested against */
function look(selectors = []) {
  const walk = new Walk();
  walk.selectors = selectors.filter(isSelector);
  elementsById.clear();
  controlsSeen = new WeakMap();
  textsSeen = [];
  unexplained.length = 0;
  findFaces(document);
  const top = {
    clipped: false,
    escapable: false,
    faded: false,
    inert: false,
    pointer: false,
    inControl: false,
    rows: false,
    arranged: false,
    depth: 0,
  };
  if (document.documentElement) walk.visit(document.documentElement, top);
  const page = document.scrollingElement;
  return {
    url: location.href,
    origin: self.origin,
    title: tidy(document.title),
    status: performance.getEntriesByType("navigation")[0]?.responseStatus,
    language: tidy(document.documentElement?.getAttribute("lang"), 35),
    scroll: { x: scrollX, y: scrollY },
    below: page ? Math.max(0, Math.round(page.scrollHeight - scrollY - innerHeight)) : 0,
    revision,
    icon_due: walk.iconDue,
    typing_unheard: typingUnheard || undefined,
    notices: [...notices],
    invalidity,
    bad_selector: selectors.find((selector) => !isSelector(selector)),
    overflowed: walk.overflowed,
    front: walk.overflowed ? null : frontLayers(walk.floating, walk.witnesses)?.map(idOf),
    unexplained: unexplained.map(idOf),
    tokens: walk.overflowed ? [] : walk.tokens,
  };
}
