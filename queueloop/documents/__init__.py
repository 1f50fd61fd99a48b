"""Extracting text and layout from PDFs, images, mail, HTML, XML and plain text."""
