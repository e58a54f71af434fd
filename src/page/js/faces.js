// A page often hides a native field and draws its own in its place. What is drawn is then that field's face.

/** The field behind each face. @type {Map<Element, Element>} */
const fieldsByFace = new Map();
/** @type {Set<Element>} */
const fieldsWithFaces = new Set();

/** @param {Element} element */
function subjectOf(element) {
  return fieldsByFace.get(element) ?? element;
}

/** @param {Element} field */
function isHiddenField(field) {
  const { width, height, right } = field.getBoundingClientRect();
  const style = getComputedStyle(field);
  if (width < 2 || height < 2 || right + scrollX <= 0 || style.visibility !== "visible") return true;
  if (style.pointerEvents === "none" && (isToggle(field) || style.opacity === "0")) return true;
  return [field, field.parentElement].some((box) => box && isClipped(box, getComputedStyle(box)));
}

/**
 * Whether this draws text that can be edited, as a code editor does around its hidden textarea.
 * @param {Element} face
 */
function invitesTyping(face) {
  const parts = [face, ...face.querySelectorAll("div")].slice(0, 40);
  return parts.some((part) => getComputedStyle(part).cursor === "text");
}

/** @param {Element} field */
function faceOf(field) {
  const label =
    field.matches("[type=checkbox], [type=radio], [type=file]") &&
    labelsOf(field).find((label) => label.checkVisibility());
  if (label || field.matches("[type=file]") || !field.checkVisibility({ visibilityProperty: true })) return label;
  const face = lineage(field)
    .slice(1, 4)
    .find((outer) => {
      const { width, height } = outer.getBoundingClientRect();
      return width >= 8 && height >= 8;
    });
  if (!face || face === document.body || CONTROL_ROLES.has(roleOf(face) ?? "")) return null;
  const isAlone = face.querySelectorAll("input, textarea, button, a[href]").length === 1;
  return isAlone && (field.localName !== "textarea" || invitesTyping(face)) ? face : null;
}

/**
 * A hidden box for plain text gets no face: it is a trap for robots more often than not.
 * @param {Document | ShadowRoot} root
 */
function findFaces(root) {
  if (root === document) for (const known of [fieldsByFace, fieldsWithFaces]) known.clear();
  for (const field of root.querySelectorAll(
    "textarea, input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])",
  )) {
    const face = isHiddenField(field) && faceOf(field);
    if (!face) continue;
    fieldsByFace.set(face, field);
    fieldsWithFaces.add(field);
  }
}

/**
 * The editor that is drawn for this textarea, if one is.
 * @param {Element} field
 */
function codeEditorOf(field) {
  const hasFace = field.localName === "textarea" && fieldsWithFaces.has(field);
  return hasFace ? lineage(field).find((outer) => fieldsByFace.get(outer) === field) : undefined;
}
