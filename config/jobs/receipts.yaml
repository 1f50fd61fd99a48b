# The invoices job, for a folder that holds only receipts.
extends: invoices
options:
  only_receipts: true
overview:
  columns: [merchant, date, total, currency, category]
  sum: total
  less: deducted
  by: currency
  counts_if: queueloop:invoices.is_booked
