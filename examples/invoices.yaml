# Opens each invoice, and builds one table with a copy of each: errand run examples/invoices.yaml
url: http://127.0.0.1:8081/office
steps:
  - extract: {what: the invoices, fields: {number: text}, into: listed}
  - for_each:
      in: listed
      as: invoice
      steps:
        - click: ${invoice.number}
        - read: {what: Due, into: due, as: date}
        - read: {what: Total, into: total, as: number}
        - download: {what: Download a copy, into: copy}
        - collect:
            into: invoices
            row: {number: "${invoice.number}", due: "${due}", total: "${total}", copy: "${copy}"}
        - go back
  - set: {owed: "invoices | map(attribute='total') | sum"}
