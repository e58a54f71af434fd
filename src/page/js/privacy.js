// Hides secrets from screenshots.

/** @type {Set<Element>} */
const secretFields = new Set();
/**
 * "Show password" makes a text box of one.
 * @type {WeakSet<Element>}
 */
const passwordFields = new WeakSet();
/** @type {Animation[]} */
const veils = [];

/** @param {number} id 0 for the focused field */
function markSecret(id) {
  const field = id ? subjectById(id) : focusedElement();
  if (field) secretFields.add(field);
}

/**
 * A page may itself move what was typed along a row of boxes, or draw them anew.
 * @param {Element} field
 */
function holdsSecret(field) {
  /** @param {Element} box */
  const takesOne = (box) => box instanceof HTMLInputElement && box.maxLength === 1;
  /** @param {Element} box */
  const sharesRow = (box) =>
    !box.isConnected ||
    lineage(box)
      .slice(0, 4)
      .some((outer) => outer.contains(field));
  if (takesOne(field) && [...secretFields].some((box) => takesOne(box) && sharesRow(box))) secretFields.add(field);
  return secretFields.has(field);
}

/**
 * Greys out the fields that secrets were typed into, and these nodes. An animation leaves no mark in the DOM.
 * @param {number[]} ids
 */
function veil(ids) {
  for (const element of [...secretFields, ...ids.map(elementOf)]) {
    const blank = { filter: "contrast(0)", backgroundColor: "gray", color: "transparent" };
    if (element) veils.push(element.animate([blank, blank], { duration: 20_000 }));
  }
}

function unveil() {
  for (const animation of veils.splice(0)) animation.cancel();
}

/** The page as HTML, with stars in every field that holds a secret. */
function copyPage() {
  if (!starred.includes(holdsSecret)) starred.push(holdsSecret);
  return copyDocument(document);
}
