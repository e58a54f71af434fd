// A draft's parameters: their names, types, and the values that the steps are tried with.

import { cellText } from "../format.js";
import { field, namesOf, options, useAll } from "../forms.js";
import { announce, messageOf } from "../hooks.js";
import { Card } from "../parts.js";
import { html } from "../vendor/preact.js";
import { fromText, storedName } from "../workflows/parameters.js";
import { parametersOf, renameParameter, takenNames, usedNames } from "./draft.js";
import { iconButton } from "./step.js";

const TYPES = ["text", "number", "date", "boolean", "list", "file", "secret"];

/** @template T @param {Record<string, T>} values @param {string} name @param {T | undefined} value */
function withValue(values, name, value) {
  const entries = Object.entries({ ...values, [name]: value }).filter(([, one]) => one !== undefined);
  return /** @type {Record<string, T>} */ (Object.fromEntries(entries));
}

/** @param {{draft: Draft, change: (edit: (draft: Draft) => Draft) => void}} props */
export function Parameters({ draft, change }) {
  const secrets = namesOf(useAll("/secrets"));
  const used = usedNames(draft);

  /** @param {[string, Parameter]} entry */
  function row([name, parameter]) {
    const sample = draft.samples[name];
    const isDefault = parameter.default !== undefined;
    /** @param {Parameter | undefined} next @param {unknown} sample */
    const set = (next, sample) =>
      change((draft) => ({
        ...draft,
        parameters: withValue(parametersOf(draft), name, next),
        samples: withValue(draft.samples, name, sample),
      }));
    /** @param {(value: string) => void} take @returns {(event: On<HTMLInputElement>) => void} */
    const onChange = (take) => (event) => {
      try {
        announce();
        take(event.currentTarget.value);
      } catch (error) {
        announce(messageOf(error));
        event.currentTarget.value = event.currentTarget.defaultValue;
      }
    };
    const rename = onChange((next) => {
      if (!/^\p{L}[\p{L}\p{N}_]*$/u.test(next)) throw new Error("A name has letters, digits and underscores.");
      if (takenNames(draft).includes(next)) throw new Error(`The name ${next} is taken.`);
      change((draft) => renameParameter(draft, name, next));
    });
    const retype = onChange((type) =>
      set({ ...parameter, type, default: undefined }, type === "secret" ? undefined : sample),
    );
    const resample = onChange((text) => {
      const value = text ? fromText(parameter.type, text) : undefined;
      set({ ...parameter, default: isDefault ? value : undefined }, value);
    });
    const restore = onChange((stored) => set({ ...parameter, default: stored ? { stored } : undefined }, undefined));
    const value =
      parameter.type === "secret"
        ? field(
            "Value",
            html`<select onChange=${restore}>
              <option value="">Asked for</option>
              ${options(secrets, storedName(parameter.default), (secret) => `Stored: ${secret}`)}
            </select>`,
          )
        : field(
            "Try with",
            html`<input autocomplete="off" defaultValue=${cellText(sample ?? "")} onChange=${resample} />`,
          );
    const named = html`<input data-parameter=${name} autocomplete="off" defaultValue=${name} onChange=${rename} />`;
    return html`<div class="parameter" role="group" aria-label=${name}>
      ${field("Name", named)}
      ${field("Type", html`<select onChange=${retype}>${options(TYPES, parameter.type)}</select>`)}
      ${value}
      <div class="heading">
        ${
          parameter.type !== "secret" &&
          html`<label class="tick">
            <input type="checkbox" checked=${isDefault} disabled=${sample === undefined && !isDefault}
              onChange=${() => set({ ...parameter, default: isDefault ? undefined : sample }, sample)} />
            Use this value when none is given
          </label>`
        }
        ${!used.includes(name) && iconButton("remove", `Delete the parameter ${name}`, () => set(undefined, undefined))}
      </div>
    </div>`;
  }

  const rows = Object.entries(parametersOf(draft));
  // A row's fields keep what was typed into them, so all are made anew when one comes or goes.
  return rows.length > 0 && html`<${Card} key=${rows.length} title="Parameters">${rows.map(row)}<//>`;
}
