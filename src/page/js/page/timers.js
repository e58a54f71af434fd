// Runs in the page's own world before its scripts, and keeps track of what the page has scheduled.
// Knowing that a key press set a 300 ms timer, or none, is what lets us wait exactly as long as needed.

/**
 * @typedef {object} Job
 * @property {number} action the action that it follows from
 * @property {number} depth how many timers lie between that action and it
 * @property {number} delay
 * @property {number} due
 * @property {boolean} animates whether it is one frame of many
 */

/** Past these, a chain of timers is a clock or a poll and not a reaction. */
const DEEPEST_CHAIN = 3;
const LATEST_REACTION = 1500;
const LATEST_FRAME = 600;

const now = performance.now.bind(performance);
const afterThis = queueMicrotask.bind(window);
/** @type {Map<string, Job>} */
const jobs = new Map();
let action = 0;
let actionTime = 0;
/** @type {Job | null} */
let running = null;

/**
 * What a callback's promises go on to schedule belongs to its chain too.
 * @param {Job} job
 * @param {number} turns
 */
function leave(job, turns) {
  if (turns) afterThis(() => leave(job, turns - 1));
  else if (running === job) running = null;
}

/**
 * A proxy keeps the name, the length and the native source of what it wraps.
 * @param {string} name
 * @param {(call: () => number, values: unknown[]) => unknown} around
 */
function wrap(name, around) {
  const handler = /** @type {ProxyHandler<Function>} */ ({
    apply: (native, self, values) => around(() => Reflect.apply(native, self, values), values),
  });
  Reflect.set(window, name, new Proxy(Reflect.get(window, name), handler));
}

/**
 * @param {string} schedule
 * @param {string} cancel
 * @param {string} family timeouts and intervals share their ids
 */
function track(schedule, cancel, family) {
  const repeats = schedule === "setInterval";
  wrap(schedule, (call, values) => {
    const callback = values[0];
    if (typeof callback !== "function") return call();
    const delay = (typeof values[1] !== "object" && Number(values[1])) || 0;
    const animates = (repeats && delay <= 50) || family === "frame";
    const job = {
      action: running?.action ?? action,
      depth: (running?.depth ?? 0) + 1,
      delay,
      due: now() + delay,
      animates,
    };
    values[0] = /** @this {unknown} @param {unknown[]} given */ function (...given) {
      if (!repeats) jobs.delete(key);
      running = job;
      leave(job, 4);
      return Reflect.apply(callback, this, given);
    };
    const id = call();
    const key = family + id;
    if (job.action === action && (!repeats || (animates && action > 0))) jobs.set(key, job);
    return id;
  });
  wrap(cancel, (call, [id]) => {
    jobs.delete(family + id);
    return call();
  });
}

/**
 * @param {Job} job
 * @param {number} horizon
 */
function isReaction(job, horizon) {
  if (job.animates && action > 0) return now() < actionTime + LATEST_FRAME;
  return job.delay <= horizon && job.depth <= DEEPEST_CHAIN && job.due < actionTime + LATEST_REACTION;
}

track("setTimeout", "clearTimeout", "timer");
track("setInterval", "clearInterval", "timer");
track("requestAnimationFrame", "cancelAnimationFrame", "frame");

addEventListener("DOMContentLoaded", () => {
  actionTime = now();
});
addEventListener(`${CHANNEL}acted`, () => {
  action++;
  actionTime = now();
  jobs.clear();
});
addEventListener(`${CHANNEL}due`, (event) => {
  const horizon = /** @type {CustomEvent<number>} */ (event).detail;
  if ([...jobs.values()].some((job) => isReaction(job, horizon))) event.preventDefault();
});
