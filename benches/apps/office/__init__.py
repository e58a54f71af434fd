"""A server-rendered application: Django's admin over customers, products, orders and tickets."""
