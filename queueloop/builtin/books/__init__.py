"""The invoice jobs' exports: an Excel workbook, an HTML report and a CSV file for Xero."""

from queueloop.builtin.books.spreadsheet import workbook
from queueloop.builtin.books.webpage import page
from queueloop.builtin.books.xero import bills

__all__ = ["bills", "page", "workbook"]
