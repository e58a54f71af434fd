// Prints src/text/locales.txt from the Unicode CLDR data that Node carries: node scripts/locales.mjs

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const PAIRS = LETTERS.flatMap((one) => LETTERS.map((other) => one + other));
/** @type {Intl.DateTimeFormatOptions} */
const PLAIN = { calendar: "gregory", numberingSystem: "latn", timeZone: "UTC" };

/**
 * @param {string} tag
 * @param {Intl.DateTimeFormatOptions} options
 */
function parts(tag, options, month = 10) {
  return new Intl.DateTimeFormat(tag, { ...PLAIN, ...options }).formatToParts(Date.UTC(2026, month, 25));
}

/**
 * A month's names of one word: long and short, alone and beside a day.
 * @param {string} tag
 * @param {number} month
 */
function names(tag, month) {
  const lengths = /** @type {const} */ (["long", "short"]);
  const forms = lengths.flatMap((length) => [
    parts(tag, { month: length }, month),
    parts(tag, { month: length, day: "numeric" }, month),
  ]);
  const words = forms.map((form) => form.find((part) => part.type === "month")?.value.toLowerCase() ?? "");
  const bare = words.map((word) => word.replace(/^de |^d’|\.$/g, ""));
  return [...new Set(bare.filter((word) => /^[\p{L}\p{M}]{2,}$/u.test(word)))].join(" ");
}

/** @param {string} tag */
function conventions(tag) {
  const number = new Intl.NumberFormat(tag, { numberingSystem: "latn" }).formatToParts(0.5);
  /** @param {Intl.DateTimeFormatOptions} options */
  const first = (options) => parts(tag, options).find((part) => ["year", "month", "day"].includes(part.type))?.type;
  const date = parts(tag, { year: "numeric", month: "numeric", day: "numeric" });
  return [
    number.find((part) => part.type === "decimal")?.value,
    first({ year: "numeric", month: "numeric", day: "numeric" }),
    first({ month: "numeric", day: "numeric" }),
    date.flatMap((part) => (part.type === "literal" && part.value.match(/[-./]/)) || [])[0] ?? "/",
  ].join("|");
}

/** @param {string} tag */
const exists = (tag) => new Intl.DateTimeFormat(tag).resolvedOptions().locale === tag;
/** @param {string} tag */
const months = (tag) => Array.from({ length: 12 }, (_, month) => names(tag, month)).join(",");

console.log("# Written by scripts/locales.mjs from Unicode CLDR (© Unicode, Inc., Unicode License v3).");
console.log("# tag | decimal mark | what starts a date | what starts one with no year | date mark | months");
console.log("# A region is listed where it differs from its language.");
for (const language of [...PAIRS, "fil"].filter(exists)) {
  const usual = conventions(language);
  console.log(`${language}|${usual}|${months(language)}`);
  for (const tag of PAIRS.map((region) => `${language}-${region.toUpperCase()}`).filter(exists)) {
    if (conventions(tag) !== usual) console.log(`${tag.toLowerCase()}|${conventions(tag)}|`);
  }
}
