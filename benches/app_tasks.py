"""Tasks on the applications, each as Errand's steps and as the script that a careful person would write."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from applications import Changes
from apps.sample import PASSWORD, USER, Data

Rows = list[list[Any]]
Script = Callable[[Any], Awaitable[Rows | None]]


@dataclass
class Task:
    name: str
    app: str
    steps: list[Any]
    script: Script
    changes: Changes
    # What it has to read, in the order of its `extract`'s fields.
    rows: Callable[[Data], Rows] | None


TASKS: list[Task] = []


def task(
    steps: list[Any], changes: Changes | None = None, rows: Callable[[Data], Rows] | None = None
) -> Callable[[Script], None]:
    """The script's name starts with its application's."""

    def add(script: Script) -> None:
        TASKS.append(Task(script.__name__, script.__name__.split("_")[0], steps, script, changes or {}, rows))

    return add


def extract(what: str, **fields: str) -> object:
    return {"extract": {"what": what, "fields": fields, "into": "rows"}}


def choose(what: str, option: str) -> object:
    return {"choose": {"what": what, "option": option}}


def shows(text: str) -> object:
    return {"wait_for": {"text": text}}


def listed(table: str, *columns: str, **having: str) -> Callable[[Data], Rows]:
    return lambda data: [
        [key, *(row[column] for column in columns)] for key, row in data[table].items() if having.items() <= row.items()
    ]


async def cells(page: Any, rows: str, *columns: int) -> Rows:
    read = "(rows, columns) => rows.map(row => columns.map(column => row.cells[column].textContent.trim()))"
    found: Rows = await page.locator(rows).evaluate_all(read, list(columns))
    return found


async def paged(page: Any, rows: str, onward: str, *columns: int) -> Rows:
    """Reads a table that is redrawn in place: a page has come when the last one's first row has gone."""
    await page.locator(rows).first.wait_for()
    found: Rows = []
    while True:
        found += (shown := await cells(page, rows, *columns))
        if await page.is_disabled(onward):
            return found
        await page.click(onward)
        await page.locator(rows).get_by_text(shown[0][0], exact=True).wait_for(state="detached")


SIGN_IN = [{"enter": {"Username": USER, "Password": "${password}"}}, {"click": "Log in"}]


async def sign_in(page: Any, link: str) -> None:
    await page.fill("#id_username", USER)
    await page.fill("#id_password", PASSWORD)
    await page.click("[type=submit]")
    await page.click(f"#content-main a[href$='/office/{link}/']")


async def search_and_open(page: Any, name: str) -> None:
    await page.fill("#searchbar", name)
    await page.press("#searchbar", "Enter")
    await page.click(f"#result_list a:text-is('{name}')")


async def admin_orders(page: Any) -> Rows:
    found: Rows = []
    while True:
        await page.wait_for_load_state("domcontentloaded")
        found += await cells(page, "#result_list tbody tr", 1, 2, 3)
        onward = page.locator(f".paginator a:text-is('{len(found) // 20 + 1}')")
        if len(found) % 20 or not await onward.count():
            return found
        await onward.click()


ORDERS = extract("the orders", number="text", customer="text", status="text")


@task(
    [
        *SIGN_IN,
        {"click": "Customers"},
        {"enter": {"Search": "Rowan Print"}},
        {"press": "Enter"},
        {"click": {"name": "Rowan Print", "role": "link"}},
        {"enter": {"City": "Bath"}},
        {"click": "Save"},
        shows("was changed successfully"),
    ],
    {("customers", "Rowan Print"): {"city": "Bath"}},
)
async def office_edit(page: Any) -> None:
    await sign_in(page, "customer")
    await search_and_open(page, "Rowan Print")
    await page.fill("#id_city", "Bath")
    await page.click("[name=_save]")
    await page.wait_for_selector(".messagelist .success")


@task(
    [
        *SIGN_IN,
        {"click": "Products"},
        {"click": "Add product"},
        {"enter": {"SKU": "P-900", "Name": "Slate tray", "Price": "12.50", "Stock": "30"}},
        choose("Category", "Kitchen"),
        {"click": "Save"},
        shows("was added successfully"),
    ],
    {("products", "P-900"): {"name": "Slate tray", "category": "Kitchen", "price": 12.5, "stock": 30}},
)
async def office_add(page: Any) -> None:
    await sign_in(page, "product")
    await page.click(".object-tools .addlink")
    for name, text in {"sku": "P-900", "name": "Slate tray", "price": "12.50", "stock": "30"}.items():
        await page.fill(f"#id_{name}", text)
    await page.select_option("#id_category", "Kitchen")
    await page.click("[name=_save]")
    await page.wait_for_selector(".messagelist .success")


@task(
    [
        *SIGN_IN,
        {"click": "Tickets"},
        {"enter": {"Search": "T-237"}},
        {"press": "Enter"},
        {"click": {"name": "T-237", "role": "link"}},
        {"click": "Delete"},
        {"click": "Yes, I’m sure"},
        shows("was deleted successfully"),
    ],
    {("tickets", "T-237"): None},
)
async def office_delete(page: Any) -> None:
    await sign_in(page, "ticket")
    await search_and_open(page, "T-237")
    await page.click("a.deletelink")
    await page.click("#content [type=submit]")
    await page.wait_for_selector(".messagelist .success")


