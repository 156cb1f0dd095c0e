"""Pure: bytes to documents, with a module for each format."""
