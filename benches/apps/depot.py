"""A WebSocket application: NiceGUI, with a paged table, a search, a form and two dialogs."""

import sys
from collections import defaultdict
from typing import Any

from nicegui import app, ui

from apps import sample

COLUMNS = [
    {"name": name, "field": name, "label": name.title(), "align": "left"}
    for name in ("code", "name", "shelf", "quantity", "actions")
]
ACTIONS = """<q-td :props="props">
<q-btn flat dense no-caps label="Edit" @click="$parent.$emit('edit', props.row.code)" />
<q-btn flat dense no-caps label="Remove" @click="$parent.$emit('remove', props.row.code)" /></q-td>"""
copies: dict[str, sample.Data] = defaultdict(sample.depot)


@app.get("/{copy}/data")
def data(copy: str) -> sample.Data:
    return copies[copy]


class Depot:
    def __init__(self, parts: dict[str, dict[str, Any]]) -> None:
        self.parts = parts
        ui.label("Depot").classes("text-h5").props("role=heading")
        with ui.row():
            with ui.column():
                self.search = ui.input("Search", on_change=self.show)
                self.table = ui.table(columns=COLUMNS, rows=[], row_key="code", pagination=10, title="Parts")
            with ui.card():
                ui.label("New part").props("role=heading")
                self.code, self.name = ui.input("Code"), ui.input("Name")
                self.shelf = ui.select(list(sample.SHELVES), label="Shelf").classes("w-full")
                self.quantity = ui.number("Quantity", min=0)
                ui.button("Add part", on_click=self.add)
        self.table.props("dense").add_slot("body-cell-actions", ACTIONS)
        self.table.on("edit", lambda event: self.edit(event.args))
        self.table.on("remove", lambda event: self.remove(event.args))
        self.show()

    def show(self) -> None:
        words = self.search.value.casefold()
        rows = [{"code": code, **row} for code, row in self.parts.items()]
        self.table.rows = [row for row in rows if words in f"{row['code']} {row['name']} {row['shelf']}".casefold()]

    def changed(self, message: str) -> None:
        self.show()
        ui.notify(message)

    def add(self) -> None:
        code, name, shelf, quantity = (each.value for each in (self.code, self.name, self.shelf, self.quantity))
        if not (code and name and shelf) or quantity is None or code in self.parts:
            ui.notify("Error: every field is required, and the code must be new.", type="negative")
            return
        self.parts[code] = {"name": name, "shelf": shelf, "quantity": int(quantity)}
        self.changed(f"Added {code}")

    async def edit(self, code: str) -> None:
        part = self.parts[code]
        with ui.dialog() as dialog, ui.card():
            ui.label(f"Edit {code}, {part['name']}").props("role=heading")
            shelf = ui.select(list(sample.SHELVES), label="Shelf", value=part["shelf"]).classes("w-full")
            quantity = ui.number("Quantity", value=part["quantity"], min=0)
            buttons(dialog, "Save")
        if await dialog:
            part.update(shelf=shelf.value, quantity=int(quantity.value or 0))
            self.changed(f"Saved {code}")

    async def remove(self, code: str) -> None:
        with ui.dialog() as dialog, ui.card():
            ui.label(f"Remove {code}, {self.parts[code]['name']}? This cannot be undone.")
            buttons(dialog, "Yes, remove")
        if await dialog:
            del self.parts[code]
            self.changed(f"Removed {code}")


def buttons(dialog: Any, confirm: str) -> None:
    with ui.row():
        ui.button("Cancel", on_click=dialog.close).props("flat")
        ui.button(confirm, on_click=lambda: dialog.submit(True))


@ui.page("/{copy}/")
def page(copy: str) -> None:
    Depot(copies[copy]["parts"])


ui.run(host="127.0.0.1", port=int(sys.argv[1]), title="Depot", show=False, reload=False)
