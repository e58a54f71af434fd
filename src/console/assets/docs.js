// Shows the service's own OpenAPI document.

import { words } from "./format.js";
import { json, table } from "./parts.js";
import { html, render } from "./vendor/preact.js";

/**
 * Descriptions use only Markdown's backticks.
 * @param {string} text
 */
const prose = (text = "") => text.split("`").map((part, place) => (place % 2 ? html`<code>${part}</code>` : part));

/** @param {string | undefined} text */
const paragraphs = (text) => (text ? text.split("\n\n").map((paragraph) => html`<p>${prose(paragraph)}</p>`) : []);

/** @param {View[][]} parts @param {string} between */
const joined = (parts, between) => parts.flatMap((part, place) => (place ? [between, ...part] : part));

/**
 * A schema in a few words, with links to those that it names.
 * @param {Schema} schema @returns {View[]}
 */
function typeOf(schema) {
  const name = schema.$ref?.split("/").pop();
  const choices = schema.oneOf ?? schema.anyOf;
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (name) return [html`<a href="#${name}">${name}</a>`];
  if (choices) return joined(choices.map(typeOf), " or ");
  if (schema.allOf) return joined(schema.allOf.map(typeOf), " with ");
  if (values)
    return joined(
      values.map((value) => [html`<code>${JSON.stringify(value)}</code>`]),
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
    html`<code>${name}</code>${required && html`<span class="required"> required</span>`}`,
    typeOf(schema),
    [prose(description), typeof initial !== "object" && ` Default: ${initial}.`],
  ];
}

/** @param {Schema} schema @returns {View[]} */
function explained(schema) {
  const choices = schema.oneOf ?? schema.anyOf;
  const fields = Object.entries(schema.properties ?? {});
  /** @type {View[]} */
  let shape = [html`<p>${typeOf(schema)}</p>`];
  if (schema.allOf) shape = schema.allOf.flatMap(explained);
  else if (choices)
    shape = [
      html`<p class="faint">One of:</p>`,
      ...choices.map((one) => html`<div class="one">${explained(one)}</div>`),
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
  return joined(forms, " or ");
}

/** @param {{method: string, path: string, operation: Operation}} route */
function routeCard({ method, path, operation }) {
  const { summary, description, parameters = [], requestBody, responses } = operation;
  const given = parameters.map((one) => row(one.name, one.required, one.schema, one.description));
  const replies = Object.entries(responses).map(([status, reply]) => [status, body(reply), prose(reply.description)]);
  const examples = Object.values(requestBody?.content ?? {}).flatMap(({ example }) => (example ? [json(example)] : []));
  return html`<details class="card route">
    <summary>
      <span class="method ${method}">${method.toUpperCase()}</span><code>${path}</code>
      <span class="faint">${prose(summary)}</span>
    </summary>
    <div class="stack">
      ${paragraphs(description)}
      ${given.length > 0 && table(["Parameter", "Type", "Meaning"], given)}
      ${requestBody && html`<p>Body: ${body(requestBody)}</p>`}
      ${examples}
      ${table(["Status", "Body", "Meaning"], replies)}
    </div>
  </details>`;
}

/** @param {OpenApi} spec */
function reference({ info, paths, components }) {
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
  const sections = tags.map(
    (tag) =>
      html`<h2 id="routes-${tag}">${words(tag)}</h2>${routes.filter((route) => route.tag === tag).map(routeCard)}`,
  );
  const cards = schemas.map(
    ([name, schema]) => html`<section class="card stack" id=${name}><h3>${name}</h3>${explained(schema)}</section>`,
  );
  return html`<nav class="contents" aria-label="Contents">
      <strong>Routes</strong>${tags.map((tag) => html`<a href="#routes-${tag}">${words(tag)}</a>`)}
      <strong>Schemas</strong>${schemas.map(([name]) => html`<a href="#${name}">${name}</a>`)}
    </nav>
    <article class="stack">
      <h1>${info.title} ${info.version}</h1>
      ${paragraphs(info.description)}
      ${sections}
      <h2>Schemas</h2>
      ${cards}
    </article>`;
}

const view = await fetch("openapi.json")
  .then((reply) => reply.json())
  .then(reference, () => html`<p class="error">The API's description could not be loaded.</p>`);
render(view, /** @type {Element} */ (document.querySelector("main")));
document.getElementById(location.hash.slice(1))?.scrollIntoView();
