"""Pure: from a document's text to its terms."""
