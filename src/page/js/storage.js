// Carries an origin's web storage and IndexedDB out of one browser and into another, in Playwright's format.

/** The most characters of IndexedDB that are kept for an origin. More is a cache, and is read for every checkpoint. */
const MAX_DATABASE_CHARS = 4_000_000;
/** Deeper values would not be read back as JSON. */
const MAX_VALUE_DEPTH = 24;
/** A page can hold its database in a transaction for good. */
const DATABASE_TIMEOUT_MS = 1000;

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
const ARRAY_TYPES = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** Sandboxed and blank documents have no storage, and say so by throwing. */
async function readStorage() {
  /** @param {Storage} storage */
  const read = (storage) =>
    Object.keys(storage)
      .sort()
      .map((name) => ({ name, value: storage.getItem(name) ?? "" }));
  try {
    const late = new Promise((resolve) => setTimeout(resolve, DATABASE_TIMEOUT_MS, null));
    const databases = await Promise.race([readDatabases().catch(() => null), late]);
    return { origin: self.origin, local: read(localStorage), session: read(sessionStorage), databases };
  } catch {
    return null;
  }
}

/** @param {Record<"local" | "session", {name: string, value: string}[]> & {databases: StoredDatabase[] | null}} stored */
async function writeStorage({ local, session, databases }) {
  for (const { name, value } of local) localStorage.setItem(name, value);
  for (const { name, value } of session) sessionStorage.setItem(name, value);
  // One that cannot be made is left for the site to make anew.
  await Promise.allSettled((databases ?? []).map(writeDatabase));
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A part of a database is worse than none, so each is kept whole or not at all. Logins are small, and go first. */
async function readDatabases() {
  const all = await Promise.all((await indexedDB.databases()).map(({ name }) => readDatabase(name ?? "")));
  let room = MAX_DATABASE_CHARS;
  return all
    .sort((a, b) => a.size - b.size)
    .filter(({ size }) => {
      room -= size;
      return room >= 0;
    })
    .map(({ database }) => database);
}

/** @param {string} name */
async function readDatabase(name) {
  const opening = indexedDB.open(name);
  // It has been deleted since it was listed, and must not be made again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const connection = await resultOf(opening);
  const names = [...connection.objectStoreNames];
  const transaction = names.length ? connection.transaction(names) : null;
  // Closing waits for the transaction, after which the page is free to upgrade.
  connection.close();
  const spent = { size: 0 };
  const stores = transaction
    ? await Promise.all(names.map((one) => readStore(transaction.objectStore(one), spent)))
    : [];
  return { database: { name, version: connection.version, stores }, size: spent.size };
}

/** @param {string | string[] | null} path */
const storedPath = (path) => (Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined });

/**
 * @param {IDBObjectStore} store
 * @param {{size: number}} spent
 * @returns {Promise<StoredStore>}
 */
async function readStore(store, spent) {
  const BATCH = 200;
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, multiEntry, unique } = store.index(name);
    return { name, ...storedPath(keyPath), multiEntry, unique };
  });
  const records = [];
  /** @type {IDBKeyRange | null} */
  let range = null;
  while (spent.size <= MAX_DATABASE_CHARS) {
    /** @type {[IDBValidKey[], unknown[]]} */
    const [keys, values] = await Promise.all([
      resultOf(store.getAllKeys(range, BATCH)),
      resultOf(store.getAll(range, BATCH)),
    ]);
    for (const [at, key] of keys.entries()) {
      try {
        const keyEncoded = store.keyPath === null ? encodeValue(key, 0, spent) : undefined;
        records.push({ keyEncoded, valueEncoded: encodeValue(values[at], 0, spent) });
      } catch {
        // A file, or a key that the browser will not give up, stays behind.
      }
    }
    if (keys.length < BATCH) break;
    range = IDBKeyRange.lowerBound(keys.at(-1), true);
  }
  return { name: store.name, autoIncrement: store.autoIncrement, ...storedPath(store.keyPath), indexes, records };
}

/** @param {StoredDatabase} stored */
async function writeDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
      const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes ?? [])
        store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      for (const record of records ?? []) {
        const key = record.key ?? decodeValue(record.keyEncoded, new Map());
        store.put("value" in record ? record.value : decodeValue(record.valueEncoded, new Map()), key);
      }
    }
  };
  (await resultOf(opening)).close();
}

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

/**
 * Throws for what JSON cannot stand for. Maps and sets are our own addition to the format.
 * @param {unknown} value
 * @param {number} depth
 * @param {{size: number}} spent
 * @returns {EncodedValue}
 */
function encodeValue(value, depth, spent) {
  const OVERHEAD = 16;
  const isBinary = value instanceof ArrayBuffer || ArrayBuffer.isView(value);
  spent.size += OVERHEAD + (typeof value === "string" ? value.length : isBinary ? value.byteLength : 0);
  if (depth > MAX_VALUE_DEPTH || spent.size > MAX_DATABASE_CHARS) throw new RangeError("too large");
  /** @param {unknown} part */
  const inner = (part) => encodeValue(part, depth + 1, spent);
  if (Object.is(value, -0)) return { v: "-0" };
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (typeof value === "bigint") return { bi: String(value) };
  if (value === null || typeof value !== "object") return { v: String(value) };
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (Array.isArray(value)) return { a: Array.from(value, inner) };
  if (value instanceof Map) return { m: [...value].map((pair) => pair.map(inner)) };
  if (value instanceof Set) return { s: [...value].map(inner) };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  const k = Object.entries(ARRAY_TYPES).find(([, type]) => value instanceof type)?.[0];
  if (k && ArrayBuffer.isView(value))
    return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
  if (Object.prototype.toString.call(value) !== "[object Object]") throw new TypeError("not data");
  return { o: Object.entries(value).map(([k, part]) => ({ k, v: inner(part) })) };
}

/**
 * @param {EncodedValue} encoded
 * @param {Map<number | undefined, unknown>} seen Playwright numbers its objects, and names a repeat by its number
 * @returns {any}
 */
function decodeValue(encoded, seen) {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  /** @param {EncodedValue} part */
  const inner = (part) => decodeValue(part, seen);
  const { v, bi, d, r, a, m, s, ab, ta, o, id, ref } = encoded;
  if (ref !== undefined) return seen.get(ref);
  if (v !== undefined) return v === "null" ? null : v === "undefined" ? undefined : Number(v);
  if (bi !== undefined) return BigInt(bi);
  if (d !== undefined) return new Date(d ?? Number.NaN);
  if (r) return new RegExp(r.p, r.f);
  if (m) return new Map(m.map(([key, part]) => [inner(key), inner(part)]));
  if (s) return new Set(s.map(inner));
  if (ab) return fromBase64(ab.b);
  if (ta) return new (ARRAY_TYPES[ta.k] ?? Uint8Array)(fromBase64(ta.b));
  const whole = a ? [] : Object.create(null);
  seen.set(id, whole);
  for (const part of a ?? []) whole.push(inner(part));
  for (const field of o ?? []) whole[field.k] = inner(field.v);
  return whole;
}
