// Signs in, and shows the view that the address names.

import { get, key, poll, Refusal, request } from "./api.js";
import { composeView } from "./compose.js";
import { field, fill, find, form, h } from "./dom.js";
import { inboxView, tasksView } from "./lists.js";
import { taskView } from "./task.js";

let view = new AbortController();

function signInView() {
  const input = h("input", { type: "password", autocomplete: "current-password", required: true });
  async function signIn() {
    const bearer = input.value.trim();
    const wrong = new Error("That is not a key of this service.");
    if (!/^[!-~]+$/.test(bearer)) throw wrong;
    await request("/tasks?limit=1", { bearer }).catch((error) => {
      throw error instanceof Refusal && error.status === 401 ? wrong : error;
    });
    key.set(bearer);
    show();
  }
  const hint = "It is ERRAND_API_KEY, or the generated key whose file errand serve names as it starts.";
  return h(
    "section",
    { class: "card sign-in" },
    form(
      signIn,
      h("h1", {}, "Sign in"),
      field("API key", input),
      h("button", { class: "primary" }, "Sign in"),
      h("p", { class: "faint" }, hint),
    ),
  );
}

/** @param {AbortSignal} left */
function signedInView(left) {
  const [, name = "tasks", id] = location.hash.split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === `#/${name}` ? "page" : "false");
  }
  const recount = poll(left, async () => {
    const { items, next } = await get("/pauses?limit=9");
    fill(find("#waiting"), items.length > 0 && `${items.length}${next ? "+" : ""}`);
    return 4000;
  });
  addEventListener("pausechange", recount, { signal: left });
  if (name === "inbox") return inboxView(left);
  if (name === "new") return composeView();
  return /^\w+$/.test(id ?? "") ? taskView(left, id) : tasksView(left);
}

function show() {
  view.abort();
  view = new AbortController();
  fill(find("#trouble"));
  find("nav").hidden = !key.get();
  fill(find("main"), key.get() ? signedInView(view.signal) : signInView());
  find(key.get() ? "main" : "main input").focus({ preventScroll: true });
  scrollTo(0, 0);
}

find("#sign-out").addEventListener("click", key.forget);
addEventListener("signout", show);
addEventListener("hashchange", show);
show();
