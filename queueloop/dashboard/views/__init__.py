"""What the pages and the JSON API show. Times are seconds since 1970, on Redis's clock."""
