// The demo shop. The basket lives in the browser, and only an order reaches the server.

/** @typedef {{name: string, pence: number, rating: number, colour: string, tag?: string}} Product */

/** @type {Product[]} */
const PRODUCTS = [
  { name: "Velvet oat milk", pence: 120, rating: 3.6, colour: "#8d6fc0", tag: "Sponsored" },
  { name: "Barista oat milk", pence: 210, rating: 4.8, colour: "#3f6f8f" },
  { name: "Plain oat milk", pence: 145, rating: 4.4, colour: "#d9a441" },
  { name: "Organic oat milk", pence: 195, rating: 4.6, colour: "#5c9367" },
  { name: "Filter coffee", pence: 540, rating: 4.7, colour: "#7a5240" },
  { name: "Breakfast tea", pence: 280, rating: 4.5, colour: "#bd5145" },
  { name: "Rye flour", pence: 230, rating: 4.2, colour: "#a39274" },
  { name: "Pressed apple juice", pence: 260, rating: 4.3, colour: "#9bb043" },
];

/** @type {number[]} Places in PRODUCTS. */
const basket = JSON.parse(localStorage.getItem("basket") ?? "[]");
const query = new URLSearchParams(location.search);

/** @param {number} pence */
const pounds = (pence) => `£${(pence / 100).toFixed(2)}`;

/** @param {string} selector @param {ParentNode} root */
const find = (selector, root = document) => /** @type {HTMLElement} */ (root.querySelector(selector));

/**
 * A copy of a template, with texts put into its `data-text` places.
 * @param {string} id @param {object} texts
 */
function copy(id, texts = {}) {
  const content = document.importNode(/** @type {HTMLTemplateElement} */ (find(`#${id}`)).content, true);
  for (const [name, text] of Object.entries(texts)) find(`[data-text=${name}]`, content).textContent = text;
  return content;
}

/** @param {string} id @param {object} [texts] */
const show = (id, texts) => find("main").replaceChildren(copy(id, texts));

/** @param {() => unknown} act */
function onSubmit(act) {
  find("main form").addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

function showBasketCount() {
  find("#basket").textContent = basket.length ? `Basket (${basket.length})` : "Basket";
}

function shelves() {
  const words = query.get("q")?.trim() ?? "";
  const found = PRODUCTS.filter(({ name }) => name.toLowerCase().includes(words.toLowerCase()));
  show("shelves", words ? { heading: `${found.length || "No"} results for “${words}”` } : {});
  find("[name=q]").setAttribute("value", words);
  for (const product of found) {
    const { name, tag, rating, pence, colour } = product;
    const card = copy("product", { name, tag: tag ?? "", rating: `${rating} stars`, price: pounds(pence) });
    find(".art", card).style.color = colour;
    find("button", card).addEventListener("click", () => {
      basket.push(PRODUCTS.indexOf(product));
      localStorage.setItem("basket", JSON.stringify(basket));
      showBasketCount();
    });
    find(".products").append(card);
  }
}

function checkout() {
  const products = basket.map((place) => PRODUCTS[place]);
  if (!products.length) return show("empty");
  const total = pounds(products.reduce((sum, { pence }) => sum + pence, 0));
  show("checkout", { total });
  for (const { name, pence } of products) {
    const row = /** @type {HTMLTableSectionElement} */ (find("tbody")).insertRow();
    for (const text of [name, pounds(pence)]) row.insertCell().textContent = text;
  }
  onSubmit(async () => {
    const body = `${products.map(({ name }) => name).join(", ")} for ${total}`;
    const reply = await fetch("/orders", { method: "POST", body });
    localStorage.removeItem("basket");
    location.assign(`/thanks?order=${await reply.text()}`);
  });
}

function account() {
  if (document.cookie.includes("larder=in")) return show("account");
  show("sign-in");
  onSubmit(async () => {
    await fetch("/session", { method: "POST" });
    location.reload();
  });
}

/** @type {Record<string, () => void>} */
const PAGES = {
  "/basket": checkout,
  "/account": account,
  "/thanks": () => show("thanks", { number: query.get("order") }),
};

(PAGES[location.pathname] ?? shelves)();
showBasketCount();
