# Enters each row of a sheet: errand run examples/stock.yaml --rows examples/stock.csv
description: Adds a product to the shop's stock
parameters:
  code: {type: text}
  name: {type: text}
  price: {type: number}
url: http://127.0.0.1:8081/office/stock
steps:
  - enter: {Code: "${code}", Name: "${name}", Price: "${price}"}
  - click: Add product
  - verify: {text: "${name}"}
