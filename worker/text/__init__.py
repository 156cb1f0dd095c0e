"""Pure: from a story's text to its terms."""
