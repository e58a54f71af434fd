# Runs the workflow `sales` at 02:30: errand schedules push examples/sales-nightly.yaml
workflow: sales
cron: 30 2 * * *
timezone: Europe/London
