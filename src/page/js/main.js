// What the Rust side may call. The other files share this scope, in a world that the page cannot see.

observe(document);
// A document's first use of IndexedDB takes some milliseconds, which the checkpoint before a press should not wait for.
if (window === top)
  Promise.resolve()
    .then(() => indexedDB.databases())
    .catch(() => {});
addEventListener("invalid", noteInvalid, true);
for (const type of ["input", "change", "toggle", "transitionend", "animationend"])
  addEventListener(type, noteChange, true);

const CALLS = {
  adoptFrame,
  aim,
  aimThrough,
  blankPoint,
  blurUnlessOwner,
  catchFiles,
  changed,
  copyPage,
  expectDrop,
  expectProbe,
  focusField,
  guardPress,
  look,
  markAction,
  markSecret,
  pointAt,
  pointerArrived,
  pressMissed,
  readBack,
  readStorage,
  scrollTowards,
  selectedText,
  selectOptions,
  setValue,
  settle,
  skipAhead,
  takesDrop,
  takesSeveralFiles,
  unveil,
  veil,
  writeStorage,
};

Object.assign(globalThis, {
  sight: {
    adoptRoot,
    element: subjectById,
    /**
     * Replies are JSON text, which Chrome passes on far faster than it copies objects.
     * @param {keyof typeof CALLS} name
     * @param {unknown[]} values
     */
    async call(name, values) {
      const json = JSON.stringify((await Reflect.apply(CALLS[name], null, values)) ?? null);
      // Only a lone surrogate is written as an escape.
      return json.includes("\\ud")
        ? json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd"))
        : json;
    },
  },
});
