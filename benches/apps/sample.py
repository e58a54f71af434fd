"""What each application starts with: tables of rows by their key. It is all arithmetic, so it never varies."""

from itertools import product
from typing import Any

Data = dict[str, dict[str, dict[str, Any]]]

USER, PASSWORD = "clerk", "sample-pass-4417"
TREES = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Willow", "Yew")
FIRMS = [f"{tree} {trade}" for tree, trade in product(TREES, ("Bakery", "Foods", "Garage", "Print", "Supplies"))]
CITIES = ("Bristol", "Cardiff", "Derby", "Exeter", "Leeds", "Perth", "York")
CATEGORIES = ("Garden", "Kitchen", "Office")
WARES = ("basket", "bowl", "box", "hook", "lamp", "rack", "shelf", "stool", "tray")
MATERIALS = ("Brass", "Copper", "Glass", "Steel", "Wooden")
ORDER_STATES = ("New", "Paid", "Shipped", "Cancelled")
SUBJECTS = ("Late delivery", "Wrong item", "Damaged box", "Invoice query", "Change of address", "Missing part")
PRIORITIES = ("Low", "Normal", "High")
TICKET_STATES = ("Open", "Closed")
REGIONS = ("North", "South", "East", "West")
STAGES = ("Lead", "Proposal", "Won", "Lost")
PARTS = ("Bolt", "Bracket", "Clamp", "Gasket", "Hinge", "Nut", "Spring", "Washer")
SHELVES = ("Front", "Middle", "Back", "Loft", "Yard")


def office() -> Data:
    return {
        "customers": {
            name: {"city": CITIES[n * 3 % 7], "email": f"{name.lower().replace(' ', '.')}@example.com"}
            for n, name in enumerate(FIRMS)
        },
        "products": {
            f"P-{101 + n}": {
                "name": f"{material} {ware}",
                "category": CATEGORIES[n % 3],
                "price": 4.25 + n * 17 % 45 * 1.5,
                "stock": (n * 29 + 11) % 97,
            }
            for n, (material, ware) in enumerate(product(MATERIALS, WARES))
        },
        "orders": {
            f"SO-{1001 + n}": {
                "customer": FIRMS[n * 7 % 41],
                "status": ORDER_STATES[(0, 2, 1, 2, 3, 2, 1)[n % 7]],
                "lines": {f"P-{101 + (n * 5 + line * 11) % 45}": 1 + (n + line) % 6 for line in range(1 + n % 3)},
            }
            for n in range(110)
        },
        "tickets": {
            f"T-{201 + n}": {
                "subject": SUBJECTS[n % 6],
                "customer": FIRMS[n * 11 % 23],
                "priority": PRIORITIES[n * 2 % 7 % 3],
                "status": TICKET_STATES[n % 5 in (1, 4)],
            }
            for n in range(50)
        },
    }


def sales() -> Data:
    return {
        "deals": {
            f"D-{301 + n}": {
                "account": FIRMS[n * 13 % 60],
                "region": REGIONS[n % 4],
                "stage": STAGES[n * 3 % 7 % 4],
                "amount": 900 + (n * 37 + 5) % 61 * 135,
            }
            for n in range(58)
        },
        "targets": {region: {"amount": 40_000 + n * 5000} for n, region in enumerate(REGIONS)},
    }


def depot() -> Data:
    return {
        "parts": {
            f"K-{401 + n}": {"name": f"{part} {size} mm", "shelf": SHELVES[n * 3 % 5], "quantity": (n * 43 + 19) % 149}
            for n, (part, size) in enumerate(product(PARTS, (4, 6, 8, 10, 12, 16)))
        }
    }
