# Reads a list into rows. Get them as CSV from /v1/tasks/{id}/records?format=csv&name=products.
url: http://127.0.0.1:8081
goal: List every product with its price and rating
steps:
  - extract:
      what: the products
      fields: { title: text, price: number, rating: number }
      into: products
