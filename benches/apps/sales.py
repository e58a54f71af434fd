"""A React application: Dash, with tabs, dropdowns, two forms and a table that the server pages."""

import sys
from collections import defaultdict
from math import ceil
from typing import Any

from dash import Dash, Input, Output, State, ctx, dash_table, dcc, html

from apps import sample

PAGE = 10
copies: dict[str, sample.Data] = defaultdict(sample.sales)
app = Dash(__name__, title="Sales")
app.server.add_url_rule("/<copy>/data", "data", lambda copy: copies[copy])
COPY = State("address", "pathname")


def field(label: str, control: Any) -> Any:
    return html.Div(
        [html.Label(label, htmlFor=control.id), control], style={"width": 260, "margin": "12px 12px 12px 0"}
    )


def dropdown(label: str, name: str, options: tuple[str, ...]) -> Any:
    return field(label, dcc.Dropdown(list(options), id=name))


deals = [
    html.Div(
        [dropdown("Region", "region", sample.REGIONS), dropdown("Stage", "stage", sample.STAGES)],
        style={"display": "flex"},
    ),
    html.P(id="count"),
    dash_table.DataTable(
        id="deals",
        columns=[{"id": name, "name": name.title()} for name in ("deal", "account", "region", "stage", "amount")],
        page_action="custom",
        page_current=0,
        page_size=PAGE,
    ),
]
new_deal = [
    field("Account", dcc.Input(id="account")),
    dropdown("Region", "new-region", sample.REGIONS),
    dropdown("Stage", "new-stage", sample.STAGES),
    field("Amount", dcc.Input(id="amount", type="number")),
    html.Button("Add deal", id="add"),
    html.P(id="added", role="status"),
]
targets = [
    html.Ul(id="targets"),
    dropdown("Region", "target-region", sample.REGIONS),
    field("New target", dcc.Input(id="target", type="number")),
    html.Button("Save target", id="save"),
    html.P(id="saved", role="status"),
]
tabs = [dcc.Tab(deals, label="Deals"), dcc.Tab(new_deal, label="New deal"), dcc.Tab(targets, label="Targets")]
app.layout = html.Main([dcc.Location(id="address"), html.H1("Sales"), dcc.Tabs(tabs, id="tabs")])


@app.callback(
    *(Output("deals", name) for name in ("data", "page_count", "page_current")),
    Output("count", "children"),
    Input("address", "pathname"),
    Input("region", "value"),
    Input("stage", "value"),
    Input("deals", "page_current"),
    Input("added", "children"),
)
def show_deals(path: str, region: str | None, stage: str | None, page: int, _: str) -> tuple[object, ...]:
    rows = [
        {"deal": key, **row}
        for key, row in copies[path.strip("/")]["deals"].items()
        if region in (None, row["region"]) and stage in (None, row["stage"])
    ]
    page = page if ctx.triggered_id == "deals" else 0
    return rows[page * PAGE :][:PAGE], max(1, ceil(len(rows) / PAGE)), page, f"{len(rows)} deals"


@app.callback(
    Output("added", "children"),
    Input("add", "n_clicks"),
    [COPY, *(State(name, "value") for name in ("account", "new-region", "new-stage", "amount"))],
    prevent_initial_call=True,
)
def add_deal(_: int, path: str, *values: object) -> str:
    if not all(values):
        return "Error: every field is required."
    rows = copies[path.strip("/")]["deals"]
    key = f"D-{301 + len(rows)}"
    rows[key] = dict(zip(("account", "region", "stage", "amount"), values, strict=True))
    return f"Added deal {key}."


@app.callback(
    Output("saved", "children"),
    Input("save", "n_clicks"),
    [COPY, State("target-region", "value"), State("target", "value")],
    prevent_initial_call=True,
)
def save_target(_: int, path: str, region: str | None, amount: float | None) -> str:
    if not region or not amount:
        return "Error: every field is required."
    copies[path.strip("/")]["targets"][region]["amount"] = amount
    return f"Saved the target for {region}."


@app.callback(Output("targets", "children"), Input("address", "pathname"), Input("saved", "children"))
def show_targets(path: str, _: str) -> list[Any]:
    return [html.Li(f"{region}: {row['amount']}") for region, row in copies[path.strip("/")]["targets"].items()]


app.run(host="127.0.0.1", port=int(sys.argv[1]))
