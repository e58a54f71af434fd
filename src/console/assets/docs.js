// Shows the service's own OpenAPI document.

import { fill, find, h, json, table } from "./dom.js";
import { words } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Descriptions use only Markdown's backticks.
 * @param {string} text
 */
const prose = (text = "") => text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

/** @param {string | undefined} text */
const paragraphs = (text) => (text ? text.split("\n\n").map((paragraph) => h("p", {}, prose(paragraph))) : []);

/** @param {Child[][]} parts @param {string} between */
const joined = (parts, between) => parts.flatMap((part, place) => (place ? [between, ...part] : part));

/**
 * A schema in a few words, with links to those that it names.
 * @param {Schema} schema @returns {Child[]}
 */
function typeOf(schema) {
  const name = schema.$ref?.split("/").pop();
  const choices = schema.oneOf ?? schema.anyOf;
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (name) return [h("a", { href: `#${name}` }, name)];
  if (choices) return joined(choices.map(typeOf), " or ");
  if (schema.allOf) return joined(schema.allOf.map(typeOf), " with ");
  if (values)
    return joined(
      values.map((value) => [h("code", {}, JSON.stringify(value))]),
      " ",
    );
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, inner]) => [`${key}: `, ...typeOf(inner)]);
    return ["{", ...joined(fields, ", "), "}"];
  }
  const each = schema.additionalProperties;
  if (typeof each === "object" && Object.keys(each).length) return ["map of ", ...typeOf(each)];
  return [[schema.type ?? "any"].flat().join(" or ")];
}

/** @param {string} name @param {boolean | undefined} required @param {Schema} schema @param {string} [description] */
function row(
  name,
  required,
  schema,
  description = schema.description ?? schema.oneOf?.find((inner) => inner.$ref && inner.description)?.description,
) {
  const initial = schema.default ?? null;
  return [
    h("span", {}, h("code", {}, name), required && h("span", { class: "required" }, " required")),
    h("span", {}, typeOf(schema)),
    h("span", {}, prose(description), typeof initial !== "object" && ` Default: ${initial}.`),
  ];
}

/** @param {Schema} schema @returns {Child[]} */
function explained(schema) {
  const choices = schema.oneOf ?? schema.anyOf;
  const fields = Object.entries(schema.properties ?? {});
  /** @type {Child[]} */
  let shape = [h("p", {}, typeOf(schema))];
  if (schema.allOf) shape = schema.allOf.flatMap(explained);
  else if (choices)
    shape = [
      h("p", { class: "faint" }, "One of:"),
      ...choices.map((one) => h("div", { class: "one" }, explained(one))),
    ];
  else if (fields.length) {
    shape = [
      table(
        ["Field", "Type", "Meaning"],
        fields.map(([name, inner]) => row(name, schema.required?.includes(name), inner)),
      ),
    ];
  }
  const examples = schema.examples ?? (schema.example ? [schema.example] : []);
  return [...paragraphs(schema.description), ...shape, ...examples.map(json)];
}

/** @param {Payload} payload */
function body({ content = {} }) {
  const forms = Object.entries(content).map(([type, { schema }]) =>
    schema && type.endsWith("json") ? typeOf(schema) : [type],
  );
  return h("span", {}, joined(forms, " or "));
}

/** @param {{method: string, path: string, operation: Operation}} route */
function routeCard({ method, path, operation }) {
  const { summary, description, parameters = [], requestBody, responses } = operation;
  const given = parameters.map((one) => row(one.name, one.required, one.schema, one.description));
  const replies = Object.entries(responses).map(([status, reply]) => [
    status,
    body(reply),
    h("span", {}, prose(reply.description)),
  ]);
  const examples = Object.values(requestBody?.content ?? {}).flatMap(({ example }) => (example ? [json(example)] : []));
  const title = [
    h("span", { class: `method ${method}` }, method.toUpperCase()),
    h("code", {}, path),
    h("span", { class: "faint" }, prose(summary)),
  ];
  return h(
    "details",
    { class: "card route" },
    h("summary", {}, title),
    h(
      "div",
      { class: "stack" },
      paragraphs(description),
      given.length > 0 && table(["Parameter", "Type", "Meaning"], given),
      requestBody && h("p", {}, "Body: ", body(requestBody)),
      examples,
      table(["Status", "Body", "Meaning"], replies),
    ),
  );
}

/** @param {OpenApi} spec */
function show({ info, paths, components }) {
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      method,
      path,
      operation,
      tag: operation.tags?.[0] ?? "other",
    })),
  );
  const tags = [...new Set(routes.map(({ tag }) => tag))];
  const schemas = Object.entries(components.schemas).sort(([a], [b]) => a.localeCompare(b));
  const contents = h(
    "nav",
    { class: "contents", "aria-label": "Contents" },
    h("strong", {}, "Routes"),
    tags.map((tag) => h("a", { href: `#routes-${tag}` }, words(tag))),
    h("strong", {}, "Schemas"),
    schemas.map(([name]) => h("a", { href: `#${name}` }, name)),
  );
  const article = h(
    "article",
    { class: "stack" },
    h("h1", {}, `${info.title} ${info.version}`),
    paragraphs(info.description),
    tags.flatMap((tag) => [
      h("h2", { id: `routes-${tag}` }, words(tag)),
      ...routes.filter((route) => route.tag === tag).map(routeCard),
    ]),
    h("h2", {}, "Schemas"),
    schemas.map(([name, schema]) =>
      h("section", { class: "card stack", id: name }, h("h3", {}, name), explained(schema)),
    ),
  );
  fill(find("main"), contents, article);
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

fetch("openapi.json")
  .then((reply) => reply.json())
  .then(show, () => fill(find("main"), h("p", { class: "error" }, "The API's description could not be loaded.")));
