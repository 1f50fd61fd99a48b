"""What a bookkeeper gets after each run: a workbook, a page, and bills to import."""

from queueloop.builtin.books.spreadsheet import workbook
from queueloop.builtin.books.webpage import page
from queueloop.builtin.books.xero import bills

__all__ = ["bills", "page", "workbook"]
