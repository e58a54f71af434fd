// The field in which a batch or a schedule names its workflow.

import { getVersion } from "../api.js";
import { field, namesOf, options, useAll } from "../forms.js";
import { SELDOM, usePoll } from "../hooks.js";
import { html, useState } from "../vendor/preact.js";

/** @param {string} first `name` or `name@3`, to begin with. */
export function useWorkflowChoice(first = "") {
  /** @type {Workflow[] | undefined} */
  const latest = useAll("/workflows");
  const [chosen, choose] = useState(first);
  const [name, version] = first.split("@");
  const [pinned] = usePoll(
    async () => (version ? getVersion({ name: encodeURIComponent(name), version: Number(version) }) : null),
    first,
    () => SELDOM,
  );
  const references = [...(pinned ? [first] : []), ...namesOf(latest)];
  const reference = references.includes(chosen) ? chosen : references[0];
  /** @param {On<HTMLSelectElement>} event */
  const onChange = (event) => choose(event.currentTarget.value);
  const hint = latest?.length === 0 && html`There is none yet. <a href="#/new">Record one</a>.`;
  return {
    reference,
    workflow: latest?.find(({ name }) => name === reference) ?? pinned,
    field: field(
      "Workflow",
      html`<select required onChange=${onChange}>${options(references, reference)}</select>`,
      hint,
    ),
  };
}
