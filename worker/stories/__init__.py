"""Pure: the documents on each single event, found on arrival and remembered beyond the window."""
