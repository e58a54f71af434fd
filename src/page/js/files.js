// Files on their way into the page, and those on their way out that the browser's side does not hear of.

/** @type {Event | null} */
let dragOver = null;

/** @param {Event} event */
function noteDragOver(event) {
  dragOver = event;
}

/**
 * Chrome would leave the page for a dropped file that no handler claims.
 * @param {Event} event
 */
function claimDrop(event) {
  event.preventDefault();
}

function expectDrop() {
  dragOver = null;
  addEventListener("dragover", noteDragOver, true);
  addEventListener("drop", claimDrop, { once: true });
}

/** Whether the page has said that it takes what is being dragged over it. */
function takesDrop() {
  removeEventListener("dragover", noteDragOver, true);
  return !!dragOver?.defaultPrevented;
}

/** @param {number} id */
function takesSeveralFiles(id) {
  const input = subjectById(id);
  return input instanceof HTMLInputElement && input.multiple;
}

/** @param {string} address */
function saveFile(address) {
  Object.assign(document.createElement("a"), { href: address, download: "" }).click();
}

/**
 * A file that a script made is gone once its page is.
 * @param {any} event a `NavigateEvent`
 */
function saveInsteadOfLeaving(event) {
  if (event.downloadRequest !== null || !event.cancelable || !event.destination.url.startsWith("blob:")) return;
  event.preventDefault();
  setTimeout(saveFile, 0, event.destination.url);
}

/** A Chrome with no viewer never loads an embedded PDF. */
const embedWatcher = new MutationObserver((changes) => {
  const changed = changes.flatMap((change) =>
    change.type === "attributes" ? [change.target] : [...change.addedNodes],
  );
  const elements = changed.flatMap((node) => (node instanceof Element ? [node] : []));
  for (const element of elements.flatMap((outer) => [outer, ...outer.querySelectorAll("embed, object")])) {
    const address =
      element instanceof HTMLEmbedElement ? element.src : element instanceof HTMLObjectElement ? element.data : "";
    if (address && (element.getAttribute("type") === "application/pdf" || /\.pdf([?#]|$)/i.test(address))) {
      embedWatcher.disconnect();
      return saveFile(address);
    }
  }
});

/** @param {boolean} on */
function catchFiles(on) {
  Reflect.get(window, "navigation")[on ? "addEventListener" : "removeEventListener"]("navigate", saveInsteadOfLeaving);
  embedWatcher.disconnect();
  if (on && !navigator.pdfViewerEnabled)
    embedWatcher.observe(document, { subtree: true, childList: true, attributeFilter: ["src", "data"] });
}
