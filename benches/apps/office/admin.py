from typing import Any

from django.contrib import admin

from apps.office.models import Customer, Line, Order, Product, Ticket

admin.site.site_header = "Back office"
admin.site.site_url = None


class Paged(admin.ModelAdmin):
    list_per_page = 20
    ordering = ("id",)


@admin.register(Customer)
class Customers(Paged):
    list_display = ("name", "city", "email")
    list_filter = ("city",)
    search_fields = ("name",)


@admin.register(Product)
class Products(Paged):
    list_display = ("sku", "name", "category", "price", "stock")
    list_filter = ("category",)
    search_fields = ("sku", "name")


class Lines(admin.TabularInline):
    model = Line
    extra = 1


@admin.register(Order)
class Orders(Paged):
    list_display = ("number", "customer", "status", "total")
    list_filter = ("status",)
    search_fields = ("number", "customer__name")
    inlines = (Lines,)

    def get_queryset(self, request: Any) -> Any:
        return super().get_queryset(request).prefetch_related("lines__product")

    def total(self, order: Order) -> object:
        return sum(line.quantity * line.product.price for line in order.lines.all())


@admin.register(Ticket)
class Tickets(Paged):
    list_display = ("reference", "subject", "customer", "priority", "status")
    list_filter = ("status", "priority")
    search_fields = ("reference", "subject", "customer__name")
