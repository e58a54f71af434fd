"""Carries the sample into the database, and the database back out in the same form."""

from django.contrib.auth.models import User

from apps import sample
from apps.office.models import Customer, Line, Order, Product, Ticket


def fill() -> None:
    data = sample.office()
    User.objects.create_superuser(sample.USER, password=sample.PASSWORD)
    customers = {name: Customer.objects.create(name=name, **row) for name, row in data["customers"].items()}
    products = {sku: Product.objects.create(sku=sku, **row) for sku, row in data["products"].items()}
    for number, row in data["orders"].items():
        order = Order.objects.create(number=number, customer=customers[row["customer"]], status=row["status"])
        for sku, quantity in row["lines"].items():
            Line.objects.create(order=order, product=products[sku], quantity=quantity)
    for reference, row in data["tickets"].items():
        Ticket.objects.create(reference=reference, **{**row, "customer": customers[row["customer"]]})


def dump() -> sample.Data:
    return {
        "customers": {c.name: {"city": c.city, "email": c.email} for c in Customer.objects.all()},
        "products": {
            p.sku: {"name": p.name, "category": p.category, "price": float(p.price), "stock": p.stock}
            for p in Product.objects.all()
        },
        "orders": {
            o.number: {
                "customer": o.customer.name,
                "status": o.status,
                "lines": {line.product.sku: line.quantity for line in o.lines.all()},
            }
            for o in Order.objects.prefetch_related("customer", "lines__product")
        },
        "tickets": {
            t.reference: {"subject": t.subject, "customer": t.customer.name, "priority": t.priority, "status": t.status}
            for t in Ticket.objects.select_related("customer")
        },
    }
