// Signs in, and shows the view that the address names.

import { get, key, Refusal, request } from "./api.js";
import { BatchPage } from "./batches/batch.js";
import { BatchList } from "./batches/list.js";
import { NewBatch } from "./batches/new.js";
import { Form, field } from "./forms.js";
import { usePoll, useWindowEvent } from "./hooks.js";
import { Inbox } from "./inbox.js";
import { Profiles } from "./profiles.js";
import { currentRoute } from "./route.js";
import { Schedules } from "./schedules.js";
import { Secrets } from "./secrets.js";
import { TaskList } from "./tasks/list.js";
import { NewTask } from "./tasks/new.js";
import { TaskPage } from "./tasks/task.js";
import { html, render, useLayoutEffect, useRef, useState } from "./vendor/preact.js";
import { WorkflowList } from "./workflows/list.js";
import { WorkflowPage } from "./workflows/workflow.js";

const SECTIONS = ["Tasks", "Inbox", "Workflows", "Batches", "Schedules", "Secrets", "Profiles"];

/** By section, with a slash for the page of one thing in it. */
const VIEWS = new Map(
  Object.entries({
    "tasks/": TaskPage,
    new: NewTask,
    inbox: Inbox,
    workflows: WorkflowList,
    "workflows/": WorkflowPage,
    batches: BatchList,
    "batches/": BatchPage,
    "new-batch": NewBatch,
    schedules: Schedules,
    secrets: Secrets,
    profiles: Profiles,
  }),
);

function SignIn() {
  /** @param {import("./forms.js").Submitted} submitted */
  async function signIn({ text }) {
    const bearer = text("key");
    const wrong = new Error("That is not a key of this service.");
    if (!/^[!-~]+$/.test(bearer)) throw wrong;
    await request("/tasks?limit=1", { bearer }).catch((error) => {
      throw error instanceof Refusal && error.status === 401 ? wrong : error;
    });
    key.set(bearer);
  }
  return html`<${Form} submit=${signIn} look="card stack sign-in" focus>
    <h1>Sign in</h1>
    ${field("API key", html`<input name="key" type="password" autocomplete="current-password" required />`)}
    <button class="primary">Sign in</button>
    <p class="faint">It is ERRAND_API_KEY, or the generated key whose file errand serve names as it starts.</p>
  <//>`;
}

/** @param {{section: string}} props */
function Navigation({ section }) {
  const [pauses, recount] = usePoll(
    () => /** @type {Promise<Page<Pause>>} */ (get("/pauses?limit=9")),
    section,
    () => 4000,
  );
  useWindowEvent("pausechange", recount);
  const waiting = pauses?.items.length ? `${pauses.items.length}${pauses.next ? "+" : ""}` : "";
  const links = SECTIONS.map((label) => {
    const name = label.toLowerCase();
    return html`<a href="#/${name}" aria-current=${name === section && "page"}>
      ${label}${name === "inbox" && waiting && html`<span class="count">${waiting}</span>`}
    </a>`;
  });
  return html`<nav aria-label="Sections">${links}<a href="docs">API</a></nav>
    <button class="quiet" onClick=${key.forget}>Sign out</button>`;
}

function App() {
  const [{ section, id, query }, setRoute] = useState(currentRoute);
  const [signedIn, setSignedIn] = useState(Boolean(key.get()));
  const [trouble, setTrouble] = useState("");
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useWindowEvent("hashchange", () => setRoute(currentRoute()));
  useWindowEvent("keychange", () => setSignedIn(Boolean(key.get())));
  useWindowEvent("trouble", ({ detail }) => setTrouble(detail));
  useLayoutEffect(() => {
    setTrouble("");
    if (signedIn) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [section, id, signedIn]);

  const View = signedIn ? (VIEWS.get(id ? `${section}/` : section) ?? TaskList) : SignIn;
  return html`<header class="bar">
      <a class="brand" href="#/tasks"><img src="console/icon.svg" alt="" /><span>Errand</span></a>
      ${signedIn && html`<${Navigation} section=${section || "tasks"} />`}
    </header>
    <div class="trouble" role="alert">
      ${trouble ? html`<p>${trouble}</p><button class="small" onClick=${() => setTrouble("")}>Dismiss</button>` : null}
    </div>
    <main ref=${main} tabindex="-1"><${View} key=${id} id=${id} query=${query} /></main>`;
}

render(html`<${App} />`, /** @type {Element} */ (document.getElementById("app")));
