// Runs in the page's own world before its scripts, and keeps track of what the page has scheduled.
// Knowing that a key press set a 300 ms timer, or none, is what lets us wait exactly as long as needed.
// When nothing else is going on, the next such timer can be run at once.

/**
 * @typedef {object} Job
 * @property {number} action the action that it follows from
 * @property {number} depth how many timers lie between that action and it
 * @property {number} delay
 * @property {number} due when it would run if no timer were run early
 * @property {boolean} animates whether it is one frame of many
 * @property {Function} callback
 * @property {() => void} [runEarly] only a timeout has it
 * @property {boolean} [ranEarly]
 * @property {boolean} isAgain whether it seems to wait out the rest of one that was run early
 */

/** Past these, a chain of timers is a clock or a poll and not a reaction. */
const DEEPEST_CHAIN = 3;
const LATEST_REACTION = 1500;
const LATEST_FRAME = 600;
/** A timer that is due this soon is simply waited for. */
const SHORTEST_SKIP = 12;

const now = performance.now.bind(performance);
const afterThis = queueMicrotask.bind(window);
const cancelTimeout = clearTimeout.bind(window);
/** @type {Map<string, Job>} */
const jobs = new Map();
let action = 0;
let actionTime = 0;
/** When the last timer that was run early was due. */
let skippedTo = 0;
/** @type {Job | null} */
let running = null;
/** The key of the timer that was last offered for running early. Requests are held for as long as that one needs. */
let offered = "";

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
 * Whether a timer that was run early seems to have looked at the clock and set itself again for the rest of its wait,
 * as many a debounce does.
 * @param {Function} callback
 * @param {number} delay
 */
function isSetAgain(callback, delay) {
  if (!running?.ranEarly || delay >= running.delay) return false;
  return running.callback === callback || Math.abs(now() + delay - running.due) < SHORTEST_SKIP;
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
    const isAgain = isSetAgain(callback, delay);
    // Another callback's delay may match the rest by chance, so the wait that was skipped is still owed.
    const owes = !isAgain || running?.callback !== callback;
    /** @type {Job} */
    const job = {
      action: running?.action ?? action,
      depth: (running?.depth ?? 0) + (isAgain ? 0 : 1),
      delay,
      due: Math.max(now(), owes ? skippedTo : 0) + delay,
      animates,
      isAgain,
      callback,
    };
    /** @this {unknown} @param {unknown[]} given */
    function run(...given) {
      if (!repeats) jobs.delete(key);
      running = job;
      leave(job, 4);
      return Reflect.apply(job.callback, this, given);
    }
    values[0] = run;
    const isTimeout = schedule === "setTimeout";
    // Left to run by itself, it keeps its due time.
    if (isTimeout && job.action === action && delay >= SHORTEST_SKIP && skippedTo > now())
      values[1] = Math.ceil(job.due - now());
    const id = call();
    const key = family + id;
    if (isTimeout && !isAgain) {
      job.runEarly = () => {
        cancelTimeout(id);
        run.apply(window, values.slice(2));
      };
    }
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
  if (job.isAgain) return true;
  return job.delay <= horizon && job.depth <= DEEPEST_CHAIN && job.due < actionTime + LATEST_REACTION;
}

/**
 * Offers the job that is due first, if that is a reaction which can be run early.
 * @param {number} horizon
 */
function offerNext(horizon) {
  const [key, first] = [...jobs].sort(([, one], [, other]) => one.due - other.due)[0] ?? [];
  if (!key || !first?.runEarly || !isReaction(first, horizon) || first.due <= now() + SHORTEST_SKIP) return;
  offered = key;
  dispatchEvent(new CustomEvent(`${CHANNEL}next`, { detail: first.due - now() }));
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
  skippedTo = 0;
  jobs.clear();
});
addEventListener(`${CHANNEL}due`, (event) => {
  const horizon = /** @type {CustomEvent<number>} */ (event).detail;
  if ([...jobs.values()].some((job) => isReaction(job, horizon))) event.preventDefault();
  offerNext(horizon);
});
addEventListener(`${CHANNEL}skip`, () => {
  const next = jobs.get(offered);
  if (!next) return;
  next.ranEarly = true;
  skippedTo = next.due;
  next.runEarly?.();
});
