// Describes one control: its name, state and value.

const MAX_VALUE = 2000;
const MAX_OPTIONS = 2000;
const DISABLED_CLASS = /(?<!not[-_])(?:^|[\s_-])disabled(?:\s|$)/i;
const MENUS =
  "[role=listbox], [role=menu], [role=option], [class*=dropdown], [class*=menu], [class*=picker], [class*=option]";
const OPENERS = [
  "[aria-haspopup]:not([aria-haspopup=false])",
  "[popovertarget]:not([popovertargetaction=hide])",
  "[command=show-modal]",
  ...["modal", "collapse", "dropdown", "tab"].map((kind) => `[data-toggle=${kind}], [data-bs-toggle=${kind}]`),
].join();
/** A handler that opens a dialog or a popover, and does nothing else. */
const ONLY_SHOWS = /^\s*[\w$.]+(\(["'][^"']*["']\))?\.show(Modal|Popover)\(\);?\s*$/;
const SENT_LINKS = "a:is([data-method]:not([data-method=get i]), [data-turbo-method], [hx-post], [hx-delete])";
const SEARCH_BOXES = "input:is([class*=search i], [data-testid*=search i])";
/** These say nothing of what a control does or of its state, and most controls have no others. */
const PLAIN_ATTRIBUTES = new Set(["class", "id", "href", "type", "name", "style", "title"]);
const VALUE_ROLES = new Set(["textbox", "searchbox", "combobox", "slider", "spinbutton"]);

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(":disabled") || !!element.closest("[aria-disabled=true]") || isDisabledByClass(element);
}

/**
 * Menus and calendars often say it by class alone. On a row that still invites a press, the class is the row's status.
 * @param {Element} element
 */
function isDisabledByClass(element) {
  const item = element.parentElement?.localName === "li" ? [element.parentElement] : [];
  const isCalledSo = [element, ...item].some((part) => DISABLED_CLASS.test(part.getAttribute("class") ?? ""));
  if (!isCalledSo || element.matches("input, select, textarea, [role=switch]")) return false;
  return styleOf(element).cursor === "not-allowed" || !!element.closest(MENUS);
}

/**
 * Everything that a field holds.
 * @param {Element} element
 */
function valueIn(element) {
  const editor = codeEditorOf(element);
  if (editor instanceof HTMLElement) return editor.innerText;
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLElement && element.isContentEditable) return element.innerText.replace(/\n$/, "");
  return element.getAttribute("aria-valuenow") ?? wordsWithin(element, { drawn: true });
}

/**
 * @param {Element} element
 * @returns {Field}
 */
