// What an element says that it is, by its tag or its ARIA role.

const CONTROL_ROLES = new Set(
  `button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem
   textbox searchbox combobox slider spinbutton`.split(/\s+/),
);

/** Regions hold controls. A tab stop alone does not make one a control. */
const REGION_ROLES = new Set(
  `menu menubar list listbox grid treegrid tree table tabpanel tablist dialog alertdialog main navigation banner
   contentinfo complementary search form region group radiogroup toolbar application document article feed log`.split(
    /\s+/,
  ),
);

const ROLES_BY_TAG = new Map(
  Object.entries({
    button: "button",
    summary: "button",
    textarea: "textbox",
    dialog: "dialog",
    main: "main",
    nav: "navigation",
    header: "banner",
    footer: "contentinfo",
    aside: "complementary",
    search: "search",
    form: "form",
    section: "region",
    fieldset: "group",
    details: "group",
    article: "article",
    ul: "list",
    ol: "list",
    li: "listitem",
    table: "table",
    tr: "row",
    td: "cell",
    th: "columnheader",
    output: "status",
    ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6", "legend", "caption"].map((tag) => [tag, "heading"])),
  }),
);

const ROLES_BY_INPUT_TYPE = new Map(
  Object.entries({
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
  }),
);

/**
 * @param {Element} element
 * @returns {string | undefined}
 */
function roleOf(element) {
  const declared = element.getAttribute("role")?.trim().toLowerCase().split(" ")[0];
  if (declared && CONTROL_ROLES.has(declared)) return declared;
  const native = nativeRole(element);
  if (native && CONTROL_ROLES.has(native)) return native;
  if (declared === "presentation" || declared === "none") return undefined;
  return declared || native;
}

/** @param {Element} element */
function nativeRole(element) {
  const tag = element.localName;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : undefined;
    case "input":
      return ROLES_BY_INPUT_TYPE.get(/** @type {HTMLInputElement} */ (element).type) ?? "textbox";
    case "select":
      return "combobox";
    default:
      return isEditingHost(element, tag) ? "textbox" : ROLES_BY_TAG.get(tag);
  }
}

/** @param {Element} element */
function isEditingHost(element, tag = element.localName) {
  const asked = element.hasAttribute("contenteditable") || tag === "body";
  return asked && element instanceof HTMLElement && element.isContentEditable;
}

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement}
 */
function isToggle(element) {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

/**
 * Whether it shows as chosen, by ARIA or by the class names that pages commonly use.
 * @param {Element} element
 * @param {string | null} classes
 */
function showsSelected(element, classes) {
  const stated = element.getAttribute("aria-selected") ?? element.getAttribute("aria-pressed");
  if (stated) return stated === "true";
  if (classes && /(?:^|\s|\bis-|--)on(?:\s|$)/.test(classes)) return true;
  return !!classes && /(?<!\b(?:un|not|non|de)[-_]*)(?:^|[\s_-])(?:selected|checked)(?:\s|$)/i.test(classes);
}
