// Stored secrets, whose values go in and are never shown.

import { put, remove } from "./api.js";
import { Action, checkbox, Form, field, nameInput, secretInput } from "./forms.js";
import { usePages } from "./hooks.js";
import { Card, Heading, listing, nothing, time } from "./parts.js";
import { html } from "./vendor/preact.js";

export function Secrets() {
  const { items, pager, refresh } = usePages("/secrets");
  /** @param {import("./forms.js").Submitted} submitted */
  async function store({ text, data, form }) {
    const hosts = text("hosts").match(/[^\s,]+/g) ?? [];
    await put(`/secrets/${text("name")}`, { [data.has("totp") ? "totp" : "value"]: data.get("value"), hosts });
    form.reset();
    await refresh();
  }
  /** @param {StoredSecret} secret */
  const cells = ({ name, totp, hosts, updated_at }) => [
    html`<strong>${name}</strong>`,
    totp ? "One-time codes" : "Text",
    hosts.join(", "),
    time(updated_at),
    html`<${Action} look="small danger" label="Delete ${name}" run=${() => remove(`/secrets/${name}`).then(refresh)}
      question="Delete ${name}? Schedules and batches that use it can start no more tasks.">Delete<//>`,
  ];
  const empty = nothing("No secrets yet", "Store a password once, and workflows and schedules use it by name.");
  const hosts = html`<input name="hosts" required autocapitalize="off" placeholder="shop.example, *.bank.example" />`;
  return html`<${Heading} title="Secrets" />
    <div class="split">
      <div>${listing(items, ["Name", "Kind", "Typed only on", "Changed", ""], cells, empty)}${pager}</div>
      <${Card} title="Store a secret">
        <${Form} submit=${store}>
          ${field("Name", nameInput(), "A secret of the same name is replaced.")}
          ${field("Value", secretInput({ name: "value", required: true }), "It is never shown again.")}
          ${checkbox("It is the seed of one-time codes", "totp", false)}
          ${field("Hosts", hosts, "The only places where it may be typed.")}
          <div class="buttons"><button class="primary">Store</button></div>
        <//>
      <//>
    </div>`;
}
