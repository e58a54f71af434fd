# A workflow for sales-nightly.yaml to run: errand workflows push examples/sales.yaml
description: Downloads the day's sales
url: http://127.0.0.1:8081/office
steps:
  - download: {what: Sales report, into: report}
