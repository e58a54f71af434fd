// Saved logins.

import { put, remove } from "./api.js";
import { shortUrl } from "./format.js";
import { Action, DropZone, Form, field, nameInput, parseJson } from "./forms.js";
import { usePages } from "./hooks.js";
import { Card, Heading, listing, nothing, time } from "./parts.js";
import { html, useState } from "./vendor/preact.js";

export function Profiles() {
  const { items, pager, refresh } = usePages("/profiles");
  // Each import is followed by a new form.
  const [imported, setImported] = useState(0);
  /** @param {import("./forms.js").Submitted} submitted */
  async function store({ text, data }) {
    const state = parseJson(await /** @type {File} */ (data.get("file")).text(), "The file");
    await put(`/profiles/${text("name")}`, state);
    setImported(imported + 1);
    await refresh();
  }
  /** @param {Profile} profile */
  const cells = ({ name, cookies, domains, origins, updated_at }) => [
    html`<strong>${name}</strong>`,
    [...new Set([...domains, ...origins.map(shortUrl)])].join(", "),
    cookies,
    time(updated_at),
    html`<${Action} look="small danger" label="Delete ${name}" run=${() => remove(`/profiles/${name}`).then(refresh)}
      question="Delete ${name}? Tasks that use it will have to sign in again.">Delete<//>`,
  ];
  const empty = nothing("No profiles yet", html`<a href="#/new">Start a task</a> that names one, and sign in there.`);
  return html`<${Heading} title="Profiles" />
    <div class="split">
      <div>${listing(items, ["Name", "Sites", "Cookies", "Changed", ""], cells, empty)}${pager}</div>
      <${Card} title="Import a login">
        <${Form} key=${imported} submit=${store}>
          ${field("Name", nameInput(), "A profile of the same name is replaced.")}
          <${DropZone} label="Drop a JSON file here" accept=".json" />
          <p class="faint">Playwright's storage state, or the cookies that a browser extension exports.</p>
          <div class="buttons"><button class="primary">Import</button></div>
        <//>
      <//>
    </div>`;
}
