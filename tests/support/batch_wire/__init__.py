"""The routes and wire formats of the imitated Batch APIs."""
