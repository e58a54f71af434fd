// Calls the API with the key of whoever signed in. The key lasts as long as the tab.

const TIMEOUT_MS = 60_000;

/** Holds a reply until the task rests, for less time than a request may take. */
export const WAIT = "wait=30";

export const key = {
  get: () => sessionStorage.getItem("key"),
  /** @param {string} value */
  set(value) {
    sessionStorage.setItem("key", value);
    dispatchEvent(new Event("keychange"));
  },
  /** The drafts go with it. */
  forget() {
    sessionStorage.clear();
    dispatchEvent(new Event("keychange"));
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
  const timer = setTimeout(() => deadline.abort(), TIMEOUT_MS);
  const type = body instanceof Blob ? "application/octet-stream" : "application/json";
  const reply = await fetch(`v1${path}`, {
    method,
    headers: { Authorization: `Bearer ${bearer ?? key.get()}`, "Content-Type": type },
    body: body instanceof Blob ? body : JSON.stringify(body),
    cache: "no-store",
    signal: deadline.signal,
  })
    .catch(() => Promise.reject(new Error("The service cannot be reached.")))
    .finally(() => clearTimeout(timer));
  if (reply.status === 401 && !bearer) key.forget();
  if (!reply.ok) throw new Refusal(reply.status, await reply.json().catch(() => ({})));
  return reply;
}

/** @param {Response} reply */
const parsed = (reply) => (reply.status === 204 ? null : reply.json());

/** @param {string} path */
export const get = (path) => request(path).then(parsed);

/** @param {string} path @param {unknown} body */
export const post = (path, body = {}) => request(path, { method: "POST", body }).then(parsed);

/** @param {string} path @param {unknown} body */
export const put = (path, body) => request(path, { method: "PUT", body }).then(parsed);

/** @param {string} path */
export const remove = (path) => request(path, { method: "DELETE" });

/** @param {string} path */
export const getBlob = async (path) => (await request(path)).blob();

/**
 * For `catch`, where it is no fault that something is not there.
 * @param {unknown} error
 */
export function nullIfMissing(error) {
  if (error instanceof Refusal && error.status === 404) return null;
  throw error;
}

/**
 * A path with those of the parameters that have a value.
 * @param {string} path @param {Record<string, string | number | null | undefined>} parameters
 */
export function withQuery(path, parameters) {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, `${value}`]] : []));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/**
 * The items of every page of a list.
 * @param {string} path @param {string | number} [after]
 */
export async function getAll(path, after) {
  const items = [];
  do {
    const page = await get(withQuery(path, { limit: 1000, after }));
    items.push(...page.items);
    after = page.next;
  } while (after);
  return items;
}

/** @param {WorkflowRef} workflow @returns {Promise<Workflow | null>} */
export const getVersion = ({ name, version }) => get(`/workflows/${name}?version=${version}`).catch(nullIfMissing);

/** @param {Pause} pause @param {object} body @param {string} query @returns {Promise<Task>} */
export const answer = (pause, body, query = "") =>
  post(`/tasks/${pause.task_id}/pauses/${pause.id}/answer?${query}`, body);

/** @param {File} file @returns {Promise<string>} Its id. */
export const upload = async (file) => (await post(withQuery("/files", { name: file.name }), file)).id;

/** @param {string} path @param {string} name */
export async function download(path, name) {
  // A site's file keeps no type of its own, so that it can never open as a page of this origin.
  const href = URL.createObjectURL(new Blob([await getBlob(path)], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}
