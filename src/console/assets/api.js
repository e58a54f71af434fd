// Calls the API with the key of whoever signed in. The key lasts as long as the tab.

import { fill, find, h } from "./dom.js";

export const key = {
  get: () => sessionStorage.getItem("key"),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem("key", value),
  forget() {
    sessionStorage.removeItem("key");
    dispatchEvent(new Event("signout"));
  },
};

export class Refusal extends Error {
  /** @param {number} status @param {{detail?: string, errors?: {pointer: string, message: string}[]}} problem */
  constructor(status, { detail, errors }) {
    const faults = errors?.map(({ pointer, message }) => (pointer ? `${pointer}: ${message}` : message));
    super(faults?.join("\n") || detail || `The service answered ${status}.`);
    this.status = status;
  }
}

/** @param {string} path @param {{method?: string, body?: unknown, bearer?: string}} options */
export async function request(path, { method = "GET", body, bearer } = {}) {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), 30_000);
  const reply = await fetch(`v1${path}`, {
    method,
    headers: { Authorization: `Bearer ${bearer ?? key.get()}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    cache: "no-store",
    signal: deadline.signal,
  }).catch(() => Promise.reject(new Error("The service cannot be reached.")));
  if (reply.status === 401 && !bearer) key.forget();
  if (!reply.ok) throw new Refusal(reply.status, await reply.json().catch(() => ({})));
  return reply;
}

/** @param {string} path */
export const get = async (path) => (await request(path)).json();

/** @param {string} path @param {unknown} body */
export const post = (path, body = {}) => request(path, { method: "POST", body });

/**
 * An address for a reply's bytes, which a plain link could not fetch without the key.
 * @param {string} path
 */
export const blobUrl = async (path) => URL.createObjectURL(await (await request(path)).blob());

/** @param {string} path @param {string} name */
export async function download(path, name) {
  const bytes = await (await request(path)).blob();
  // A site's file keeps no type of its own, so that it can never open as a page of this origin.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Runs `refresh` until the view is left, resting after each run for as many milliseconds as it returns.
 * @param {AbortSignal} left @param {() => Promise<number>} refresh
 * @returns {() => void} Cuts the rest short.
 */
export function poll(left, refresh) {
  let wake = () => {};
  let failed = false;
  async function loop() {
    while (!left.aborted) {
      const woken = new Promise((resolve) => {
        wake = () => resolve(null);
      });
      let rest = 2000;
      try {
        if (!document.hidden) rest = await refresh();
        if (failed) fill(find("#trouble"));
        failed = false;
      } catch (error) {
        failed = true;
        if (!left.aborted) fill(find("#trouble"), `${/** @type {Error} */ (error).message} Trying again…`);
      }
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, rest))]);
    }
  }
  document.addEventListener("visibilitychange", () => wake(), { signal: left });
  loop();
  return () => wake();
}