function fieldOf(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  const native = input || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;
  const editable = element instanceof HTMLElement && element.isContentEditable;
  // What draws its own slider listens to keys and the pointer, not to the hidden input.
  const drawnKind = codeEditorOf(element)
    ? "code"
    : input?.type === "range" && fieldsWithFaces.has(input)
      ? "custom"
      : null;
  const kind = drawnKind ?? input?.type ?? (native ? element.localName : editable ? "editor" : "custom");
  const held = valueIn(element);
  const secret = holdsSecret(element);
  if (kind === "password") passwordFields.add(element);
  // The masker knows whole secrets, and a code may be spread over a box for each character.
  const value = kind === "password" && held ? "•".repeat(8) : secret && held.length === 1 ? "•" : held;
  /** @param {string} name */
  const flag = (name) => element.hasAttribute(name) || element.getAttribute(`aria-${name}`) === "true" || undefined;
  /** @type {Field} */
  const field = {
    kind,
    value: value.length > MAX_VALUE ? `${value.slice(0, MAX_VALUE)}…` : value,
    password: passwordFields.has(element) ? held.slice(0, MAX_VALUE) : undefined,
    secret: secret || undefined,
    truncated: value.length > MAX_VALUE || undefined,
    readOnly: flag("readonly"),
    required: flag("required"),
    invalid: flag("invalid"),
    multiple: flag("multiple"),
    placeholder: tidy(element.getAttribute("placeholder")) || undefined,
    autocomplete: tidy(element.getAttribute("autocomplete")) || undefined,
    key: wordsIn(element.getAttribute("name") ?? element.id) || undefined,
    maxLength: input && input.maxLength > 0 ? input.maxLength : undefined,
    suggests: element.matches("[role=combobox], [aria-autocomplete=list], [aria-autocomplete=both]") || undefined,
  };
  if (element instanceof HTMLSelectElement) {
    field.options = [...element.options].slice(0, MAX_OPTIONS).map((option) => ({
      label: tidy(option.label),
      selected: option.selected,
      disabled: option.matches(":disabled"),
    }));
  }
  return field;
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function ariaFlag(element, attribute) {
  const stated = element.getAttribute(attribute);
  return stated ? stated === "true" : undefined;
}

/**
 * @param {Element} shown the element that is drawn, which may be the face of a hidden one
 * @param {string} role
 * @param {DOMRect} rect
 * @returns {Control}
 */
function describe(shown, role, rect) {
  const element = subjectOf(shown);
  const holdsValue = VALUE_ROLES.has(role) || (element instanceof HTMLInputElement && element.type === "file");
  const isDrawnToggle = (role === "switch" || role === "checkbox") && !isToggle(element);
  // Its classes and its "On" tell its state, and the words beside it its name.
  const showsState = isDrawnToggle && SHOWS_STATE.test(element.textContent ?? "") && !element.querySelector("img[alt]");
  /** @type {Control} */
  const control = Object.assign(nameOf(element, holdsValue || isToggle(element) || showsState), {
    role,
    rect: boxOf(rect),
  });
  const isPlain = shown === element && shown.getAttributeNames().every((name) => PLAIN_ATTRIBUTES.has(name));
  if (isDisabled(element)) control.disabled = true;
  if (holdsValue) control.field = fieldOf(element);
  // A search box with only a magnifier beside it often shows an example in place of a name.
  if (holdsValue && control.from !== "label" && element.matches(SEARCH_BOXES)) control.aliases.push("search");
  control.checked = isToggle(element) ? element.checked : ariaFlag(element, "aria-checked");
  if ((!isPlain || role === "checkbox") && element.matches("[type=checkbox]:indeterminate, [aria-checked=mixed]"))
    control.mixed = true;
  if (isDrawnToggle) control.checked ??= looksOn(element);
  const details = element.localName === "summary" ? element.closest("details") : null;
  control.expanded = details?.open ?? ariaFlag(element, "aria-expanded");
  if (!isPlain && element.matches("[aria-controls], [aria-haspopup], [download], [data-toggle], [data-bs-toggle]")) {
    control.operatesPage = true;
  }
  noteIntent(element, control, isPlain);
  if (element instanceof HTMLAnchorElement && element.hasAttribute("href")) {
    control.href = element.href.slice(0, 8000);
    control.rel = element.rel || undefined;
    control.opensTab = opensTab(element.target);
  }
  const { form, type } = /** @type {HTMLInputElement} */ (element);
  if (form instanceof HTMLFormElement) {
    control.form = idOf(form);
    if (type === "submit" || type === "image") {
      control.submits = true;
      control.opensTab = opensTab(element.getAttribute("formtarget") ?? form.getAttribute("target"));
    }
  }
  return control;
}

/**
 * Adds what a control's markup and colour say of what it does.
 * @param {Element} element
 * @param {Control} control
 * @param {boolean} isPlain it has only plain attributes
 */
function noteIntent(element, control, isPlain) {
  if (!isPlain) {
    if (element.matches(OPENERS) || ONLY_SHOWS.test(element.getAttribute("onclick") ?? "")) control.opens = true;
    if (element.matches("[aria-current]:not([aria-current=false])")) control.current = true;
    if (element.matches(SENT_LINKS)) control.hasMethod = true;
    if (element.matches("select[onchange]")) control.actsOnChange = true;
  }
  if (control.role !== "button" && control.role !== "menuitem") return;
  const style = styleOf(element);
  if (isRed(style.backgroundColor) || isRed(style.color)) control.red = true;
  if (control.from === "none" || control.from === "icon" || control.name.length <= 2)
    control.colour = colourName(element instanceof SVGElement ? style.fill : style.backgroundColor);
}

/**
 * Each hue's name, by the degree at which it ends.
 * @type {[number, string][]}
 */
const HUES = [
  [15, "red"],
  [45, "orange"],
  [70, "yellow"],
  [165, "green"],
  [195, "cyan"],
  [260, "blue"],
  [295, "purple"],
  [320, "magenta"],
  [355, "pink"],
  [360, "red"],
];

/** @param {string} colour as computed */
function colourName(colour) {
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  if (!colour.startsWith("rgb") || alpha < 0.5) return undefined;
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (most - least < 30) return most < 60 ? "black" : most > 225 ? "white" : "grey";
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  const name = HUES.find(([end]) => hue <= end)?.[1];
  return name === "magenta" && most < 160 ? "purple" : name;
}

/** @param {string} colour as computed, such as `rgb(220, 53, 69)` */
function isRed(colour) {
  if (colour.startsWith("oklch")) {
    const [, chroma, hue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
    return alpha > 0.5 && chroma > 0.13 && hue > 15 && hue < 33;
  }
  if (!colour.startsWith("rgb")) return false;
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  // Orange has far more green than blue, and pink far more blue than green.
  return alpha > 0.5 && red > 120 && Math.max(green, blue) < red * 0.45 && Math.abs(green - blue) < 45;
}

/** @param {string | null} target */
function opensTab(target) {
  const aimed = target || document.head?.querySelector("base[target]")?.getAttribute("target");
  return (aimed && !/^_(?:self|top|parent)$/.test(aimed)) || undefined;
}
