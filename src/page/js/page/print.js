// Runs in the page's own world before its scripts. Chrome's print dialog would hold the page for ever, so `print()`
// hands us a copy of the document as it is at that moment instead.

/** @type {((titleAndCopy: string) => void) | undefined} */
const handOver = Reflect.get(window, "errandPrinted");
Reflect.deleteProperty(window, "errandPrinted");

window.print = new Proxy(window.print, {
  apply() {
    dispatchEvent(new Event("beforeprint"));
    handOver?.(`${document.title}\n${copyDocument(document)}`);
    // Pages set their handler just after the call too, since in some browsers it does not wait.
    setTimeout(() => dispatchEvent(new Event("afterprint")));
  },
});
