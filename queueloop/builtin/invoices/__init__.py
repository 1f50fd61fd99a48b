"""The invoices and receipts jobs."""
