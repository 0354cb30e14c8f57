"""Stored runs, and the page that shows them."""
