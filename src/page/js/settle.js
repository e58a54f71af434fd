// Waits until the page has finished reacting, by what it has scheduled and not by the clock.

const MOVING_PROPERTY = /transform|translate|scale|opacity|visibility|height|width|top|left|right|bottom|margin|grid/;
const LONGEST_ANIMATION = 700;
const LONGEST_LOAD = 1000;

/** Counts changes to the document, so that an unchanged page need not be read again. */
let revision = 0;
let actedAt = 0;
/** @type {Set<() => void>} */
const changeWaiters = new Set();

function noteChange() {
  revision++;
  for (const wake of changeWaiters) wake();
}

const observer = new MutationObserver((changes) => {
  noteChange();
  noteNotices(changes);
});

/** @param {Node} root */
function observe(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Frames that are out of view get no animation frames. */
function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), sleep(100)]);
}

/** Lets the tasks that are already queued run, which is when frameworks draw. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/** The elements that are in a short animation of their place, size or opacity. */
function movingElements() {
  return document.getAnimations().flatMap((animation) => {
    const { effect } = animation;
    if (animation.playState !== "running" || !(effect instanceof KeyframeEffect)) return [];
    if (animation instanceof CSSTransition && !MOVING_PROPERTY.test(animation.transitionProperty)) return [];
    const short = Number(effect.getComputedTiming().endTime) <= LONGEST_ANIMATION;
    return short && effect.target && !effect.pseudoElement ? [effect.target] : [];
  });
}

/** From now on, what the page schedules is its reaction to us. */
function markAction() {
  actedAt = performance.now();
  forgetNotices();
  dispatchEvent(new Event(`${CHANNEL}acted`));
}

/** @param {number} horizon the longest timer that is worth waiting for, in milliseconds */
function isBusy(horizon) {
  if (document.readyState === "loading") return true;
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // Some pages start on `load`, which a stalled image can put off for ever.
  if (document.readyState !== "complete" && performance.now() < (load?.domInteractive ?? 0) + LONGEST_LOAD) return true;
  const asked = new CustomEvent(`${CHANNEL}due`, { detail: horizon, cancelable: true });
  return !dispatchEvent(asked) || (performance.now() < actedAt + LONGEST_ANIMATION * 2 && movingElements().length > 0);
}

/**
 * @param {number} horizon
 * @param {number} limit
 */
async function settle(horizon, limit) {
  const deadline = performance.now() + limit;
  let waited = false;
  let busy = false;
  while (performance.now() < deadline) {
    const before = revision;
    await nextTask();
    await nextTask();
    busy = isBusy(horizon);
    if (!busy && revision === before) break;
    waited = true;
    if (busy) await sleep(4);
  }
  return { revision, waited, busy, parsed: document.readyState !== "loading" };
}

/**
 * Resolves once the document differs from that revision, or at the limit.
 * @param {number} since
 * @param {number} limit
 */
async function changed(since, limit) {
  if (revision !== since) return;
  let wake = () => {};
  const change = new Promise((resolve) => {
    wake = () => resolve(null);
  });
  changeWaiters.add(wake);
  await Promise.race([change, sleep(limit)]);
  changeWaiters.delete(wake);
}
