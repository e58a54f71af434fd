from django.db import models

from apps import sample


def one_of(names: tuple[str, ...]) -> object:
    return models.CharField(max_length=20, choices=[(name, name) for name in names])


class Customer(models.Model):
    name = models.CharField(max_length=80, unique=True)
    city = models.CharField(max_length=80)
    email = models.EmailField()

    def __str__(self) -> str:
        return str(self.name)


class Product(models.Model):
    sku = models.CharField("SKU", max_length=20, unique=True)
    name = models.CharField(max_length=80)
    category = one_of(sample.CATEGORIES)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.sku} {self.name}"


class Order(models.Model):
    number = models.CharField(max_length=20, unique=True)
    customer = models.ForeignKey(Customer, models.CASCADE)
    status = one_of(sample.ORDER_STATES)

    def __str__(self) -> str:
        return str(self.number)


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    product = models.ForeignKey(Product, models.PROTECT)
    quantity = models.PositiveIntegerField()

    def __str__(self) -> str:
        return str(self.product)


class Ticket(models.Model):
    reference = models.CharField(max_length=20, unique=True)
    subject = models.CharField(max_length=80)
    customer = models.ForeignKey(Customer, models.CASCADE)
    priority = one_of(sample.PRIORITIES)
    status = one_of(sample.TICKET_STATES)

    def __str__(self) -> str:
        return str(self.reference)
