// Every open pause.

import { titleOf } from "./format.js";
import { usePages } from "./hooks.js";
import { Card, Heading, nothing } from "./parts.js";
import { expiry, PausePanel } from "./pause.js";
import { stepsPauseTitle } from "./tasks/mend.js";
import { html } from "./vendor/preact.js";

export function Inbox() {
  const { items, pager, refresh } = usePages("/tasks", { status: "needs_human" });
  /** @param {Task} task */
  function card(task) {
    const [{ pause }, href] = [task, `#/tasks/${task.id}`];
    const link = html`<a href=${href}>${titleOf(task)}</a>`;
    if (pause?.kind !== "steps") {
      return pause && html`<${PausePanel} key=${pause.id} pause=${pause} answered=${refresh}>${link}<//>`;
    }
    return html`<${Card} key=${pause.id} title=${stepsPauseTitle(pause)} tone="needs_human" aside=${expiry(pause)}>
      ${link}
      <p>${pause.message}</p>
      <div class="buttons"><a class="button primary" href=${href}>Go to its page</a></div>
    <//>`;
  }
  return html`<${Heading} title="Inbox" />
    ${
      items?.length === 0 &&
      nothing("Nothing needs you", "Approvals, sign-ins and questions from tasks will show here.")
    }
    <div class="inbox">${items?.map(card)}</div>
    ${pager}`;
}
