"""The invoice jobs' exports: an Excel workbook, an HTML report and a CSV file for Xero."""
