"""Twenty goals on the applications, in a user's words, with what each should change or answer."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from applications import Changes
from apps import sample


@dataclass
class Goal:
    # It starts with its application's.
    name: str
    words: str
    changes: Changes = field(default_factory=dict)
    # A number, a set of keys such as P-101, a text, or with a schema the exact output.
    answer: Any = None
    schema: object = None

    @property
    def app(self) -> str:
        return self.name.split("_")[0]

    def is_answered(self, output: Any, records: dict[str, Any]) -> bool:
        if self.answer is None:
            return True
        if self.schema:
            return bool(output == self.answer)
        if output is not None:
            return self.is_in(output)
        return any(self.is_in(value) for value in records.values())

    def is_in(self, value: Any) -> bool:
        text = json.dumps(value, ensure_ascii=False)
        keys = set(re.findall(r"\b[A-Z]+-\d+\b", text))
        if isinstance(self.answer, set):
            return keys == self.answer
        # A table that has the answer somewhere in it is not an answer.
        if any(isinstance(part, list) and len(part) > 1 for part in answering(value)):
            return False
        text = json.dumps(answering(value), ensure_ascii=False)
        if isinstance(self.answer, str):
            return self.answer.casefold() in text.casefold()
        numbers = re.findall(r"(?<![\w.-])\d+(?:,\d{3})*(?:\.\d+)?", text)
        return any(abs(float(number.replace(",", "")) - self.answer) < 0.005 for number in numbers)


def answering(value: Any) -> list[Any]:
    """An object may give its evidence as a list beside its answer, and then only the rest counts."""
    if not isinstance(value, dict):
        return [value]
    return [part for part in value.values() if not isinstance(part, list)] or list(value.values())


def where(rows: dict[str, dict[str, Any]], **having: object) -> dict[str, dict[str, Any]]:
    return {key: row for key, row in rows.items() if all(row[name] == value for name, value in having.items())}


def shaped(**types: str) -> object:
    properties = {name: {"type": kind} for name, kind in types.items()}
    return {"type": "object", "properties": properties, "required": list(types), "additionalProperties": False}


def total(order: dict[str, Any]) -> float:
    return float(sum(products[sku]["price"] * quantity for sku, quantity in order["lines"].items()))


customers, products, orders, tickets = sample.office().values()
deals, parts = sample.sales()["deals"], sample.depot()["parts"]
largest = max(deals, key=lambda key: deals[key]["amount"])

GOALS = [
    Goal(
        "office_move",
        "Willow Garage has moved to Bath. Update their record.",
        {("customers", "Willow Garage"): {"city": "Bath"}},
    ),
    Goal(
        "office_product",
        "Add a kitchen product called Slate tray, SKU P-900, at 12.50 with 30 in stock.",
        {("products", "P-900"): {"name": "Slate tray", "category": "Kitchen", "price": 12.5, "stock": 30}},
    ),
    Goal("office_delete", "Ticket T-243 was opened by mistake. Delete it.", {("tickets", "T-243"): None}),
    Goal(
        "office_order",
        "Enter a new order, SO-2000, for Oak Foods: 4 of the Copper lamp. Its status is New.",
        {("orders", "SO-2000"): {"customer": "Oak Foods", "status": "New", "lines": {"P-114": 4}}},
    ),
    Goal(
        "office_close",
        "Close every open ticket from Alder Bakery.",
        {("tickets", key): {"status": "Closed"} for key in where(tickets, customer="Alder Bakery", status="Open")},
    ),
    Goal(
        "office_count",
        "How many high-priority tickets are still open?",
        answer=len(where(tickets, priority="High", status="Open")),
    ),
    Goal(
        "office_sum",
        "What do all the paid orders add up to?",
        answer=sum(map(total, where(orders, status="Paid").values())),
    ),
    Goal(
        "office_city",
        "Which city is the customer who placed order SO-1087 in?",
        answer=customers[orders["SO-1087"]["customer"]]["city"],
    ),
    Goal(
        "office_low",
        "List the SKUs of the products with fewer than 10 in stock.",
        answer={sku for sku, row in products.items() if row["stock"] < 10},
    ),
    Goal(
        "office_lookup",
        "Look up the SKU, price and stock of the Wooden stool.",
        answer={"sku": "P-144", "price": products["P-144"]["price"], "stock": products["P-144"]["stock"]},
        schema=shaped(sku="string", price="number", stock="integer"),
    ),
    Goal(
        "sales_add",
        "Log a new deal with Pine Hotel in the East for 4200. It is at the proposal stage.",
        {("deals", "D-359"): {"account": "Pine Hotel", "region": "East", "stage": "Proposal", "amount": 4200}},
    ),
    Goal("sales_target", "Raise the West's target by 5000.", {("targets", "West"): {"amount": 60_000}}),
    Goal(
        "sales_sum",
        "What is the total amount of the deals that we won in the North?",
        answer=sum(row["amount"] for row in where(deals, region="North", stage="Won").values()),
    ),
    Goal("sales_account", "Which account is deal D-352 with?", answer=deals["D-352"]["account"]),
    Goal(
        "sales_largest",
        "Find our largest deal, at any stage.",
        answer={"deal": largest, "account": deals[largest]["account"], "amount": deals[largest]["amount"]},
        schema=shaped(deal="string", account="string", amount="number"),
    ),
    Goal(
        "depot_recount",
        "We counted 75 of the 8 mm springs. Correct the quantity.",
        {("parts", "K-439"): {"quantity": 75}},
    ),
    Goal(
        "depot_add",
        "Book in a new part: 250 of Rivet 5 mm, code K-900, kept on the Loft shelf.",
        {("parts", "K-900"): {"name": "Rivet 5 mm", "shelf": "Loft", "quantity": 250}},
    ),
    Goal("depot_remove", "We no longer stock the 12 mm hinge. Remove it.", {("parts", "K-429"): None}),
    Goal(
        "depot_count",
        "How many different parts have a quantity over 100?",
        answer=sum(row["quantity"] > 100 for row in parts.values()),
    ),
    Goal("depot_shelf", "Give me the codes of everything on the Yard shelf.", answer=set(where(parts, shelf="Yard"))),
]
