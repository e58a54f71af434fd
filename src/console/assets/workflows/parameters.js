// A field for each of a workflow's parameters, and the values that they hold.

import { upload } from "../api.js";
import { cellText } from "../format.js";
import { field, namesOf, options, parseJson, secretInput, useAll } from "../forms.js";
import { html, useState } from "../vendor/preact.js";

/** @param {unknown} secret @returns {string | undefined} */
export const storedName = (secret) => Object(secret).stored;

/** @param {{name: string, initial: unknown, required: boolean, storedOnly?: boolean}} props */
function SecretControl({ name, initial, required, storedOnly }) {
  const [stored, setStored] = useState(storedName(initial) ?? "");
  /** @param {On<HTMLSelectElement>} event */
  const onChange = (event) => setStored(event.currentTarget.value);
  const typed = secretInput({ name: `value:${name}`, required, "aria-label": `The value of ${name}` });
  return html`<select name="stored:${name}" required=${required && storedOnly} onChange=${onChange}>
      <option value="">${storedOnly ? "Choose a stored secret" : "Type it here"}</option>
      ${options(namesOf(useAll("/secrets")), stored, (secret) => `Stored: ${secret}`)}
    </select>
    ${!stored && !storedOnly && typed}`;
}

/** @param {unknown} value */
function asText(value) {
  const isLines = Array.isArray(value) && value.every((item) => typeof item === "string" && !item.includes("\n"));
  return isLines ? value.join("\n") : cellText(value ?? "");
}

/** @param {string} type @param {{name: string, required: boolean}} attributes @param {unknown} initial */
function control(type, attributes, initial) {
  const text = asText(initial);
  switch (type) {
    case "boolean":
      return html`<select ...${attributes}>
        ${options(["", "true", "false"], text, (value) => ({ true: "Yes", false: "No" })[value] ?? "")}
      </select>`;
    case "list":
      return html`<textarea rows="3" placeholder="One a line, or JSON" defaultValue=${text} ...${attributes} />`;
    case "file":
      return html`<input type="file" ...${attributes} required=${attributes.required && !text} />`;
    default:
      // A number stays text, so that it is typed as it was written.
      return html`<input type=${type === "date" ? "date" : "text"} inputmode=${type === "number" && "decimal"}
        autocomplete="off" defaultValue=${text} ...${attributes} />`;
  }
}

/**
 * @param {object} props
 * @param {Record<string, Parameter>} props.parameters
 * @param {Partial<Values>} [props.values] What they hold at first, in place of their defaults.
 * @param {boolean} [props.optional] Whether those with no default may be left empty too.
 * @param {boolean} [props.storedOnly] Whether secrets can only be named.
 */
export function ParameterFields({ parameters, values, optional, storedOnly }) {
  return Object.entries(parameters).map(([name, parameter]) => {
    const required = !optional && !("default" in parameter);
    const initial = values?.inputs?.[name] ?? values?.secrets?.[name] ?? parameter.default;
    const input =
      parameter.type === "secret"
        ? html`<${SecretControl} name=${name} initial=${initial} required=${required} storedOnly=${storedOnly} />`
        : control(parameter.type, { name: `value:${name}`, required }, initial);
    return field(name, input, parameter.description);
  });
}

/**
 * The value that a field's text stands for. The service reads a number from text itself.
 * @param {string} type @param {string} text
 */
export function fromText(type, text) {
  if (type === "boolean" && ["true", "false"].includes(text)) return text === "true";
  if (type !== "list") return text;
  return text.trim().startsWith("[") ? parseJson(text, "The list") : text.split(/\r?\n/).filter(Boolean);
}

/**
 * Stores the files among them. An empty field gives no value, so that its default holds.
 * @param {FormData} data @param {Record<string, Parameter>} parameters
 * @param {Partial<Values>} [earlier] Has the files that were not chosen anew.
 */
export async function readValues(data, parameters, earlier) {
  /** @type {Values} */
  const { inputs, secrets } = { inputs: {}, secrets: {} };
  for (const [name, { type }] of Object.entries(parameters)) {
    const [stored, value] = [data.get(`stored:${name}`), data.get(`value:${name}`)];
    if (stored) secrets[name] = { stored };
    else if (value instanceof File) inputs[name] = value.name ? await upload(value) : earlier?.inputs?.[name];
    else if (value) (type === "secret" ? secrets : inputs)[name] = fromText(type, value);
  }
  return { inputs, secrets };
}
