// Focusing fields, and setting those whose own widgets take no typed text.

/** @param {Element | null} element */
function takesTyping(element) {
  if (element instanceof HTMLInputElement) return /textbox|searchbox|spinbutton/.test(nativeRole(element) ?? "");
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/** @param {number} id */
function subjectById(id) {
  const element = elementOf(id);
  return element && subjectOf(element);
}

/**
 * Focuses a control and selects what it holds. Says whether it has the focus.
 * @param {number} id
 */
function focusField(id) {
  const element = subjectById(id);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  element.focus();
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else if (element instanceof HTMLElement && element.isContentEditable) getSelection()?.selectAllChildren(element);
  return lineage(focusedElement()).some((focused) => focused === element);
}

/**
 * Takes the focus from a text box, unless this node is a row of the list that the box controls.
 * @param {number} id
 */
function blurUnlessOwner(id) {
  const box = focusedElement();
  if (!(box instanceof HTMLElement) || !takesTyping(box)) return;
  /** @type {Element[]} */
  const lists = [...referenced(box, "aria-controls"), ...referenced(box, "aria-owns")];
  if (!lineage(elementOf(id)).some((ancestor) => lists.includes(ancestor) || roleOf(ancestor) === "option")) box.blur();
}

/** @param {Element} element */
function announceEdit(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets a date, time, colour or range input. From this world a framework's own setter is out of the way.
 * @param {number} id
 * @param {string} value
 */
function setValue(id, value) {
  const input = subjectById(id);
  if (!(input instanceof HTMLInputElement)) return false;
  input.focus();
  input.value = value;
  announceEdit(input);
  return true;
}

/**
 * @param {number} id
 * @param {string[]} labels
 */
function selectOptions(id, labels) {
  const select = subjectById(id);
  if (!(select instanceof HTMLSelectElement)) return false;
  const options = [...select.options];
  const chosen = labels.map((label) => options.find((option) => tidy(option.label) === label && !option.disabled));
  if (chosen.includes(undefined)) return false;
  select.focus();
  for (const option of options) option.selected = chosen.includes(option);
  announceEdit(select);
  return true;
}

/**
 * What a field holds now, whole, and its own complaint about that.
 * @param {number} id
 */
function readBack(id) {
  const element = subjectById(id);
  if (!element) return null;
  const described = [...referenced(element, "aria-errormessage"), ...referenced(element, "aria-describedby")];
  const complaint = described.map((note) => wordsWithin(note)).join(" ");
  return {
    value: valueIn(element),
    complaint: tidy(complaint || /** @type {HTMLInputElement} */ (element).validationMessage),
  };
}

/** What Control+C would copy. A password box gives nothing. */
function selectedText() {
  const box = focusedElement();
  if (!(box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement)) return String(getSelection() ?? "");
  return box.type === "password" ? "" : box.value.slice(box.selectionStart ?? 0, box.selectionEnd ?? undefined);
}
