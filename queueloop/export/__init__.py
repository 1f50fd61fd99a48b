"""Exporting a batch: result files, reports, filed documents, digests and webhook events."""
