// Keeps what a view shows in step with the service.

import { get, withQuery } from "./api.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "./vendor/preact.js";

const REST_MS = 2000;

/** A rest for what hardly changes. It is still loaded again when the tab comes back. */
export const SELDOM = 600_000;

/**
 * Shows a fault above every view, or with no message takes it away.
 * @param {string} message
 */
export const announce = (message = "") => dispatchEvent(new CustomEvent("trouble", { detail: message }));

/** @param {unknown} error */
export const messageOf = (error) => /** @type {Error} */ (error).message;

/** @param {string} type @param {(event: CustomEvent) => unknown} listener */
export function useWindowEvent(type, listener) {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    /** @param {Event} event */
    const listen = (event) => latest.current(/** @type {CustomEvent} */ (event));
    addEventListener(type, listen);
    return () => removeEventListener(type, listen);
  }, [type]);
}

/**
 * For work that outlasts the render that began it.
 * @template T @param {T} value
 */
export function useLatest(value) {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

/**
 * Calls `load` again and again while the tab is visible, and afresh when `key` changes.
 * @template T
 * @param {(previous: T | undefined) => Promise<T>} load
 * @param {unknown} key
 * @param {(loaded: T) => number} rest How many milliseconds to wait before the next.
 * @returns {[T | undefined, () => Promise<void>]} The last result, and a way to wait for a newer one.
 */
export function usePoll(load, key = "", rest = () => REST_MS) {
  const [loaded, setLoaded] = useState(/** @type {T | undefined} */ (undefined));
  const latest = useLatest({ load, rest, loaded });
  const loop = useMemo(() => ({ wake() {}, waiting: /** @type {(() => void)[]} */ ([]) }), []);

  useLayoutEffect(() => {
    let [left, failed] = [false, false];
    async function once() {
      try {
        const result = await latest.current.load(latest.current.loaded);
        if (left) return 0;
        setLoaded(() => result);
        if (failed) announce();
        failed = false;
        return latest.current.rest(result);
      } catch (error) {
        if (!left) announce(`${messageOf(error)} Trying again…`);
        failed = true;
        return REST_MS;
      }
    }
    async function repeat() {
      while (!left) {
        const woken = new Promise((resolve) => Object.assign(loop, { wake: resolve }));
        const served = loop.waiting.splice(0);
        const ms = document.hidden && !served.length ? SELDOM : await once();
        if (left) {
          // What they waited for was thrown away, so the next key's loop serves them.
          loop.waiting.push(...served);
          return served.length && loop.wake();
        }
        // After the render, so that whoever waited sees the result.
        for (const resolve of served) setTimeout(resolve);
        await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, ms))]);
      }
    }
    repeat();
    return () => {
      left = true;
      if (failed) announce();
      loop.wake();
    };
  }, [key]);

  useWindowEvent("visibilitychange", () => loop.wake());
  /** @returns {Promise<void>} */
  const refresh = () =>
    new Promise((resolve) => {
      loop.waiting.push(resolve);
      loop.wake();
    });
  return [loaded, refresh];
}

/**
 * One page of a list, kept fresh, with buttons to the pages beside it.
 * @template Item
 * @param {string} path @param {Record<string, string | number>} query
 * @returns {{items: Item[] | undefined, pager: View, refresh: () => Promise<void>}}
 */
export function usePages(path, query = {}) {
  const list = withQuery(path, query);
  // The cursor of each page after the first, up to the one shown.
  const [turned, setTurned] = useState({ list, cursors: /** @type {string[]} */ ([]) });
  const cursors = turned.list === list ? turned.cursors : [];
  const address = withQuery(path, { limit: 25, ...query, after: cursors.at(-1) });
  const [page, refresh] = usePoll(() => /** @type {Promise<Page<Item>>} */ (get(address)), address);
  const next = page?.next;
  /** @param {string} label @param {string[]} cursors */
  const turn = (label, cursors) => html`<button onClick=${() => setTurned({ list, cursors })}>${label}</button>`;
  const pager = html`<div class="pager">
    ${cursors.length > 0 && turn("Previous", cursors.slice(0, -1))}${next && turn("Next", [...cursors, next])}
  </div>`;
  return { items: page?.items, pager, refresh };
}

/**
 * An address for a picture, which an `img` could not fetch itself without the key.
 * @param {Blob | null | undefined} blob
 */
export function useObjectUrl(blob) {
  const url = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useLayoutEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}

/** Runs work that a press began, once at a time. */
export function useBusy() {
  const [busy, setBusy] = useState(false);
  /** @param {() => unknown} work @param {(message: string) => unknown} show Is given why it failed, or nothing. */
  async function attempt(work, show) {
    if (busy) return;
    setBusy(true);
    show("");
    try {
      await work();
    } catch (error) {
      show(messageOf(error));
    }
    setBusy(false);
  }
  return { busy, attempt };
}
