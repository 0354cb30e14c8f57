"""One module for each file format or in-memory type, and their registry."""
