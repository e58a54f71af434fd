// A person's hands on a task's browser. Inputs and steps reach it one at a time, in the order in which they were made.

import { answer, get, nullIfMissing, post, WAIT } from "../api.js";
import { messageOf, SELDOM, useLatest, usePoll, useWindowEvent } from "../hooks.js";
import { useMemo, useRef, useState } from "../vendor/preact.js";

/** How long after their last move a person still counts as working. */
const ACTIVE_MS = 8000;

/** @typedef {ReturnType<typeof useRemote>} Remote */
/** @typedef {{work: () => unknown, input?: Input}} Job */

/**
 * The service hides each piece typed into a password or card field wherever it shows, so such text is sent whole.
 * @param {ScreenView | null | undefined} screen
 */
export const isAtSecretField = (screen) =>
  Boolean(screen?.controls.some(({ state }) => state.includes("focused") && state.includes("secret")));

function useIsActive() {
  const [active, setActive] = useState(true);
  const timer = useRef(0);
  function note() {
    setActive(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setActive(false), ACTIVE_MS);
  }
  useMemo(note, []);
  useWindowEvent("pointermove", note);
  useWindowEvent("pointerdown", note);
  useWindowEvent("wheel", note);
  useWindowEvent("keydown", note);
  return active;
}

/** @param {Input | undefined} input */
const isText = (input) => input && "text" in input;

/**
 * Adds to an input that has not been sent yet, if it is of the same kind.
 * @param {Input} waiting @param {Input} input
 */
function merge(waiting, input) {
  if ("text" in waiting && "text" in input && !waiting.secret && !input.secret) {
    waiting.text += input.text;
  } else if ("scroll" in waiting && "scroll" in input) {
    waiting.scroll = { x: waiting.scroll.x + input.scroll.x, y: waiting.scroll.y + input.scroll.y };
  } else {
    return false;
  }
  return true;
}

/** @param {Task} task @param {() => Promise<void>} changed Loads the task again. */
export function useRemote(task, changed) {
  const active = useIsActive();
  const [{ busy, error }, setState] = useState({ busy: false, error: "" });
  const isAtRest = Boolean(task.pause || task.stop);
  /** @param {ScreenView | null} [last] @returns {Promise<ScreenView | null>} */
  const look = async (last) => (last && !isAtRest ? last : get(`/tasks/${task.id}/screen`).catch(nullIfMissing));
  const [screen, lookAgain] = usePoll(look, `${task.pause?.id} ${task.status} ${active}`, (screen) =>
    task.stop || (screen && !(task.pause && active)) ? SELDOM : 2500,
  );
  const latest = useLatest({ task, screen });
  const queue = useRef(/** @type {Job[]} */ ([])).current;

  async function drain() {
    setState({ busy: true, error: "" });
    let error = "";
    while (queue.length) {
      const { work, input } = queue[0];
      queue[0].input = undefined;
      try {
        await work();
      } catch (fault) {
        // What follows was meant for a page on which this had worked.
        queue.length = 1;
        error = messageOf(fault);
      }
      // More of the same typing need not wait for a new look at the page.
      if (!(isText(input) && isText(queue[1]?.input))) await changed().then(lookAgain);
      queue.shift();
    }
    setState({ busy: false, error });
  }

  /** @param {Job["work"]} work @param {Input} [input] */
  function inTurn(work, input) {
    if (queue.push({ work, input }) === 1) drain();
  }

  /** @param {Input} input */
  const give = (input) => post(`/tasks/${task.id}/input`, input);

  /** Each step that is run opens a new pause, so it is looked up when its turn has come. */
  function stepsPause() {
    const { pause } = latest.current.task;
    if (pause?.kind !== "steps")
      throw new Error(pause ? "Answer the task's question first." : "The task is still busy.");
    return pause;
  }

  return {
    screen,
    active,
    busy,
    error,
    give,
    /**
     * @param {Input} input
     * @param {(text: string) => void} [hold] Takes back text that was typed before the click on its field had landed,
     *   if that field is a secret one and the typing goes on.
     */
    send(input, hold) {
      const waiting = queue.at(-1)?.input;
      if (waiting && merge(waiting, input)) return;
      const isEarly = () => queue.length === 1 && isAtSecretField(latest.current.screen);
      inTurn(() => (hold && "text" in input && isEarly() ? hold(input.text) : give(input)), input);
    },
    /** @param {(screen: ScreenView) => unknown} work Is given the page as the earlier inputs left it. */
    withScreen: (work) => inTurn(() => latest.current.screen && work(latest.current.screen)),
    /**
     * @param {Step[]} steps
     * @param {{before?: (pause: Pause) => unknown, after?: (task?: Task) => unknown}} hooks If they are refused,
     *   `after` is given no task.
     */
    run: (steps, { before, after } = {}) =>
      inTurn(async () => {
        const pause = stepsPause();
        before?.(pause);
        /** @type {Task | undefined} */
        let task;
        try {
          task = await answer(pause, { action: "run", steps }, WAIT);
        } finally {
          after?.(task);
        }
      }),
    /** @param {string} action */
    handBack: (action) => inTurn(() => answer(stepsPause(), { action })),
  };
}
