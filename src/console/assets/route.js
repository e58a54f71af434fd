// The address after the `#`, such as `#/tasks/ID` or `#/tasks?status=failed`.

/** @typedef {{section: string, id: string, query: Record<string, string>}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [path, query] = location.hash.split("?");
  const [, section = "", id = ""] = path.split("/");
  // An id goes into the paths of requests, so it must not be able to name another.
  const isPlain = /^[\w.-]+$/.test(id) && !/^\.+$/.test(id);
  return { section, id: isPlain ? id : "", query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {string} path */
export const go = (path) => location.assign(`#${path}`);

/**
 * For a change within a view, which the Back button is not to go through.
 * @param {string} path
 */
export const replaceRoute = (path) => location.replace(`#${path}`);