@task([*SIGN_IN, {"click": "Orders"}, ORDERS], rows=listed("orders", "customer", "status"))
async def office_pages(page: Any) -> Rows:
    await sign_in(page, "order")
    return await admin_orders(page)


@task(
    [*SIGN_IN, {"click": "Orders"}, {"click": {"name": "Shipped", "role": "link"}}, ORDERS],
    rows=listed("orders", "customer", "status", status="Shipped"),
)
async def office_filter(page: Any) -> Rows:
    await sign_in(page, "order")
    await page.click("#changelist-filter a:text-is('Shipped')")
    return await admin_orders(page)


DEALS = extract("the deals", deal="text", account="text", amount="number")


async def dash_deals(page: Any) -> Rows:
    rows = await paged(page, "#deals tr:has(td.dash-cell)", "#deals .next-page", 0, 1, 4)
    return [[deal, account, int(amount)] for deal, account, amount in rows]


async def pick(page: Any, dropdown: str, option: str) -> None:
    await page.click(dropdown)
    await page.click(f"[role=option]:has-text('{option}')")


@task([DEALS], rows=listed("deals", "account", "amount"))
async def sales_pages(page: Any) -> Rows:
    return await dash_deals(page)


@task([choose("Region", "South"), DEALS], rows=listed("deals", "account", "amount", region="South"))
async def sales_filter(page: Any) -> Rows:
    await pick(page, "#region", "South")
    await page.wait_for_selector("#deals tr:nth-child(2) [data-dash-column=region]:has-text('South')")
    return await dash_deals(page)


@task(
    [
        {"click": "New deal"},
        {"enter": {"Account": "Pine Hotel", "Amount": "4200"}},
        choose("Region", "East"),
        choose("Stage", "Proposal"),
        {"click": "Add deal"},
        shows("Added deal"),
    ],
    {("deals", "D-359"): {"account": "Pine Hotel", "region": "East", "stage": "Proposal", "amount": 4200}},
)
async def sales_add(page: Any) -> None:
    await page.click(".tab:has-text('New deal')")
    await page.fill("#account", "Pine Hotel")
    await page.fill("#amount", "4200")
    await pick(page, "#new-region", "East")
    await pick(page, "#new-stage", "Proposal")
    await page.click("#add")
    await page.wait_for_selector("#added:has-text('Added deal')")


@task(
    [
        {"click": "Targets"},
        choose("Region", "West"),
        {"enter": {"New target": "61000"}},
        {"click": "Save target"},
        shows("Saved the target"),
    ],
    {("targets", "West"): {"amount": 61000}},
)
async def sales_target(page: Any) -> None:
    await page.click(".tab:has-text('Targets')")
    await pick(page, "#target-region", "West")
    await page.fill("#target", "61000")
    await page.click("#save")
    await page.wait_for_selector("#saved:has-text('Saved the target')")


@task([extract("the parts", code="text", name="text", quantity="number")], rows=listed("parts", "name", "quantity"))
async def depot_pages(page: Any) -> Rows:
    rows = await paged(page, "tbody tr", "[aria-label='Next page']", 0, 1, 3)
    return [[code, name, int(quantity)] for code, name, quantity in rows]


@task(
    [
        {"enter": {"Search": "Spring"}},
        {"click": {"name": "Edit", "in": "K-439"}},
        {"enter": {"Quantity": "75"}},
        {"click": "Save"},
        shows("Saved K-439"),
    ],
    {("parts", "K-439"): {"quantity": 75}},
)
async def depot_edit(page: Any) -> None:
    await page.get_by_label("Search").fill("Spring")
    await page.click("tr:has-text('K-439') button:has-text('Edit')")
    await page.locator(".q-dialog").get_by_label("Quantity").fill("75")
    await page.click(".q-dialog button:has-text('Save')")
    await page.wait_for_selector("text=Saved K-439")


@task(
    [
        {"enter": {"Code": "K-900", "Name": "Rivet 5 mm", "Quantity": "250"}},
        choose("Shelf", "Loft"),
        {"click": "Add part"},
        shows("Added K-900"),
    ],
    {("parts", "K-900"): {"name": "Rivet 5 mm", "shelf": "Loft", "quantity": 250}},
)
async def depot_add(page: Any) -> None:
    for label, text in {"Code": "K-900", "Name": "Rivet 5 mm", "Quantity": "250"}.items():
        await page.get_by_label(label).fill(text)
    await pick(page, ".q-card .q-select", "Loft")
    await page.click("button:has-text('Add part')")
    await page.wait_for_selector("text=Added K-900")


@task(
    [
        {"enter": {"Search": "Hinge"}},
        {"click": {"name": "Remove", "in": "K-427"}},
        {"click": "Yes, remove"},
        shows("Removed K-427"),
    ],
    {("parts", "K-427"): None},
)
async def depot_remove(page: Any) -> None:
    await page.get_by_label("Search").fill("Hinge")
    await page.click("tr:has-text('K-427') button:has-text('Remove')")
    await page.click(".q-dialog button:has-text('Yes, remove')")
    await page.wait_for_selector("text=Removed K-427")
