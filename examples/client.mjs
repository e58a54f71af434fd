// Submits a task, answers its pauses at the terminal and prints its records. It needs Node 18.
//
//   ERRAND_API_KEY=... node examples/client.mjs examples/order.json

import { readFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

/** @typedef {{id: string, name: string, context: string}} Candidate */
/** @typedef {{message: string, actions: string[], fields?: {name: string, label: string}[], candidates?: Candidate[]}} Pause */

const base = (process.env.ERRAND_URL ?? "http://127.0.0.1:8080").replace(/\/$/, "");
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

/**
 * A GET, or with a body a POST.
 * @param {string} path @param {object} [body]
 */
async function call(path, body) {
  const reply = await fetch(`${base}/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${process.env.ERRAND_API_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/**
 * What is typed shows on the screen, passwords included.
 * @param {string} question @returns {Promise<string>}
 */
async function ask(question) {
  process.stderr.write(question);
  return (await lines.next()).value ?? "";
}

/** @param {Pause} pause */
async function answerTo({ message, actions, fields, candidates }) {
  console.error(message);
  if (fields) {
    const values = [];
    for (const { name, label } of fields) values.push([name, await ask(`${label}: `)]);
    return { action: "provide", values: Object.fromEntries(values) };
  }
  if (candidates) {
    for (const { id, name, context } of candidates) console.error(`  ${id}: ${name} in ${context}`);
    return { action: "choose", candidate: await ask("Which? ") };
  }
  return { action: await ask(`${actions.join(" / ")}? `) };
}

let task = await call("/tasks", JSON.parse(readFileSync(process.argv[2], "utf8")));
const path = `/tasks/${task.id}`;
while (!task.stop) {
  task = task.pause
    ? await call(`${path}/pauses/${task.pause.id}/answer`, await answerTo(task.pause))
    : await call(`${path}?wait=60`);
}
console.log(JSON.stringify((await call(`${path}/records`)).values, null, 2));
console.error(task.stop.message);
process.exit(task.status === "succeeded" ? 0 : 1);
