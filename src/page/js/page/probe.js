// Runs in the page's own world, the only place from which listeners and frameworks' handlers can be seen.
// It tells our world of each element that has one by an event, so nothing is left on the element.

const PRESS_LISTENERS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
/** A script that polls a field begins when that gets the focus. */
const TYPING_LISTENERS = "beforeinput input textInput keydown keypress keyup focus focusin".split(" ");
const DECLARED = new Set("A BUTTON INPUT SELECT TEXTAREA OPTION HTML BODY SCRIPT STYLE BR".split(" "));

/** @param {Element} element */
function tell(element) {
  element.dispatchEvent(new Event(`${CHANNEL}handler`, { composed: true }));
}

/**
 * The selectors for which jQuery takes presses on this target's behalf.
 * @param {EventTarget} target
 * @returns {(string | undefined)[] | undefined}
 */
function delegatedSelectors(target) {
  const bound = Reflect.get(window, "jQuery")?._data?.(target, "events");
  /** @type {{selector?: string}[]} */
  const handlers = PRESS_LISTENERS.flatMap((type) => bound?.[type] ?? []);
  return handlers.length ? handlers.map((handler) => handler.selector) : undefined;
}

/**
 * Tells of the elements that a target takes presses for, and says whether it takes any for itself.
 * @param {Element | Document} target
 */
function followDelegation(target) {
  const selectors = delegatedSelectors(target);
  for (const selector of selectors ?? []) {
    try {
      if (selector) target.querySelectorAll(selector.replace(/^\s*>/, ":scope >")).forEach(tell);
    } catch {
      // jQuery has selectors of its own that the browser does not know.
    }
  }
  return !selectors || selectors.includes(undefined);
}

/** @param {Element} element */
function takesPresses(element) {
  for (const key of Object.keys(element)) {
    // React listens for everything at its root, and calls the props of the element that was pressed.
    if (key.startsWith("_reactListening")) return false;
    const props = /^__react(?:Props|EventHandlers)/.test(key) ? Reflect.get(element, key) : null;
    if (props?.onClick || props?.onPress) return true;
  }
  const listeners = getEventListeners(element);
  return PRESS_LISTENERS.some((type) => listeners[type]) && followDelegation(element);
}

/** @param {Document | ShadowRoot} root */
function probe(root) {
  const elements = root.querySelectorAll("*");
  for (let index = 0; index < elements.length; index++) {
    const element = elements[index];
    const declared = DECLARED.has(element.tagName) && (element.tagName !== "A" || element.hasAttribute("href"));
    if (!declared && takesPresses(element)) tell(element);
    if (element.shadowRoot) probe(element.shadowRoot);
  }
}

/** Whether the focus is in a box whose typing no script listens for. */
function isTypingUnheard() {
  const box = document.activeElement;
  if (!(box instanceof HTMLInputElement)) return false;
  /** @type {EventTarget[]} */
  const path = [window, document];
  for (let element = /** @type {Element | null} */ (box); element; element = element.parentElement) {
    // A component may listen inside its shadow root.
    if (element.localName.includes("-")) return false;
    path.push(element);
  }
  return !path.map((target) => getEventListeners(target)).some((on) => TYPING_LISTENERS.some((type) => on[type]));
}

if (isTypingUnheard()) dispatchEvent(new Event(`${CHANNEL}unheard`));
probe(document);
followDelegation(document);
if (document.body) followDelegation(document.body);
