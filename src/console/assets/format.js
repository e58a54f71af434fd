// How values are put into words.

export const STATUSES = ["queued", "running", "needs_human", "succeeded", "stopped", "failed", "cancelled"];

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * `needs_human` becomes "Needs human".
 * @param {string} name
 */
export const words = (name) => capitalized(name.replaceAll("_", " "));

/** @param {string} status */
export const statusName = (status) => (status === "needs_human" ? "Needs you" : words(status));

/** @param {string} url */
export const shortUrl = (url) => url.replace(/^https?:\/\/|\/$/g, "");

/** @param {Task} task */
export const titleOf = (task) => task.name ?? task.workflow?.name ?? task.goal ?? shortUrl(task.url);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {unknown} value */
export const cellText = (value) => (typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "–"));

/** @param {Amount} amount */
export const money = ({ value, currency }) =>
  `${currency}${/\p{L}$/u.test(currency) ? " " : ""}${value.toLocaleString("en", { minimumFractionDigits: 2 })}`;

/** @param {Control} control */
export const controlName = ({ role, name }) => (name ? `${role} “${name}”` : role);

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

/** @param {number} probability */
export const percent = (probability) => `${Math.round(probability * 100)}%`;

const relative = new Intl.RelativeTimeFormat("en");

/**
 * Such as "3 minutes ago" or "in 1 day".
 * @param {string} moment
 */
export function fromNow(moment) {
  const minutes = Math.round((Date.parse(moment) - Date.now()) / 60_000);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return relative.format(minutes, "minute");
  const hours = Math.round(minutes / 60);
  return Math.abs(hours) < 48 ? relative.format(hours, "hour") : relative.format(Math.round(hours / 24), "day");
}
