// What a page said since the last action, which may be gone by the time that it is looked at.

const MAX_NOTICES = 20;
const NOTICE =
  "[role=status], [role=alert], [aria-live], [class*=toast i], [class*=snack i], [class*=flash i], [class*=notif i]";
/** A notice is a line or two, and only the first few changes of a large redraw are worth a look. */
const MAX_NOTICE_ELEMENTS = 30;
const MAX_CHANGES_READ = 40;

/** @type {Set<string>} */
const notices = new Set();
/** Why the browser would not send a form. */
let invalidity = "";

/** @param {MutationRecord[]} changes */
function noteNotices(changes) {
  if (actedAt) changes.slice(0, MAX_CHANGES_READ).forEach(noteHiddenMark);
  if (!actedAt || notices.size >= MAX_NOTICES) return;
  const regions = changes.slice(0, MAX_CHANGES_READ).flatMap(({ target, addedNodes: [added] }) => {
    const changed = [added, target, target.parentNode].find((node) => node instanceof HTMLElement);
    if (!(changed instanceof HTMLElement)) return [];
    return changed.closest(NOTICE) ?? (changed.parentNode === document.body ? changed : []);
  });
  for (const region of new Set(regions)) {
    if (!(region instanceof HTMLElement) || region.getElementsByTagName("*").length > MAX_NOTICE_ELEMENTS) continue;
    const style = getComputedStyle(region);
    const isNotice = region.matches(NOTICE) || (style.position === "fixed" && !region.querySelector("input, textarea"));
    if (!isNotice || !region.checkVisibility({ visibilityProperty: true }) || isClipped(region, style)) continue;
    if (region.innerText.trim()) notices.add(tidy(region.innerText));
  }
}

/** @param {Event} event */
function noteInvalid({ target }) {
  if (invalidity || !(target instanceof HTMLElement)) return;
  const { validationMessage } = /** @type {HTMLInputElement} */ (target);
  invalidity = tidy(`${nameOf(target, true).name || "A field"}: ${validationMessage}`);
  noteChange();
}

/**
 * A field on another tab of a form can stop it too, and no look would show that.
 * @param {MutationRecord} change
 */
function noteHiddenMark({ target, attributeName }) {
  if (attributeName !== "aria-invalid" || !(target instanceof HTMLInputElement || target instanceof HTMLSelectElement))
    return;
  if (target.getAttribute("aria-invalid") !== "true" || target.checkVisibility()) return;
  invalidity ||= `${tidy(target.labels?.[0]?.textContent) || "A field"}, which is not on show, is marked as wrong`;
}

function forgetNotices() {
  notices.clear();
  invalidity = "";
}
