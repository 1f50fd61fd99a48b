# The truth about examples/month-end/november. The cases are invented and model-labelled.
spent:
  GBP: "561.60"  # invoices 264.00 and 63.00, the one in mail-supplier.eml 174.00, receipts 48.00 and 12.60
  EUR: "94.00"
needs_reply: [mail-customer.eml]
