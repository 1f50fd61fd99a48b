"""Tools that fit the invoice reader. They are not installed with the package."""
