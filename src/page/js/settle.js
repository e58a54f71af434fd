// Waits until the page has finished reacting, by what it has scheduled and not by the clock.

const MOVING_PROPERTY = /transform|translate|scale|opacity|visibility|height|width|top|left|right|bottom|margin|grid/;
const LONGEST_ANIMATION = 700;
const LONGEST_LOAD = 1000;
const LONGEST_SKIP = 1500;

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

/** The short animations of elements' place, size or opacity. */
function movements() {
  return document.getAnimations().filter((animation) => {
    const { effect } = animation;
    if (animation.playState !== "running" || !animation.playbackRate || !(effect instanceof KeyframeEffect))
      return false;
    if (animation instanceof CSSTransition && !MOVING_PROPERTY.test(animation.transitionProperty)) return false;
    return Number(effect.getComputedTiming().endTime) <= LONGEST_ANIMATION && !effect.pseudoElement;
  });
}

function movingElements() {
  return movements().flatMap(({ effect }) => /** @type {KeyframeEffect} */ (effect).target ?? []);
}

/** Ends the movements that the last action began, and says whether there were any. */
function finishMovements() {
  const begun = performance.now() < actedAt + LONGEST_ANIMATION * 2 ? movements() : [];
  for (const animation of begun) animation.finish();
  return begun.length > 0;
}

/** From now on, what the page schedules is its reaction to us. */
function markAction() {
  actedAt = performance.now();
  forgetNotices();
  dispatchEvent(new Event(`${CHANNEL}acted`));
}

function isLoading() {
  if (document.readyState === "loading") return true;
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // Some pages start on `load`, which a stalled image can put off for ever.
  return document.readyState !== "complete" && performance.now() < (load?.domInteractive ?? 0) + LONGEST_LOAD;
}

/**
 * Whether the page has scheduled a reaction, and in how many milliseconds one is due that can be run early.
 * @param {number} horizon the longest timer that is worth waiting for, in milliseconds
 */
function scheduled(horizon) {
  let next = 0;
  const note = (/** @type {Event} */ event) => {
    next = Math.min(Math.ceil(Number(/** @type {CustomEvent} */ (event).detail)) || 0, LONGEST_SKIP);
  };
  addEventListener(`${CHANNEL}next`, note);
  const any = !dispatchEvent(new CustomEvent(`${CHANNEL}due`, { detail: horizon, cancelable: true }));
  removeEventListener(`${CHANNEL}next`, note);
  return { any, next };
}

/**
 * @param {number} horizon
 * @param {number} limit
 * @param {boolean} maySkip whether to return as soon as all that is left is to wait for a timer
 */
async function settle(horizon, limit, maySkip) {
  const deadline = performance.now() + limit;
  let waited = false;
  let busy = false;
  let skip = 0;
  while (performance.now() < deadline && !skip) {
    const before = revision;
    await nextTask();
    await nextTask();
    const [loading, timers] = [isLoading(), scheduled(horizon)];
    const moved = !loading && finishMovements();
    busy = loading || timers.any || moved;
    if (!busy && revision === before) break;
    waited = true;
    // The end of an animation is announced with the next frame.
    if (moved) await nextFrame();
    else if (maySkip && timers.next && !loading && revision === before) skip = timers.next;
    else if (busy) await sleep(4);
  }
  return { revision, waited, busy, skip, parsed: document.readyState !== "loading" };
}

/** Runs the timer that settling last told of, unless it has run meanwhile, and lets the page draw what it brings. */
async function skipAhead() {
  dispatchEvent(new Event(`${CHANNEL}skip`));
  await nextTask();
  await nextTask();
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
